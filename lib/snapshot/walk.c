/* Going through whole snapshots. A few git objects can describe a tree of any size, so every walk
 * counts what it meets. */
#include "base/attempt.h"
#include "base/buf.h"
#include "base/limits.h"
#include "base/pack.h"
#include "base/path.h"
#include "snapshot/backend.h"
#include "snapshot/search.h"

typedef struct {
    Buf path;
    int64_t depth, entries_seen;
} TreeWalk;

static void count_entries(TreeWalk *tree, int64_t entries) {
    if ((tree->entries_seen += entries) > limits.files)
        abandon(ERROR_LIMIT, "the tree has more than %lld files (limits.files)", (long long)limits.files);
}

/* Appends `name` to the current path, and returns the old length for `leave`. */
static size_t enter(TreeWalk *tree, const char *name) {
    count_entries(tree, 1);
    if (++tree->depth > limits.nesting)
        abandon(ERROR_LIMIT, "directories nest more than %lld deep (limits.nesting)",
                (long long)limits.nesting);
    size_t len = tree->path.len;
    buf_add_str(&tree->path, len ? "/" : "");
    buf_add_str(&tree->path, name);
    return len;
}

static void leave(TreeWalk *tree, size_t len) {
    tree->depth--;
    buf_truncate(&tree->path, len);
}

static const char *current_path(const TreeWalk *tree, const Entry *entry) {
    return str_eq(tree->path.data, entry->origin) ? entry->origin
                                                  : str_copy(tree->path.arena, tree->path.data);
}

static void walk(TreeWalk *tree, const Entry *dir, bool (*visit)(void *, const char *, const Entry *),
                 void *context) {
    const Entries *children = entry_children(dir);
    vec_each (child, children) {
        size_t mark = enter(tree, child->name);
        if (visit(context, current_path(tree, child), child))
            walk(tree, child, visit, context);
        leave(tree, mark);
    }
}

void snapshot_walk(const Snapshot *snapshot, const char *dir,
                   bool (*visit)(void *context, const char *path, const Entry *entry), void *context) {
    const Entry *start = snapshot_find(&(Snapshot){.store = snapshot->store, .root = snapshot->root}, dir);
    TreeWalk tree = {.path = buf_new(store_arena(snapshot->store))};
    buf_add_str(&tree.path, dir);
    if (start)
        walk(&tree, start, visit, context);
}

static const Strings *search_dir(TreeWalk *tree, const Entry *dir, const FileSearch *search);

/* Paths are relative to `dir`, so that they hold wherever it lies. */
static Strings search_children(TreeWalk *tree, const Entry *dir, const FileSearch *search) {
    Arena *arena = tree->path.arena;
    const Entries *children = entry_children(dir);
    Strings found = {0};
    vec_each (child, children) {
        size_t mark = enter(tree, child->name);
        if (child->kind == ENTRY_FILE && search->wanted(child))
            vec_push(arena, &found, child->name);
        if (child->kind == ENTRY_DIR) {
            const Strings *below = search_dir(tree, child, search);
            vec_each (path, below)
                vec_push(arena, &found, path_append(arena, child->name, path));
        }
        leave(tree, mark);
    }
    return found;
}

typedef struct {
    Strings paths;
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

static SearchResult *search_anew(TreeWalk *tree, const Entry *dir, const FileSearch *search) {
    SearchResult *found = NEW(entry_arena(dir), SearchResult);
    int64_t seen_before = tree->entries_seen;
    if (!search->enters || search->enters(dir))
        found->paths = search_children(tree, dir, search);
    found->entries_seen = tree->entries_seen - seen_before;
    return found;
}

static const Strings *search_dir(TreeWalk *tree, const Entry *dir, const FileSearch *search) {
    if (!digest_known(entry_id(dir)))
        return &search_anew(tree, dir, search)->paths;
    Store *store = dir->content->store;
    Digest key = digest_with(entry_id(dir), search->name);
    const char *name = digest_hex(store->arena, key);
    SearchResult *found = map_get(&store->searches, name);
    if (found || (found = recall_search(store, key))) {
        count_entries(tree, found->entries_seen);
    } else {
        found = search_anew(tree, dir, search);
        if (cache_takes(store->cache))
            keep_search(store, key, found);
    }
    map_put(store->arena, &store->searches, name, found);
    return &found->paths;
}

Strings snapshot_search(const Snapshot *snapshot, const FileSearch *search) {
    TreeWalk tree = {.path = buf_new(store_arena(snapshot->store))};
    Strings found = *search_dir(&tree, snapshot->root, search), copy = {0};
    vec_append(tree.path.arena, &copy, &found);
    return copy;
}

/* A directory with no id of its own is compared by its entries. */
static bool same(const Entry *before, const Entry *after) {
    if (before == after || !before || !after || before->kind != after->kind)
        return before == after;
    return digest_known(entry_id(before)) && digest_eq(entry_id(before), entry_id(after));
}

static const Entry *unless_dir(const Entry *entry) {
    return entry && entry->kind != ENTRY_DIR ? entry : NULL;
}

static void compare(TreeWalk *tree, const Entry *before, const Entry *after, FileChanges *changes) {
    static const Entries none;
    if (same(before, after))
        return;
    const Entry *file = unless_dir(after) ? after : unless_dir(before);
    if (file)
        vec_push(tree->path.arena, changes,
                 (FileChange){current_path(tree, file), unless_dir(before), unless_dir(after)});
    const Entries *old = before ? entry_children(before) : &none,
                  *new = after ? entry_children(after) : &none;
    for (size_t i = 0, j = 0; i < old->len || j < new->len;) {
        int order = i == old->len ? 1 : j == new->len ? -1 : strcmp(old->items[i]->name, new->items[j]->name);
        size_t mark = enter(tree, order <= 0 ? old->items[i]->name : new->items[j]->name);
        const Entry *old_child = order <= 0 ? old->items[i++] : NULL;
        compare(tree, old_child, order >= 0 ? new->items[j++] : NULL, changes);
        leave(tree, mark);
    }
}

FileChanges snapshot_diff(const Snapshot *before, const Snapshot *after) {
    Store *store = after->store;
    if (!same(store->last_diff.before, before->root) || !same(store->last_diff.after, after->root)) {
        FileChanges changes = {0};
        compare(&(TreeWalk){.path = buf_new(store->arena)}, before->root, after->root, &changes);
        store->last_diff.before = before->root;
        store->last_diff.after = after->root;
        store->last_diff.changes = changes;
    }
    return store->last_diff.changes;
}
