/* An object during a build, with what kustomize remembers about it, and indexed sets of them. */
#pragma once

#include "base/buf.h"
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

/* kustomize keeps all this in annotations, so an edit that replaces those erases it. */
typedef struct {
    VEC(ResourceId) former_ids; /* oldest first */
    Strings prefixes, suffixes;
    bool generated, needs_hash;
    const char *origin; /* as YAML, under buildMetadata */
    Strings transformations;
} History;

/* A field whose type did not suit the text that a replacement put there. */
typedef struct {
    const Node *field;
    Location target;
} Misfit;

typedef struct {
    Node *node; /* NULL once deleted */
    ResourceId id;
    History history;
    ContentState content;
    VEC(Misfit) misfits;
    size_t position; /* in its set */
} Resource;

typedef VEC(Resource *) Resources;

typedef struct {
    Arena *arena;
    MergeSchemas *schemas;
    Resources all;     /* in order, with the deleted ones */
    Resources renamed; /* since the last check that ids are unique */
    Map by_key;        /* every present and former id */
    Map by_name;       /* likewise, but made on first use */
} ResourceSet;

/* Declares `resource` as each one of the set that is not deleted. */
#define each_resource(resource, set)                                                                         \
    vec_each (resource, &(set)->all)                                                                         \
        if (!resource->node) {                                                                               \
        } else

ResourceId resource_id_of(const ResourceSet *set, const Node *object);
bool resource_id_eq(const ResourceId *a, const ResourceId *b);
/* "Kind/namespace/name". */
const char *resource_id_format(Arena *arena, const ResourceId *id);

/* Counting from 0, the former ids and then the present one; NULL after that. */
const ResourceId *resource_nth_id(const Resource *resource, size_t n);
bool resource_is_cluster_scoped(const Resource *resource);
Node *resource_annotations(const Resource *resource);
/* Notes the present id as a former one, so that references and patches still find it. */
void resource_remember_id(Arena *arena, Resource *resource);
/* Gives a resource that has a history the map of annotations that kustomize would keep it in. */
void resource_show_history(Arena *arena, Resource *resource);
/* Erases the history if an edit replaced `annotations`, the map from before it. */
void resource_check_history(Resource *resource, const Node *annotations);

/* A resource that belongs to no set yet. */
Resource *resource_new(const ResourceSet *set, Node *object);
/* Fails if its id is taken. */
bool resources_add(ResourceSet *set, Resource *resource, Error *err);
/* Moves all of `from` into `set`. */
bool resources_take(ResourceSet *set, ResourceSet *from, Error *err);
/* To be called after an edit that may have changed the id. */
void resources_refresh(ResourceSet *set, Resource *resource);
/* Fails if edits have left two resources with one id. */
bool resources_check_unique(ResourceSet *set, Error *err);

/* Those that have or had the id, in order. */
Resources resources_with_id(ResourceSet *set, const ResourceId *id);
/* In order, at least those that have or had the name. With "", all, even the deleted. */
Resources resources_named(ResourceSet *set, const char *name);
