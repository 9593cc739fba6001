/* Finding the cluster that a person means by a part of its name. */
#pragma once

#include "model/fleet.h"

/* Sets `*found` to the one of `names` that is `text`, else that ends in it as a whole part ("prod" for
 * "clusters/prod"), else that holds it; to NULL if there is none. Fails if several are equally good. */
bool cluster_name_pick(Arena *arena, const char *text, const Strings *names, const char **found, Error *err);

/* Returns a copy of the fleet that has only that cluster. */
const Fleet *fleet_with_one_cluster(Arena *arena, const Fleet *fleet, const Cluster *cluster);
