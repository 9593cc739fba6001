/* The commits other than the live one that Flux may still be running. */
#pragma once

#include "checks/checks.h"
#include "timeline/history.h"

/* Those at which an owner is stuck and, if the ref deploys, those that have not settled. */
void add_earlier_plans(DeployHistory *history, bool deploys, CheckInput *input);
