/* Group, version and kind, and what kustomize has frozen about the kinds of Kubernetes 1.21. */
#pragma once

#include "yaml/node.h"

/* No field is NULL. In a pattern, "" matches anything. */
typedef struct {
    const char *group, *version, *kind;
} Gvk;

Gvk gvk_parse(Arena *arena, const char *api_version, const char *kind);
/* From the keys `group`, `version` and `kind`. */
Gvk gvk_read(const Node *map);
bool gvk_eq(Gvk a, Gvk b);
bool gvk_matches(Gvk pattern, Gvk gvk);

/* Returns "group_version_kind", in which an empty part sorts last. */
const char *gvk_sort_key(Arena *arena, Gvk gvk);
/* Returns a negative number for kinds that kustomize puts first, a positive one for those it puts last,
 * else 0. */
int gvk_rank(const char *kind);

/* Gets the kind's scope. Returns false if kustomize does not know the kind. */
bool gvk_frozen_scope(const char *api_version, const char *kind, bool *cluster_scoped);
