/* What a build knows of object types: which lists merge and by which keys, and which kinds are
 * cluster-scoped. That is Kubernetes 1.21, unless a kustomization brings an `openapi` file. */
#pragma once

#include "base/map.h"
#include "yaml/node.h"

/* A zeroed one knows Kubernetes. */
typedef struct {
    bool chosen;       /* the first `openapi` key of a build is the only one that counts */
    bool custom;       /* a file was chosen */
    bool frozen_asked; /* Kubernetes' types were used before that, so kustomize keeps them */
    Map definitions;   /* of the file, by name */
    Map roots;         /* its definitions by "apiVersion kind" */
    Map namespaced, cluster_scoped;
} MergeSchemas;

/* A position in a schema. A zeroed one is unknown. */
typedef struct {
    const Node *custom;
    int frozen_type, frozen_list; /* rows of the frozen tables, counted from 1 */
} MergeSchema;

void merge_schemas_load(Arena *arena, MergeSchemas *schemas, const Node *openapi);
bool merge_schemas_cluster_scoped(Arena *arena, MergeSchemas *schemas, const char *api_version,
                                  const char *kind);

bool merge_schema_known(MergeSchema schema);
/* Returns the schema for a map that has an apiVersion and a kind. */
MergeSchema merge_schema_of(Arena *arena, MergeSchemas *schemas, const Node *object);
MergeSchema merge_schema_field(const MergeSchemas *schemas, MergeSchema map, const char *key);
MergeSchema merge_schema_items(const MergeSchemas *schemas, MergeSchema list);
/* Whether a patch merges into the list. A list of scalars has no keys. */
bool merge_schema_keys(Arena *arena, MergeSchema list, Strings *keys);
