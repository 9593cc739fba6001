/* A repository with no Flux in it is still validated. Each outermost kustomize directory, and each
 * directory of loose manifests, counts as a cluster, since any two may be alternatives. */
#pragma once

#include "sources/files.h"

void plain_add_clusters(Renderer *renderer, Survey *survey, Fleet *fleet);
/* What a plain owner's path builds in `tree`. */
const Inventory *plain_inventory(Renderer *renderer, const Snapshot *tree, const char *path);
/* Flux forbids Helm and plugins in a build, but whatever else deploys `dir` may not. An inventory
 * that failed for that reason becomes foreign. */
const Inventory *plain_excuse_plugins(Arena *arena, const Inventory *inventory, const char *dir);
