/* Loading a release's chart, from git or from the store, with its dependencies and its further files of
 * values. A chart is loaded once for all the releases that use it. Private to lib/releases. */
#pragma once

#include "releases/questions.h"

typedef struct {
    const HelmChart *chart; /* NULL if it failed, or lacks something */
    const Node *values;     /* of ChartPlace.values_files; NULL if there are none */
    Error failure;          /* has a message if the chart is wrong */
    Remarks remarks;        /* what it lacks: questions, and REMARK_UNSEEN */
    bool damaged;           /* an archive could not be read from the store */
    const ReadSet *reads;
} LoadedChart;

/* Covers all of a place but its files, which the read set stands for. */
Digest chart_place_digest(const ChartPlace *place);
const LoadedChart *chart_load(Renderer *renderer, const ChartPlace *place, const Snapshot *files,
                              const ReleaseAnswers *answers);
/* A file of a chart as users see it. */
const char *chart_file_name(Arena *arena, const char *origin);
