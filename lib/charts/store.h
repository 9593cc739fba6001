/* The chart store: a directory that any number of processes, repositories and users may share.
 *
 *   archives/HEX      a chart archive, named by its SHA-256
 *   answers/HEX       the last answer for one reference, named by the SHA-256 of its key
 *   added/HEX/HEX     an archive that was added by hand, by its repository and name, and its version
 *
 * Nothing is locked. Each file is written under another name and then renamed, an archive before the
 * answer that names it, so a writer may be killed at any point. A file that is damaged or gone counts as
 * never fetched. New files and directories are as open as the store's own directory. References are in
 * normal form. */
#pragma once

#include "base/error.h"
#include "charts/chart.h"

enum { CHART_LARGEST_ARCHIVE = 10 << 20, CHART_KEPT_DAYS = 90 };

#define CHART_NO_STORE "there is no place for the store; set charts.store or HOME"

/* Makes the directory, if it is not there. */
bool chart_store_make(const char *store, Error *err);

/* Gets the last answer for a reference, or else what was added by hand for it, and counts it as needed.
 * Returns false if there is neither. The archive of a stored chart exists, but has not been read. */
bool chart_store_find(Arena *arena, const char *store, const ChartRef *ref, ChartAnswer *answer);
/* Gets an archive. Returns false unless it is there and has that digest. */
bool chart_store_read(Arena *arena, const char *store, const char *digest, Bytes *archive);

/* Writes an archive, and sets the answer's state, digest and size. */
bool chart_store_put_archive(const char *store, Bytes archive, ChartAnswer *answer, Error *err);
/* A failure does not replace an answer whose archive is whole. */
bool chart_store_put_answer(const char *store, const ChartRef *ref, const ChartAnswer *answer, Error *err);
/* Records a stored archive as added by hand, under the reference's URL, name, and version, tag or digest. */
bool chart_store_put_added(const char *store, const ChartRef *ref, const ChartAnswer *answer, Error *err);

/* Removes the answers that nothing has needed for CHART_KEPT_DAYS, the archives that no answer names, and
 * what killed writers have left. What was added by hand stays, as it cannot be fetched again. */
void chart_store_prune(Arena *arena, const char *store);
