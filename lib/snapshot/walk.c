/* Going through whole snapshots, and comparing two. */
#include "base/attempt.h"
#include "base/limits.h"
#include "snapshot/backend.h"
#include "snapshot/tree_walk.h"

void tree_walk_count(TreeWalk *tree, int64_t entries) {
    if ((tree->entries_seen += entries) > limits.files)
        abandon(ERROR_LIMIT, "the tree has more than %lld files (limits.files)", (long long)limits.files);
}

size_t tree_walk_enter(TreeWalk *tree, const char *name) {
    tree_walk_count(tree, 1);
    if (++tree->depth > limits.nesting)
        abandon(ERROR_LIMIT, "directories nest more than %lld deep (limits.nesting)",
                (long long)limits.nesting);
    size_t len = tree->path.len;
    buf_add_str(&tree->path, len ? "/" : "");
    buf_add_str(&tree->path, name);
    return len;
}

void tree_walk_leave(TreeWalk *tree, size_t len) {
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
        size_t mark = tree_walk_enter(tree, child->name);
        if (visit(context, current_path(tree, child), child))
            walk(tree, child, visit, context);
        tree_walk_leave(tree, mark);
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
        size_t mark = tree_walk_enter(tree, order <= 0 ? old->items[i]->name : new->items[j]->name);
        const Entry *old_child = order <= 0 ? old->items[i++] : NULL;
        compare(tree, old_child, order >= 0 ? new->items[j++] : NULL, changes);
        tree_walk_leave(tree, mark);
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
