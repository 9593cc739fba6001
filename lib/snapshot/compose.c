#include "snapshot/compose.h"

#include "base/path.h"
#include "snapshot/backend.h"

static Entries list_given(const Entry *dir) {
    return *(const Entries *)dir->content->source;
}

static Bytes read_given(const Entry *file) {
    return *(const Bytes *)file->content->source;
}

static const Backend given = {.list = list_given, .read = read_given};

static const Entry *dir_of(Store *store, const char *name, const char *origin, Entries children) {
    const Entries *source = arena_copy(store_arena(store), &children, sizeof children);
    return entry_new(name, origin, ENTRY_DIR, (Content){.store = store, .backend = &given, .source = source});
}

const Snapshot *snapshot_empty(Store *store) {
    return snapshot_new(dir_of(store, "", "", (Entries){0}));
}

const Snapshot *snapshot_subtree(const Snapshot *base, const char *dir) {
    const Entry *root = snapshot_find(base, dir);
    return root && root->kind == ENTRY_DIR ? snapshot_new(root) : NULL;
}

typedef struct {
    const Entry *base;
    const char *path;
    EntryFilter keep;
    void *context;
    Digest meaning;
} FilteredDir;

static const Entry *filtered(FilteredDir dir);

static Entries list_filtered(const Entry *entry) {
    Arena *arena = store_arena(entry->content->store);
    const FilteredDir *dir = entry->content->source;
    const Entries *all = entry_children(dir->base);
    bool in_place = str_eq(dir->path, dir->base->origin);
    Entries kept = {0};
    vec_each (child, all) {
        bool same_path = in_place && str_eq(path_within(dir->path, child->origin), child->name);
        const char *path = same_path ? child->origin : path_join(arena, dir->path, child->name);
        if (dir->keep(dir->context, path, child))
            vec_push(arena, &kept,
                     child->kind == ENTRY_DIR
                         ? filtered((FilteredDir){child, path, dir->keep, dir->context, dir->meaning})
                         : child);
    }
    return kept;
}

static const Entry *filtered(FilteredDir dir) {
    static const Backend filter = {.list = list_filtered};
    Store *store = dir.base->content->store;
    Content content = {
        .store = store, .backend = &filter, .source = arena_copy(store_arena(store), &dir, sizeof dir)};
    if (digest_known(entry_id(dir.base)) && digest_known(dir.meaning))
        content.id = digest_join(entry_id(dir.base), dir.meaning, dir.path);
    return entry_new(dir.base->name, dir.base->origin, ENTRY_DIR, content);
}

const Snapshot *snapshot_filter(const Snapshot *base, EntryFilter keep, void *context, Digest meaning) {
    return snapshot_new(filtered((FilteredDir){base->root, "", keep, context, meaning}));
}

/* A place in a draft. It holds a finished entry until something is put below it. */
struct Draft {
    Store *store;
    const char *origin;
    const Entry *entry;
    Map children; /* of Draft, once `entry` is NULL */
};

static Draft *place(Store *store, const char *origin, const Entry *entry) {
    return arena_copy(store_arena(store), &(Draft){.store = store, .origin = origin, .entry = entry},
                      sizeof(Draft));
}

Draft *draft_new(const Snapshot *base) {
    return place(base->store, base->root->origin, base->root);
}

static Draft *child_place(Draft *dir, const char *name) {
    Arena *arena = store_arena(dir->store);
    if (dir->entry) {
        const Entries *children = entry_children(dir->entry);
        vec_each (child, children)
            map_put(arena, &dir->children, child->name, place(dir->store, child->origin, child));
        dir->entry = NULL;
    }
    Draft *child = map_get(&dir->children, name);
    if (!child) {
        child = place(dir->store, path_join(arena, dir->origin, name), NULL);
        map_put(arena, &dir->children, name, child);
    }
    return child;
}

static void graft(Draft *at, const Entry *entry) {
    bool holds_dir = at->entry ? at->entry->kind == ENTRY_DIR : at->children.len > 0;
    if (entry->kind != ENTRY_DIR || !holds_dir) {
        *at = (Draft){.store = at->store, .origin = entry->origin, .entry = entry};
        return;
    }
    const Entries *children = entry_children(entry);
    vec_each (child, children)
        graft(child_place(at, child->name), child);
}

void draft_put(Draft *draft, const char *path, const Entry *entry) {
    Strings names = str_split(store_arena(draft->store), path, '/');
    vec_each (name, &names)
        if (*name)
            draft = child_place(draft, name);
    if (*path || entry->kind == ENTRY_DIR)
        graft(draft, entry);
}

void draft_put_text(Draft *draft, const char *path, Bytes text, const char *origin) {
    Arena *arena = store_arena(draft->store);
    text.data = str_copy_n(arena, text.data, text.len);
    Content content = {
        .store = draft->store, .backend = &given, .source = arena_copy(arena, &text, sizeof text)};
    draft_put(draft, path, entry_new("", str_copy(arena, origin), ENTRY_FILE, content));
}

static const Entry *finish(const Draft *at, const char *name) {
    Arena *arena = store_arena(at->store);
    if (at->entry) {
        Entry *renamed = arena_copy(arena, at->entry, sizeof *at->entry);
        renamed->name = name;
        return renamed;
    }
    Entries children = {0};
    vec_each (child, &at->children)
        vec_push(arena, &children, finish(child.value, child.key));
    return dir_of(at->store, name, at->origin, children);
}

const Snapshot *draft_snapshot(Draft *draft) {
    return snapshot_new(finish(draft, ""));
}
