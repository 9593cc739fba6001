/* Judging one step of one ref, once it is known what the step is. Private to lib/judge. */
#pragma once

#include "judge/stage.h"
#include "report/verdict.h"

typedef struct {
    Stage stage;
    Verdict *verdict;     /* its base and commit are the step */
    const Snapshot *tree; /* in place of the commit's, for the work tree */
} Hearing;

/* Fills the verdict's plan, findings and coverage, and offers the commits' trailers. */
void hearing_hold(Hearing *hearing);

/* Runs `work`, which ends in a hearing, under the time limit. A passed limit or a malformed tree
 * becomes a finding; false means that custody could not run. */
bool hearing_attempt(Hearing *hearing, void (*work)(void *), void *context, Error *err);
