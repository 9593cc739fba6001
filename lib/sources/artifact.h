/* Artifacts: the files that a source hands to a Kustomization. Symlinks and ignored files are not
 * among them. A part that comes from elsewhere and is not here stands as a submodule entry. */
#pragma once

#include "render/renderer.h"
#include "snapshot/ignore.h"

typedef struct {
    const Snapshot *files; /* NULL if it is foreign or failed */
    const char *unseen;    /* why it is foreign */
    const Error *failure;  /* why Flux could not make it */
    SourceState state;
    /* As the fields of Owner that start with source_. */
    Objects definitions;
    const char *revision, *suspended;
} Artifact;

/* The files that git checks out for a GitRepository with `spec`. NULL if its sparseCheckout lists a path
 * that is not among them, which fails the source. */
const Snapshot *artifact_checkout(Renderer *renderer, const Snapshot *tree, const Node *spec, Error *err);
/* What a source with `spec`, which may be NULL, keeps of the files that it has fetched. */
const Snapshot *artifact_of_tree(Renderer *renderer, const Snapshot *tree, const Node *spec);
/* `tree` without what `rules` exclude. */
const Snapshot *artifact_filter(Arena *arena, const Snapshot *tree, IgnoreRules rules);
