/* Signs that a cluster's root has been misread. */
#pragma once

#include "model/fleet.h"

typedef struct {
    Strings dirs;        /* those that foreign owners seem to build, and that no owner reads */
    const char *message; /* NULL if there is no such sign */
    const char *fix;
} Misreading;

/* Looks for a cluster most of whose owners count as foreign, although their paths exist here. */
Misreading cluster_misreading(Arena *arena, const Fleet *fleet, const Cluster *cluster);

/* For a cluster with a config_line: a sentence that ends where that line can follow. */
const char *cluster_ambiguity(Arena *arena, const Cluster *cluster);
