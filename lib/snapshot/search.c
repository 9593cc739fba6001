#include "snapshot/search.h"

#include <sys/param.h>

#include "base/pack.h"
#include "base/path.h"
#include "snapshot/backend.h"
#include "snapshot/tree_walk.h"

/* A wide directory is also remembered in runs of this many entries, so that a change to one of them does not
 * cost a look-up for each of the others. */
enum { RUN = 32 };

typedef struct {
    TreeWalk tree;
    Store *store;
    const FileSearch *file;
} Searching;

/* A directory, or `count` of its entries from `first` on. */
typedef struct {
    const Entry *dir;
    size_t first, count;
} SearchPart;

typedef struct {
    Strings paths;        /* relative to the directory, so that they hold wherever it lies */
    int64_t entries_seen; /* counted at each use, or limits.files would depend on the cache */
} SearchResult;

static SearchResult *recall_search(Store *store, Digest key) {
    Packed in = cache_get(store->cache, key, 0);
    if (!in.data)
        return NULL;
    SearchResult *found = NEW(store->arena, SearchResult);
    found->entries_seen = (int64_t)unpack_number(&in);
    unpack_vec(store->arena, &found->paths, &in);
    vec_each_ref (path, &found->paths)
        *path = unpack_text(&in);
    return found;
}

static void keep_search(Store *store, Digest key, const SearchResult *found) {
    Buf out = buf_new(arena_new(store->arena, "cache"));
    pack_number(&out, (size_t)found->entries_seen);
    pack_number(&out, found->paths.len);
    vec_each (path, &found->paths)
        pack_text(&out, path);
    cache_put(store->cache, key, buf_bytes(&out));
    arena_free(out.arena);
}

static Strings search_anew(Searching *searching, SearchPart part);

static const Strings *search_once(Searching *searching, SearchPart part, Digest id) {
    Store *store = searching->store;
    Digest key = digest_with(id, searching->file->name);
    const char *name = digest_hex(store->arena, key);
    SearchResult *found = map_get(&store->searches, name);
    if (found || (found = recall_search(store, key))) {
        tree_walk_count(&searching->tree, found->entries_seen);
    } else {
        int64_t seen_before = searching->tree.entries_seen;
        found = NEW(store->arena, SearchResult);
        found->paths = search_anew(searching, part);
        found->entries_seen = searching->tree.entries_seen - seen_before;
        if (cache_takes(store->cache))
            keep_search(store, key, found);
    }
    map_put(store->arena, &store->searches, name, found);
    return &found->paths;
}

static Strings search_dir(Searching *searching, const Entry *dir) {
    SearchPart whole = {.dir = dir};
    return digest_known(entry_id(dir)) ? *search_once(searching, whole, entry_id(dir))
                                       : search_anew(searching, whole);
}

static Strings search_entries(Searching *searching, const Entry *const *entries, size_t count) {
    Arena *arena = searching->store->arena;
    Strings found = {0};
    for (const Entry *const *at = entries; at < entries + count; at++) {
        const Entry *entry = *at;
        size_t mark = tree_walk_enter(&searching->tree, entry->name);
        if (entry->kind == ENTRY_FILE && searching->file->wanted(entry))
            vec_push(arena, &found, entry->name);
        Strings below = entry->kind == ENTRY_DIR ? search_dir(searching, entry) : (Strings){0};
        vec_each (path, &below)
            vec_push(arena, &found, path_append(arena, entry->name, path));
        tree_walk_leave(&searching->tree, mark);
    }
    return found;
}

/* The entries of a directory that has an id have ids too. */
static Digest id_of_run(const Entry *const *entries, size_t count) {
    Buf all = buf_new(arena_new(NULL, "search"));
    for (size_t i = 0; i < count; i++) {
        pack_number(&all, entries[i]->kind);
        pack_text(&all, entries[i]->name);
        pack_digest(&all, entries[i]->content->id);
    }
    Digest id = digest_of(buf_bytes(&all));
    arena_free(all.arena);
    return id;
}

static Strings search_anew(Searching *searching, SearchPart part) {
    Strings found = {0};
    if (!part.count && searching->file->enters && !searching->file->enters(part.dir))
        return found;
    const Entries *all = entry_children(part.dir);
    if (part.count)
        return search_entries(searching, all->items + part.first, part.count);
    if (all->len <= (size_t)RUN * 2 || !digest_known(entry_id(part.dir)))
        return all->len ? search_entries(searching, all->items, all->len) : found;
    for (; part.first < all->len; part.first += RUN) {
        part.count = MIN(RUN, all->len - part.first);
        const Strings *in_run = search_once(searching, part, id_of_run(all->items + part.first, part.count));
        vec_append(searching->store->arena, &found, in_run);
    }
    return found;
}

Strings snapshot_search(const Snapshot *snapshot, const FileSearch *search) {
    Store *store = snapshot->store;
    Searching searching = {{.path = buf_new(store->arena)}, store, search};
    Strings found = search_dir(&searching, snapshot->root), copy = {0};
    vec_append(store->arena, &copy, &found);
    return copy;
}
