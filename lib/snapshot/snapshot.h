/* A snapshot is a read-only tree of files: a commit, a directory, or an artifact composed from
 * other snapshots. Directories and files load on first use. No path leads out of one.
 *
 * A damaged object store, a malformed tree or a file past limits.file_size abandons the work
 * (base/attempt.h), so reading has no other failure than bad YAML. */
#pragma once

#include "base/digest.h"
#include "base/map.h"
#include "snapshot/cache.h"
#include "yaml/read.h"

/* Holds the entries, contents and parsed documents of all snapshots that are compared with each
 * other, so that what they have in common is loaded once. */
typedef struct Store Store;

Store *store_new(Arena *arena);
Arena *store_arena(const Store *store);
/* The cache has to outlive the store. */
void store_use_cache(Store *store, Cache *cache);
Cache *store_cache(const Store *store);

typedef enum { ENTRY_FILE, ENTRY_DIR, ENTRY_SYMLINK, ENTRY_SUBMODULE } EntryKind;

typedef struct Entry Entry;
typedef struct Content Content; /* snapshot/backend.h */
typedef VEC(const Entry *) Entries;

struct Entry {
    const char *name;
    const char *origin; /* its path in the repository, wherever an artifact has put it */
    EntryKind kind;
    Content *content;
};

typedef struct ReadSet ReadSet; /* snapshot/readset.h */

typedef struct {
    Store *store;
    const Entry *root;
    ReadSet *reads; /* when set, the snapshot_ functions below record what they are asked */
} Snapshot;

/* The entry at a clean path, or NULL. Symlinks are followed while they stay inside. */
const Entry *snapshot_find(const Snapshot *snapshot, const char *path);
/* `path` with its symlinks resolved, or NULL if nothing is there. */
const char *snapshot_real_path(Arena *arena, const Snapshot *snapshot, const char *path);
/* A directory's entries in byte order of their names; NULL if `path` is no directory. */
const Entries *snapshot_list(const Snapshot *snapshot, const char *path);
/* A file's NUL-terminated content; false if `path` is no file. */
bool snapshot_read(const Snapshot *snapshot, const char *path, Bytes *content);
/* A file's documents, which may be shared. Their locations name the file's origin. Those from a
 * recording live only as long as it does. */
const Documents *snapshot_documents(const Snapshot *snapshot, const char *path, Error *err);

/* The same for an entry in hand. These record nothing, so a render must not use them. */
const Entries *entry_children(const Entry *dir);
const Entry *entry_child(const Entry *dir, const char *name);
Bytes entry_read(const Entry *file);
/* A file's size, which in a commit is known without reading it. */
size_t entry_size(const Entry *file);
const Documents *entry_documents(const Entry *file, Error *err);
/* For remembering what was worked out from its content and origin, in the arena of its store. */
Map *entry_notes(const Entry *entry);
/* The arena of its store. */
Arena *entry_arena(const Entry *entry);
/* A file's git blob id. A directory may have none; two with one id hold the same. */
Digest entry_id(const Entry *entry);

/* Visits everything below `dir`, depth first in name order, without recording. A directory is
 * entered if `visit` returns true for it. */
void snapshot_walk(const Snapshot *snapshot, const char *dir,
                   bool (*visit)(void *context, const char *path, const Entry *entry), void *context);

/* A file, symlink or submodule that differs. One side is NULL if it was added or removed. */
typedef struct {
    const char *path;
    const Entry *before, *after;
} FileChange;

typedef VEC(FileChange) FileChanges;

/* Costs what differs, not what the snapshots hold. The store of `after` keeps the result, and gives it
 * again while the same two trees are asked about. */
FileChanges snapshot_diff(const Snapshot *before, const Snapshot *after);
