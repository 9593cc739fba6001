/* An Application as an owner: its destination, its sync policy, and its sources joined into one inventory.
 * model/reconciler.h describes the functions that take an Owner. */
#pragma once

#include "reconcilers/argocd/argocd.h"

/* Its `sources`, or else its one `source`. */
Nodes application_sources(Arena *arena, const Node *spec);
bool application_is_automated(const Object *definition);
/* Whether it is among spec.syncPolicy.syncOptions. */
bool application_has_option(const Object *definition, const char *option);

/* Whether it lacks the resources finalizer. */
bool application_survives_deletion(const Object *definition);

void application_read_spec(Arena *arena, Owner *owner);
void application_render(ClusterWalk *walk, Owner *owner);
bool application_is_outdated(const Owner *owner);
const Inventory *application_render_again(ClusterWalk *walk, const Owner *owner);
SpecEdits application_edits(Arena *arena, const Owner *before, const Owner *after);
