/* A chart archive from outside: what it says it is, and adding it to the store by hand. */
#pragma once

#include "base/error.h"
#include "charts/chart.h"

typedef struct {
    const char *name, *version;
} ChartLabel;

/* Reads an archive's Chart.yaml. `file` is for the error. */
bool chart_archive_label(Arena *arena, Bytes archive, const char *file, ChartLabel *label, Error *err);

/* Stores an archive as the chart of its name and version in the repository at from->url, which for OCI may
 * also be an OCIRepository's. from->tag and from->digest, if set, select it as well. */
bool chart_archive_add(const char *store, Bytes archive, ChartLabel label, const ChartRef *from,
                       ChartAnswer *answer, Error *err);
