/* Making snapshots: from a directory, and out of other snapshots. All live as long as the store. */
#pragma once

#include "snapshot/snapshot.h"

const Snapshot *snapshot_empty(Store *store);
/* Returns a directory on disk, without anything named .git. */
const Snapshot *snapshot_of_directory(Store *store, const char *dir, Error *err);
/* Returns a snapshot whose root is `dir` of `base`, or NULL if `dir` is no directory. */
const Snapshot *snapshot_subtree(const Snapshot *base, const char *dir);

/* snapshot_filter returns `base` with only the entries that `keep` accepts. `keep` is called lazily, with
 * paths from the root of `base`, so `context` must live as long as the store. `meaning` is a digest of the
 * filter's settings, from which filtered directories get their ids; with a zero digest they get none. */
typedef bool (*EntryFilter)(void *context, const char *path, const Entry *entry);
const Snapshot *snapshot_filter(const Snapshot *base, EntryFilter keep, void *context, Digest meaning);

/* A snapshot under construction, which starts as a copy of `base`. Missing parent directories are
 * made, and a later put replaces what is in its way. Paths are clean; they and text are copied. */
typedef struct Draft Draft;

Draft *draft_new(const Snapshot *base);
/* Adds a file or a whole directory. A directory merges into one that is already there. */
void draft_put(Draft *draft, const char *path, const Entry *entry);
void draft_put_text(Draft *draft, const char *path, Bytes text, const char *origin);
/* The draft as it stands. Later puts do not change the result. */
const Snapshot *draft_snapshot(Draft *draft);
