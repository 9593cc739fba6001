/* Making a plan, with history to answer what two fleets cannot. */
#pragma once

#include "plan/plan.h"
#include "timeline/history.h"

/* The plan from the state of that age, which must exist, to a fleet. */
const Plan *plan_from_state(DeployHistory *history, size_t age, const Fleet *after);
