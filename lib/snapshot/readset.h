/* What a render asked of a snapshot, and the answers. While another snapshot gives the same
 * answers, the render would give the same result. */
#pragma once

#include "snapshot/snapshot.h"

typedef struct {
    const char *path;
    const char *origin; /* NULL if nothing was there */
    EntryKind kind;
    Digest content; /* a file's id or the digest of a directory's names; unknown if only looked for */
} Read;

struct ReadSet {
    Arena *arena;
    Map by_path; /* of Read */
};

/* `base`, recording into a new read set. */
const Snapshot *snapshot_recording(Arena *arena, const Snapshot *base);

bool readset_holds(const ReadSet *reads, const Snapshot *snapshot);
