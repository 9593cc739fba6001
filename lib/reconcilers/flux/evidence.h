/* Evidence of roots in a repository's files. These are candidates: reconcilers/flux/discover.h decides. */
#pragma once

#include "reconcilers/flux/owner.h"
#include "reconcilers/flux/root.h"
#include "sources/files.h"

typedef struct {
    Renderer *renderer;
    ManifestFiles *manifests;
    const Layout *layout;
    Roots installed;     /* by bootstrap or a FluxInstance; the path may not exist */
    Roots self_applying; /* Kustomizations whose path holds their own file */
    Map carriers;        /* the files with a gotk-sync or a FluxInstance */
    Entries with_kustomizations;
    Map paths; /* that their Kustomizations build, other than their own */
    Map searched;
} Evidence;

/* False for a file in which evidence_search would find nothing. */
bool may_hold_evidence(const Entry *file);
/* Searches a file, unless it has been. */
void evidence_search(Evidence *evidence, const Entry *file);
/* A FluxInstance that is applied by hand may lie among the files that Flux ignores. Its path may not. */
void evidence_search_ignored(Evidence *evidence, const Snapshot *tree);
/* Builds an overlay that includes a carrier, in case its patches make another root of it. */
void evidence_search_overlay(Evidence *evidence, const char *dir);
/* Whether a file lies under the path of a Kustomization, and so is meant to be applied by that one. */
bool evidence_is_covered(const Evidence *evidence, const char *file);
/* The directories of the Flux Kustomizations that are neither covered nor among the files `read`. */
Roots evidence_unreached(Evidence *evidence, const Map *read);
