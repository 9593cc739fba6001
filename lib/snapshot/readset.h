/* What a render asked of a snapshot, and the answers. While another snapshot gives the same
 * answers, the render would give the same result. */
#pragma once

#include "base/pack.h"
#include "snapshot/snapshot.h"

typedef struct {
    const char *path;
    const char *origin; /* NULL if nothing was there */
    EntryKind kind;
    Digest content; /* a file's id or the digest of a directory's names; unknown if only looked for */
} Read;

/* Whether a file's content was read. */
static inline bool read_is_of_file(const Read *read) {
    return read->origin && read->kind == ENTRY_FILE && digest_known(read->content);
}

struct ReadSet {
    Arena *arena;
    VEC(Read) all;
    /* While recording. */
    Arena *parses;
    Map positions; /* by path */
    bool met_symlink;
    /* While this directory keeps its id, only the first `outside_count` reads need a look. */
    Read main_dir;
    size_t outside_count;
};

/* `base`, recording into a new read set. */
const Snapshot *snapshot_recording(Arena *arena, const Snapshot *base);
/* Ends the recording, and copies its result to `arena`. `main_dir` is where most of the reads are. */
const ReadSet *readset_finish(Arena *arena, const Snapshot *recording, const char *main_dir);

bool readset_holds(const ReadSet *reads, const Snapshot *snapshot);

void readset_pack(Buf *out, const ReadSet *reads);
const ReadSet *readset_unpack(Arena *arena, Packed *in);
