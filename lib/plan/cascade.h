/* What dies with an object: a Kustomization's inventory, a Namespace's contents, and the objects
 * of a CustomResourceDefinition's kind. No pin stops the last two. */
#pragma once

#include "plan/planner.h"

/* Lists the casualties of each loss, and worsens the outcomes of the changes among them. */
void plan_cascades(Planner *planner);
