/* Whether a push takes over the change of a branch, by a merge, a squash or a rebase. */
#pragma once

#include "model/verdict.h"
#include "workspace/ref_context.h"

typedef enum { TAKES_NOTHING, TAKES_PART, TAKES_ALL } Takeover;

/* How much the step from the verdict's base to its commit brings of what `tip` has changed since it left
 * that base. For all, a file that the base has changed too only has to change again. For a part, some file
 * has to change to just what `tip` has. */
Takeover step_takeover(const RefContext *ref_context, const Verdict *verdict, const char *tip);

/* Offers what was allowed on the branches that the step takes over. */
void offer_branch_allowances(const RefContext *ref_context, Verdict *verdict);
