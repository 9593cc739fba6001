/* The findings for a change that loses an object: by a removal, by a move, or by a reinstall. Each has
 * SEVERITY_OFF if nothing of worth is lost. `change` is of `plan`, which need not be the push's own. */
#pragma once

#include "checks/wording.h"

Finding finding_for_deletion(Inspection *inspection, const Plan *plan, const Change *change);
Finding finding_for_move(Inspection *inspection, const Plan *plan, const Change *change);
Finding finding_for_reinstall(Inspection *inspection, const Change *change);
