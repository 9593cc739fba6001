/* What git shows of how Argo CD is set up: argocd-cm, argocd-cmd-params-cm and the clusters' Secrets.
 *
 * They are rendered by owners like any others, often by the last of a walk. Reading them here is no
 * look-up, so that they cost a second pass only where an owner's is_outdated finds that they matter. */
#pragma once

#include "render/clusters.h"

void settings_lookup_keys(Arena *arena, const Object *object, Strings *keys);

/* The kustomize.buildOptions for a kustomize `version`, which may be "". NULL if git does not show how
 * kustomize is run. */
const char *settings_build_options(ClusterWalk *walk, const Owner *owner, const char *version);
/* The entries of resource.exclusions or resource.inclusions; NULL if there are none. */
const Node *settings_kinds(ClusterWalk *walk, const Owner *owner, const char *key);
/* A value of argocd-cmd-params-cm, or "". */
const char *settings_parameter(ClusterWalk *walk, const Owner *owner, const char *key);

#define LOCAL_CLUSTER_NAME "in-cluster"
#define LOCAL_CLUSTER_SERVER "https://kubernetes.default.svc"

/* The clusters that are registered with the Argo CD that runs `owner`, by the config or else by Secrets.
 * Each is a map of name, server, project, labels and annotations. It is NODE_UNKNOWN if its Secret
 * cannot be read. */
Nodes settings_clusters(ClusterWalk *walk, const Owner *owner);
