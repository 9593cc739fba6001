/* What an old spec may do, on meeting the new files, to objects that are not its own. */
#pragma once

#include "plan/planner.h"

/* For an owner of the old fleet, once all departures are known. */
void plan_borrowing(Planner *planner, Tenure *tenure);
