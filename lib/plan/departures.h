/* The changes of one cluster, owner by owner: what arrives, what leaves, and with what outcome. */
#pragma once

#include "plan/planner.h"

void plan_departures(Planner *planner);
