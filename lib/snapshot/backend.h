/* For modules that supply snapshots: how an entry loads its content. */
#pragma once

#include "snapshot/snapshot.h"

struct Store {
    Arena *arena;
    Cache *cache;
    Map loaded; /* by id and origin */
    /* Holds the records of `loaded`. They lie close together, as a worker copies each page that it writes to.
     */
    Arena *records;
    const Entry *last_read;
    Map bare_trees; /* for git/tree.c: the ids of trees with no file below them */
    Map searches;   /* results of snapshot/search.h */
    /* The directory in which a path was last looked up. The next one is likely to lie there too. */
    struct {
        const Entry *root, *dir;
        size_t len;
        char path[256]; /* with its final slash */
    } last;
    struct {
        const Entry *before, *after;
        FileChanges changes;
    } last_diff;
};

/* Each function is called at most once for an entry, and allocates from the store's arena. */
typedef struct {
    Entries (*list)(const Entry *dir);  /* in any order */
    Bytes (*read)(const Entry *file);   /* NUL-terminated; a symlink's is its target */
    size_t (*size)(const Entry *entry); /* without reading it; may be NULL */
} Backend;

struct Content {
    Store *store;
    const Backend *backend;
    const void *source; /* the backend's own */
    Digest id;
    size_t size; /* 0 until entry_size() has asked */
    struct Loaded *loaded;
};

const Entry *entry_new(const char *name, const char *origin, EntryKind kind, Content content);
/* Returns the origin of the entry `name` in `dir`. */
const char *entry_child_origin(const Entry *dir, const char *name);
/* Abandons the work if a file of this size may not be read. */
void entry_check_size(const Entry *file, uint64_t size);

/* Like entry_documents, but a small file's first parse goes to `arena`. Most files are parsed only once,
 * and keeping them all would take a quarter of a cold check's memory. */
const Documents *entry_documents_briefly(Arena *arena, const Entry *file, Error *err);

/* Returns the file whose content was last asked for, or NULL. */
const Entry *store_last_read(const Store *store);
/* Makes a store that has not read it yet take this version of a file, at this path, for empty. */
void store_read_as_empty(Store *store, const Entry *file);

const Snapshot *snapshot_new(const Entry *root);
