/* From a source's name to its artifact. Nothing is fetched: a source is this repository, one that
 * the server's config lists, something made from those, or foreign. */
#pragma once

#include "reconcilers/flux/root.h"
#include "sources/artifact.h"
#include "sources/revisions.h"

/* What the clusters of one fleet share. */
typedef struct {
    Revisions revisions;
    Layout layout; /* the server's, over the repository's */
    Map followed;  /* the refs of this repository that some source selects */
    Map followed_of_tenant;
    bool inherits; /* becomes the fleet's */
} Setting;

typedef struct {
    Setting *setting;
    const Root *root;
    Site *site;
    bool remote; /* the site is another cluster, which does not have the root's source */
    int depth;
} Sources;

/* The same definitions, over the trees of another fleet. */
Sources *sources_carry_over(const Sources *sources, Setting *setting);

/* `key` is a site_key. */
Artifact sources_artifact(Sources *sources, const char *key);
SourceState sources_state(Sources *sources, const char *key);
/* Whether the source is the root's, or has been rendered. Asking this is not a use of it. */
bool sources_know(const Sources *sources, const char *key);

/* The spec of the root's source, and the ref that it follows (NULL for none or a commit). */
const Node *sources_root_spec(const Sources *sources);
const char *sources_root_ref(const Sources *sources);

/* The directory from which the OCI artifact at `url` is made, or NULL. */
const char *layout_artifact_dir(Arena *arena, const Layout *layout, const char *url);
