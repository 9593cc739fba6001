/* What dependsOn guarantees about the order in which Kustomizations meet a new revision, their new
 * specs and their new variables. */
#pragma once

#include "plan/planner.h"

/* Whether `spec`, one side of an owner, cannot run on the new revision until `other` has applied
 * it. The chain may be indirect, but must hold for both specs of each owner on the way. */
bool flux_waits_for(Planner *planner, const Owner *spec, Tenure *other);
/* Whether `spec` names `other` in its dependsOn at all. */
bool flux_depends_on(const Owner *spec, const Tenure *other);
/* What the tenure's old spec and variables make of the new files; NULL if they never run on them. */
View *flux_old_run(Planner *planner, Tenure *tenure);
