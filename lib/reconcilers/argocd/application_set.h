/* An ApplicationSet as an owner: its template over the rows of its generators. model/reconciler.h
 * describes the functions that take an Owner. */
#pragma once

#include "reconcilers/argocd/argocd.h"

/* Its generators of one kind, such as "git", at any depth. */
Nodes application_set_generators(Arena *arena, const Node *spec, const char *kind);

void application_set_read_spec(Arena *arena, Owner *owner);
void application_set_render(ClusterWalk *walk, Owner *owner);
bool application_set_is_outdated(const Owner *owner);
const Inventory *application_set_render_again(ClusterWalk *walk, const Owner *owner);
Reason application_set_spares(Planner *planner, const Owner *owner, const Object *live);
