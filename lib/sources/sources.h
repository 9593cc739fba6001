/* From the name of a Flux source to its artifact. Nothing is fetched: a source is this repository, one
 * that the server's config lists, something made from those, or foreign. */
#pragma once

#include "render/clusters.h"
#include "sources/artifact.h"
#include "sources/revisions.h"

/* The artifacts that have gone into the one that is being made. */
typedef struct {
    Map definitions; /* of Object, by key */
    const char *suspended;
    bool any_fetches;
} SourceInputs;

/* The sources that the controllers of one cluster can read, in one pass of a walk. */
typedef struct {
    ClusterWalk *walk;
    const char *cluster; /* the walk's own, or another that an owner applies to */
    ObjectIndex *index;
    Revisions revisions;
    Map artifacts; /* of Artifact, by index key */
    Map generated; /* of each generator's entries */
    int depth;
    SourceInputs *inputs; /* NULL unless an artifact is being made */
} Sources;

Sources *sources_of(ClusterWalk *walk, const char *cluster);
/* Adds the index keys of a source, or those of the artifacts that a generator makes. */
void source_keys(Arena *arena, const Object *object, Strings *keys);

/* Whether the config means the source with this index key by `text`, which may be NULL. */
bool source_is_called(const char *key, const char *text);

/* `key` is an index key. */
Artifact sources_artifact(Sources *sources, const char *key);
/* Sets the fields of an owner that start with source_, from Owner.source. */
void sources_describe(Sources *sources, Owner *owner);

/* The spec of the root's source, and the ref that it follows (NULL for none or a commit). */
const Node *sources_root_spec(const Sources *sources);
const char *sources_root_ref(const Sources *sources);

/* For a tool that reads a checkout, and no artifact: whether `url` is this repository or a listed one, and
 * the tree that a GitRepository's spec.ref selects there, or NULL. */
bool sources_has_repository(const Sources *sources, const char *url);
const Snapshot *sources_git_tree(Sources *sources, const char *url, const Node *spec_ref);
