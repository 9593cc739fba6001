/* Inspecting the changes of a large plan on all cores. Workers only tell which changes have nothing to
 * report, and this process inspects the others itself. */
#pragma once

#include "checks/check.h"

typedef void (*InspectChange)(Inspection *inspection, const Change *change, const Check *check);

/* Gives the result of calling `inspect` for each change in order. */
void inspect_with_workers(Inspection *inspection, InspectChange inspect, const Check *check);
