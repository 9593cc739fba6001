/* Recording a push whose base git has lost, as when a restored ledger's last commit was purged since. Such a
 * push is judged as a first one, so its plan creates every object. The ledger's owners tell what it really
 * changes. */
#pragma once

#include "ledger/targets.h"
#include "model/verdict.h"

/* Records a removal for each object that the ledger has and the plan shows to be gone from its owner. Returns
 * the plan's changes without the objects that the ledger has already. Needs an open transaction. */
Changes lost_base_record_removals(Targets *targets, int64_t push, const Plan *plan);
