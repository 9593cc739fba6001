/* The owners whose objects custody cannot see in whole: those that are foreign, partial or failing, and
 * those of a kind that it does not render. */
#pragma once

#include "model/reconciler.h"
#include "model/verdict.h"

/* No reason if the owner is seen in whole. What its objects make in turn is theirs to hide. */
UnseenOwner owner_as_unseen(Arena *arena, const Owner *owner);
/* Those that a plan changes, removes or feeds. An owner is fed by its source, by the objects that its
 * spec takes values from, and by the files under its path. */
UnseenOwners unseen_in_plan(Arena *arena, const Plan *plan);

/* All of a cluster's. `total` gets the number of its owners, seen or not. */
UnseenOwners unseen_in_cluster(Arena *arena, const Cluster *cluster, size_t *total);
