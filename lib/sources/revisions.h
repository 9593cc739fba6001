/* Which tree of a repository a GitRepository's spec.ref selects. */
#pragma once

#include "render/renderer.h"

typedef struct {
    Renderer *renderer;
    const Repo *repo; /* NULL for a plain directory */
    /* As in RenderRequest. */
    const Snapshot *tree;
    const char *ref;
    Refs moved;
    const Tenant *tenant;
} Revisions;

/* False if Flux can never resolve it, whatever is pushed. `revisions` is NULL for a repository that is
 * not here. */
bool revisions_check(const Revisions *revisions, const Node *spec_ref, Error *err);
/* A ref's full name or a commit's id, which need not exist. NULL if no tag is in a semver range. */
const char *revisions_select(const Revisions *revisions, const Node *spec_ref);
/* NULL if it does not exist. */
const Snapshot *revisions_tree(const Revisions *revisions, const char *selected);
