/* Inspecting the changes of a large plan on all cores. Workers only tell which changes have nothing to
 * report, and this process inspects the others itself. */
#pragma once

#include "checks/check.h"

typedef void (*InspectChange)(Inspection *inspection, const Change *change, const Check *check);
typedef struct SharedInspection SharedInspection;

/* Starts the workers. The caller may run other checks meanwhile. */
SharedInspection *shared_inspection_start(Inspection *inspection, InspectChange inspect, const Check *check);
/* Gives the result of calling `inspect` for each change in order, and ends the workers. */
void shared_inspection_finish(SharedInspection *shared);
