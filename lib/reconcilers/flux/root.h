/* A cluster's root: the Kustomization that nothing else has to apply, and its source. */
#pragma once

#include "render/clusters.h"

typedef VEC(Root) Roots;

/* A root at PATH or DIR//PATH of which nothing else is known. Flux names it after `namespace`. */
Root root_assume(Arena *arena, const char *text, const char *namespace, const char *evidence, Location at);
/* The root that a Kustomization makes. Its source is taken from `beside` if it is there. */
Root root_of_kustomization(Arena *arena, const Node *manifest, const Nodes *beside, const char *evidence);
/* The root that flux-operator makes for the spec of a FluxInstance. */
Root root_of_instance(Renderer *renderer, const Node *spec, const char *namespace, const char *evidence);
/* Gives an assumed root another source, and another path within it. */
void root_assume_source(Arena *arena, Root *root, Identity source, const char *path);

/* Within the artifact. */
const char *root_path(Arena *arena, const Root *root);
/* The directory of the repository that a root builds. */
const char *root_directory(Arena *arena, const Root *root);
/* PATH or DIR//PATH. */
const char *root_text(Arena *arena, const Root *root);

/* A root that applies itself has the spec and source that it renders, not those first written. Brings
 * `root` up to date with them, and returns its inventory. */
const Inventory *root_settle(const FleetRender *render, Root *root);
/* Walks a settled root's cluster, which is known by `text` or, if that is NULL, by the root's path.
 * Returns NULL if that is taken already. */
ClusterWalk *root_add_cluster(FleetRender *render, Root root, const char *text);

bool is_flux_kustomization(const Node *manifest);
/* The clean spec.path of one. */
const char *kustomization_path(Arena *arena, const Node *manifest);
/* The source that one names. */
Identity kustomization_source(const Object *kustomization);
/* Whether any among the objects names that source. */
bool inventory_names_source(const Inventory *inventory, Identity source);
