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

/* Returns the entry at a clean path, or NULL. Symlinks are followed while they stay inside. */
const Entry *snapshot_find(const Snapshot *snapshot, const char *path);
/* Returns `path` with its symlinks resolved, or NULL if nothing is there. */
const char *snapshot_real_path(Arena *arena, const Snapshot *snapshot, const char *path);
/* Returns a directory's entries in byte order of their names; NULL if `path` is no directory. */
const Entries *snapshot_list(const Snapshot *snapshot, const char *path);
/* Gets a file's NUL-terminated content. Returns false if `path` is no file. */
bool snapshot_read(const Snapshot *snapshot, const char *path, Bytes *content);
/* Returns a file's documents, which may be shared. Their locations name the file's origin. Those from a
 * recording live only as long as it does. */
const Documents *snapshot_documents(const Snapshot *snapshot, const char *path, Error *err);

/* These read an entry directly. They record nothing, so a render must not use them. */
const Entries *entry_children(const Entry *dir);
const Entry *entry_child(const Entry *dir, const char *name);
Bytes entry_read(const Entry *file);
/* Returns a file's size, which in a commit is known without reading it. */
size_t entry_size(const Entry *file);
const Documents *entry_documents(const Entry *file, Error *err);
/* Returns a map, in the store's arena, for results that depend only on the entry's content and origin. */
Map *entry_notes(const Entry *entry);
/* Returns the arena of the entry's store. */
Arena *entry_arena(const Entry *entry);
/* Returns a file's git blob id, or a directory's id, which may be zero. Directories with one id are equal. */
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

/* Returns the files that differ. Directories with equal ids are skipped, so the cost follows the size of
 * the change. */
FileChanges snapshot_diff(const Snapshot *before, const Snapshot *after);
