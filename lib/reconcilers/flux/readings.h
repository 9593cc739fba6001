/* Readings of a directory that seems to be a root, where no bootstrap file or FluxInstance says how Flux
 * comes to it.
 *
 * Git then leaves open which source stands for this repository and, for an artifact, from which
 * directory it is made. Each answer is a reading. It is walked, and explains the files that its owners
 * read. A reading falls if another explains all of those files and more.
 *
 * For example, k8s/clusters/prod holds a Kustomization with the path ./infra in an OCIRepository. Read as
 * an artifact of the whole repository, that path is missing. Read as an artifact of k8s/, it explains
 * k8s/infra. */
#pragma once

#include "reconcilers/flux/root.h"

typedef struct {
    Root root;        /* settled */
    Map files;        /* the paths that it explains */
    const char *seen; /* the names of the owners that are not foreign */
    size_t owners;    /* their number */
    size_t foreign;   /* Kustomizations that read another repository */
    size_t failed;    /* owners that do not build */
    const char *text; /* by which the previous fleet knew it, or NULL */
} RootReading;

typedef VEC(RootReading) RootReadings;

/* The readings that stand, the likeliest first. `candidates` are roots at one directory: Kustomizations
 * that apply themselves, or an assumed one. A reading that the previous fleet had stands for this push
 * whatever it explains, so that a push hides nothing by tipping the balance. Without
 * `measures_one`, a lone reading is not walked, and only its root is set. */
RootReadings root_readings(FleetRender *render, const Roots *candidates, bool measures_one);

/* Adds a cluster for each reading. The first is known by `text`, and the others by TEXT@SOURCE. */
ClusterWalks readings_add_clusters(FleetRender *render, const RootReadings *readings, const char *text);
