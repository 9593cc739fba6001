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
} Artifact;

/* The rules of a source with `spec`, which may be NULL, over `tree`. */
IgnoreRules artifact_rules(Renderer *renderer, const Snapshot *tree, const Node *spec);
/* What such a source keeps of `tree`. */
const Snapshot *artifact_of_tree(Renderer *renderer, const Snapshot *tree, const Node *spec);
/* `tree` without what `rules` exclude. */
const Snapshot *artifact_filter(Arena *arena, const Snapshot *tree, IgnoreRules rules);
