/* The search for roots: each definition that no cluster reads is tried, as it is written and as the
 * kustomizations that list it build it. roots.c chooses among the candidates. */
#pragma once

#include "reconcilers/argocd/candidate.h"
#include "snapshot/ignore.h"
#include "sources/files.h"

typedef VEC(Candidate *) Candidates;

typedef struct {
    Arena *arena;
    FleetRender *render;
    ManifestFiles manifests;
    IgnoreRules unapplied;
    Strings files; /* that may hold definitions, and that no cluster so far reads */
    Map readers;   /* for those and for kustomization files: the Candidates whose trials read each */
    Map applied;   /* those that a cluster so far reads */
    Candidates candidates;
} RootSearch;

RootSearch *search_for_roots(FleetRender *render);
/* Whether a cluster so far, or the trial of an app of apps, reads the file. */
bool search_has_read(const RootSearch *search, const char *file);
bool search_trial_reads(const RootSearch *search, const Candidate *reader, const char *file);

bool may_hold_definitions(const Entry *file);
bool is_argo_cluster(const Cluster *cluster);
