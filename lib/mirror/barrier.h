/* Barriers: how far along a ref a mirror may go now.
 *
 * Each push was judged against the one before it, but Flux may skip commits. A commit may go out
 * only if, from every commit that Flux may still be running, it loses nothing but what the pushes
 * between them were accepted to lose. Nothing here writes, or uses the network. */
#pragma once

#include "mirror/timeline.h"

typedef struct {
    Workspace *workspace;
    const MirrorConfig *mirror;
    const Landing *tip; /* not a deletion */
    bool presume;       /* see timeline_presume */
    /* May be NULL. Asks whether the clusters already have the protection that `commit` relies on
     * for these objects, which the mirror's `shown` brings. */
    bool (*protection_live)(void *context, const char *shown, const char *commit, const Changes *regressions);
    void *context;
} BarrierInput;

typedef struct {
    const Landing *send; /* the newest that may go; NULL if none may */
    const Landing *held; /* the oldest that may not; NULL if the tip may go */
    Millis until;        /* when time alone frees `held`; 0 if it never will */
    Strings at_risk;     /* a phrase for each object: "HelmRelease/a/b in home would be deleted" */
    const char *from;    /* a commit from which that would happen */
    Strings tip_at_risk; /* the same for the tip, which may lie beyond more barriers */
    Timeline timeline;
} Barrier;

bool barrier_find(Arena *arena, const BarrierInput *input, Barrier *barrier, Error *err);

/* The STEP_HELD that explains a barrier which holds something. */
Step barrier_step(Arena *arena, const BarrierInput *input, const Barrier *barrier);
