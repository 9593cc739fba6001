/* Where a package was fetched from, and how that changes between two snapshots. */
#pragma once

#include "snapshot/snapshot.h"

/* No field is NULL, and all are "" for a package that was not fetched. */
typedef struct {
    const char *repo; /* without credentials */
    const char *directory, *ref, *commit;
} Upstream;

/* From a map with these four keys. */
Upstream upstream_read(Arena *arena, const Node *git);
/* What a Kptfile of either generation says was last fetched. */
Upstream upstream_fetched(Arena *arena, const Node *kptfile);

typedef struct {
    const char *package;
    Upstream before, after;
} UpstreamChange;

typedef VEC(UpstreamChange) UpstreamChanges;

/* Costs what differs. */
UpstreamChanges upstream_changes(Arena *arena, const Snapshot *before, const Snapshot *after);
/* A copy that outlives the original's arena. */
UpstreamChanges upstream_changes_detach(Arena *arena, const UpstreamChanges *changes);
