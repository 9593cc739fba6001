/* Pointing a finding on a chart's object at the line that the push changed.
 *
 * Such a finding starts out at the template that gives the object, which the pusher may never have seen.
 * Of several changed lines, the one that the finding's words fit best is taken. */
#pragma once

#include "model/change.h"
#include "model/finding.h"

/* Moves those findings, and names the template in their details. */
void blame_edits(Arena *arena, const Plan *plan, Findings *findings);
