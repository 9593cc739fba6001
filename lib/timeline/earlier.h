/* The hook's timeline: the push that is being judged, after the pushes that the ledger has. */
#pragma once

#include "checks/checks.h"
#include "timeline/history.h"

/* Gives `input` the earlier states from which the push loses something: those at which an owner is stuck
 * and, if the ref deploys, those that have not settled. It also sets the effect of a verdict that deploys. */
void add_earlier_plans(DeployHistory *history, Verdict *verdict, CheckInput *input);
