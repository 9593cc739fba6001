/* Which objects hold state: those whose deletion loses something that git cannot bring back. */
#pragma once

#include "config/config.h"

/* By the built-in list, the policy's changes to it, and the kinds that the fleet's Crossplane
 * definitions declare. The last costs a pass over the fleet: remember the answer for each kind. */
bool is_stateful(const Policy *policy, const Fleet *fleet, Identity id);

/* The API group in which the built-in list has a kind; "" if it has none. */
const char *stateful_group_of(const char *kind);

/* Whether the daemon holds a commit if it cannot pin this object, even if that has no state. Other
 * such objects go without a pin: losing them is a warning, and a hold would be the worse fault. */
bool pin_is_required(const Policy *policy, Identity id);
