/* The commits other than the live one that Flux may still be running. Private to lib/judge. */
#pragma once

#include "checks/checks.h"
#include "judge/lineage.h"

/* Those at which an owner is stuck and, if the ref deploys, those that have not settled. */
void add_earlier_plans(Lineage *lineage, bool deploys, CheckInput *input);
