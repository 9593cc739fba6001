/* Making a plan, with history to answer what two fleets cannot. Private to lib/judge. */
#pragma once

#include "judge/lineage.h"
#include "plan/plan.h"

/* The plan from the era of that age, which must exist, to a fleet. */
const Plan *plan_from_era(Lineage *lineage, size_t age, const Fleet *after);
