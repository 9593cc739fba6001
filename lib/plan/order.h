/* What Owner.depends_on guarantees about the order in which owners meet a new revision, their new
 * specs and their new inputs. */
#pragma once

#include "plan/planner.h"

/* Whether `spec`, one side of an owner, cannot run on the new revision until `other` has applied
 * it. The chain may be indirect, but must hold for both specs of each owner on the way. */
bool order_waits_for(Planner *planner, const Owner *spec, OwnerTransition *other);
/* Whether `spec` names `other` among its dependencies at all. */
bool order_depends_on(const Owner *spec, const OwnerTransition *other);
/* Whether the old spec can be given the new files at all. */
bool order_old_spec_runs(Planner *planner, OwnerTransition *transition);
/* Whether `spec` cannot run before its source has made an artifact with its new definition. */
bool order_source_is_first(Planner *planner, const Owner *spec, const Object *source);
/* What the old spec and inputs make of the new files; NULL if they never run on them. */
InventoryView *order_old_run(Planner *planner, OwnerTransition *transition);
