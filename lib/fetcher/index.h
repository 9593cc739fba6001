/* A Helm repository's index.yaml. It may have tens of megabytes, so it is read as a stream, and only the
 * entries of the charts that are asked for are kept. */
#pragma once

#include "base/error.h"
#include "base/map.h"

typedef struct {
    const char *version, *url, *digest, *created; /* "" if not given */
} IndexEntry;

typedef VEC(IndexEntry) IndexEntries;

typedef struct {
    Map charts; /* of IndexEntries, in the index's order, for each name that was asked for */
    /* Whether a version that it lacks does not exist. YAML that is cut short often parses, but then it
     * lacks the key `generated`, which Helm writes last. */
    bool is_whole;
} ChartIndex;

bool index_read(Arena *arena, Bytes text, const Strings *names, ChartIndex *index, Error *err);
