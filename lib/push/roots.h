/* Clusters whose roots are missing from a commit, or come back with it. */
#pragma once

#include "checks/checks.h"
#include "model/verdict.h"
#include "timeline/history.h"

/* Whether it is a root that the server's config or --root names, and the fleet has no such path. */
bool is_missing_root(Arena *arena, const Fleet *fleet, const Owner *owner);

/* Says what a missing root means, and warns of what a cluster that returns may lose. */
void review_roots(DeployHistory *history, const CheckInput *input, Verdict *verdict);
