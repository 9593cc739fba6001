/* An object during a build, with what kustomize remembers about it. */
#pragma once

#include "kustomize/gvk.h"
#include "kustomize/merge_schema.h"

/* The scope of a kind that has no namespace. Selectors can match this text. */
#define CLUSTER_SCOPE "_non_namespaceable_"

typedef struct {
    Gvk gvk;
    const char *name;
    const char *namespace; /* as written; in a former id, the same as `scope` */
    const char *scope;     /* the namespace, "default" if it has none, or CLUSTER_SCOPE */
    const char *key;       /* of kind, scope and name */
} ResourceId;

typedef enum {
    CONTENT_KNOWN,
    CONTENT_ENCRYPTED, /* Flux hashes the plain text */
    CONTENT_UNSEEN,    /* part of it comes from outside git */
} ContentState;

/* What has happened to an object during the build. kustomize keeps this in annotations, so an edit that
 * replaces those erases it. */
typedef struct {
    VEC(ResourceId) former_ids; /* oldest first */
    Strings prefixes, suffixes;
    bool generated, needs_hash;
    const char *origin; /* as YAML, under buildMetadata */
    Strings transformations;
} ResourceHistory;

/* A field whose type did not suit the text that a replacement put there. */
typedef struct {
    const Node *field;
    Location target;
} TypeMismatch;

typedef struct {
    Node *node; /* NULL once deleted */
    ResourceId id;
    ResourceHistory history;
    ContentState content;
    VEC(TypeMismatch) mismatches;
    size_t position; /* in its set */
} Resource;

typedef VEC(Resource *) Resources;

ResourceId resource_id_of(Arena *arena, MergeSchemas *schemas, const Node *object);
bool resource_id_eq(const ResourceId *a, const ResourceId *b);
/* Returns "Kind/namespace/name". */
const char *resource_id_format(Arena *arena, const ResourceId *id);

const ResourceId *resource_original_id(const Resource *resource);
/* Returns the id that followed `id`, or NULL if `id` is the present one. */
const ResourceId *resource_next_id(const Resource *resource, const ResourceId *id);

/* Declares `id` as each former id, oldest first, and then the present one. */
#define each_id(id, resource)                                                                                \
    for (const ResourceId *id = resource_original_id(resource); id; id = resource_next_id((resource), id))

bool resource_is_cluster_scoped(const Resource *resource);
Node *resource_annotations(const Resource *resource);
/* Notes the present id as a former one, so that references and patches still find it. */
void resource_remember_id(Arena *arena, Resource *resource);
/* Gives a resource that has a history the map of annotations that kustomize would keep it in. */
void resource_show_history(Arena *arena, Resource *resource);
/* Erases the history if an edit replaced `annotations`, the map from before it. */
void resource_check_history(Resource *resource, const Node *annotations);
