/* Judging one step of one ref, once it is known what the step is. */
#pragma once

#include "model/verdict.h"
#include "workspace/ref_context.h"

typedef struct {
    RefContext ref_context;
    Verdict *verdict;     /* its base and commit are the step */
    const Snapshot *tree; /* in place of the commit's, for the work tree */
    const char *pusher;   /* NULL if unknown */
} RefCheck;

/* Fills the verdict's plan, findings and coverage, and offers the commits' trailers. */
void ref_check_run(RefCheck *check);

/* Runs `work`, which ends in a check, under the time limit. A passed limit or a malformed tree
 * becomes a finding; false means that custody could not run. */
bool ref_check_attempt(RefCheck *check, void (*work)(void *), void *context, Error *err);
