/* A release whose chart is named by another object, such as an OCIRepository, is upgraded without a change to
 * its own manifest. Its history would then lack its most important events. */
#pragma once

#include "model/change.h"

/* Returns the plan's changes, and after them an update of each such release. */
Changes changes_with_chart_bumps(Arena *arena, const Plan *plan);
