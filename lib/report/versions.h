/* The container images and Helm charts whose versions differ between two fleets. */
#pragma once

#include "report/diff.h"

typedef struct {
    const char *what; /* "image", "chart" or "artifact" */
    const char *name, *before, *after;
    Strings objects; /* that name it */
} VersionChange;

typedef VEC(VersionChange) VersionChanges;

/* Each change once, however many objects and clusters have it. Secret values are hidden. */
VersionChanges diff_versions(const FleetDiff *diff);
