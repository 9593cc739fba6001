/* A read set lists the paths that a render read from a snapshot, and what it found there. If another
 * snapshot has the same at each of those paths, the render would give the same result, so the cached one
 * can be used.
 *
 * Most reads of an owner lie below its spec.path, the main directory. The reads outside it are listed
 * first: while the main directory keeps its tree id, only they need checking. */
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
    bool met_symlink;
    size_t suspect; /* one more than the position of the read that last did not hold */
    /* While recording. */
    Arena *parses;
    Map positions; /* by path */
    /* The first `outside_count` of `all` lie outside `main_dir`. */
    Read main_dir;
    size_t outside_count;
};

/* Returns a view of `base` that records into a new read set. */
const Snapshot *snapshot_recording(Arena *arena, const Snapshot *base);
/* Records what another recording of the same files has. */
void snapshot_record(const Snapshot *recording, const ReadSet *more);
/* Ends the recording, and returns its read set, copied to `arena`. */
const ReadSet *readset_finish(Arena *arena, const Snapshot *recording, const char *main_dir);

/* Whether every read would give the same answer in `snapshot`. */
bool readset_holds(const ReadSet *reads, const Snapshot *snapshot);

void readset_pack(Buf *out, const ReadSet *reads);
const ReadSet *readset_unpack(Arena *arena, Packed *in);
