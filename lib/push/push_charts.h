/* The remote charts of a push: which of them it waits for, and what its verdict says of them.
 *
 * A push is first judged with what the store has, which is nearly always enough. Only that shows which
 * charts it needs and which releases it changes. If fetching then brings anything, it is judged again. */
#pragma once

#include "model/verdict.h"
#include "workspace/workspace.h"

/* Lists the charts of the releases that the verdict's plan changes, and notes what a range or tag stood
 * for, and what has changed upstream since it was last judged. */
void push_charts_describe(Arena *arena, Workspace *workspace, Verdict *verdict);

/* Fetches what the judgements so far lacked, and asks again what the ranges and tags of changed releases
 * select. No chart is asked for twice. The time is taken off `wait`, and does not count towards
 * limits.seconds. Returns true if the verdicts are out of date; the workspace is then ready for new ones. */
bool push_charts_fetch(Workspace *workspace, Millis *wait);
