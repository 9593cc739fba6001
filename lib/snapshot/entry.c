/* The store, and loading entries through it. */
#include "base/attempt.h"
#include "base/limits.h"
#include "base/path.h"
#include "snapshot/backend.h"

typedef struct Loaded {
    bool listed, parsed_once;
    Entries children;
    Bytes bytes;
    const Documents *documents;
    const Error *failure;
    Map *notes;
} Loaded;

Store *store_new(Arena *arena) {
    Store *store = NEW(arena, Store);
    store->arena = arena;
    store->records = arena_new(arena, "repository's files");
    return store;
}

void store_use_cache(Store *store, Cache *cache) {
    store->cache = cache;
}

Cache *store_cache(const Store *store) {
    return store->cache;
}

Arena *store_arena(const Store *store) {
    return store->arena;
}

const Entry *entry_new(const char *name, const char *origin, EntryKind kind, Content content) {
    struct {
        Entry entry;
        Content content;
    } *both = arena_alloc(content.store->arena, sizeof *both);
    both->content = content;
    both->entry = (Entry){name, origin, kind, &both->content};
    return &both->entry;
}

const char *entry_child_origin(const Entry *dir, const char *name) {
    Arena *arena = dir->content->store->arena;
    return *dir->origin ? path_append(arena, dir->origin, name) : str_copy(arena, name);
}

void entry_check_size(const Entry *file, uint64_t size) {
    attempt_progress(file->origin);
    if (size > (uint64_t)limits.file_size)
        abandon(ERROR_LIMIT, "the file has %llu bytes, more than %lld (limits.file_size)",
                (unsigned long long)size, (long long)limits.file_size);
}

static const char *loaded_key(const Store *store, const Entry *entry) {
    return path_append(store->arena, digest_hex(store->arena, entry->content->id), entry->origin);
}

const Entry *store_last_read(const Store *store) {
    return store->last_read;
}

void store_read_as_empty(Store *store, const Entry *file) {
    map_put(store->arena, &store->loaded, loaded_key(store, file),
            arena_copy(store->arena, &(Loaded){.bytes = bytes_of("")}, sizeof(Loaded)));
}

/* Entries with one id and origin share what is loaded, whichever snapshots they are in. */
static Loaded *loaded_for(const Entry *entry) {
    Content *content = entry->content;
    Store *store = content->store;
    if (content->loaded)
        return content->loaded;
    const char *key = NULL;
    if (digest_known(content->id)) {
        key = loaded_key(store, entry);
        content->loaded = map_get(&store->loaded, key);
    }
    if (!content->loaded) {
        content->loaded = NEW(store->records, Loaded);
        if (key)
            map_put(store->arena, &store->loaded, key, content->loaded);
    }
    return content->loaded;
}

static int compare_names(const void *a, const void *b) {
    return strcmp((*(const Entry *const *)a)->name, (*(const Entry *const *)b)->name);
}

/* Most backends list in this order already. */
static void sort_children(Entries *children) {
    for (size_t i = 1; i < children->len; i++) {
        if (compare_names(&children->items[i - 1], &children->items[i]) > 0) {
            vec_sort(children, compare_names);
            return;
        }
    }
}

const Entries *entry_children(const Entry *dir) {
    static const Entries none;
    if (dir->kind != ENTRY_DIR)
        return &none;
    Loaded *loaded = loaded_for(dir);
    if (!loaded->listed) {
        attempt_progress(dir->origin);
        Entries children = dir->content->backend->list(dir);
        sort_children(&children);
        /* git stores such a tree, and its readers disagree on which entry counts. */
        for (size_t i = 1; i < children.len; i++)
            if (str_eq(children.items[i - 1]->name, children.items[i]->name))
                abandon(ERROR_INVALID, "the git tree holds '%s' twice", children.items[i]->name);
        loaded->children = children;
        loaded->listed = true;
    }
    return &loaded->children;
}

const Entry *entry_child(const Entry *dir, const char *name) {
    const Entries *children = entry_children(dir);
    for (size_t low = 0, high = children->len; low < high;) {
        size_t middle = (low + high) / 2;
        const Entry *child = children->items[middle];
        int order = (unsigned char)*name - (unsigned char)*child->name;
        if (!order && !(order = strcmp(name, child->name)))
            return child;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

Bytes entry_read(const Entry *file) {
    if (file->kind != ENTRY_FILE && file->kind != ENTRY_SYMLINK)
        return bytes_of("");
    Loaded *loaded = loaded_for(file);
    file->content->store->last_read = file;
    if (!loaded->bytes.data)
        loaded->bytes = file->content->backend->read(file);
    return loaded->bytes;
}

size_t entry_size(const Entry *file) {
    Content *content = file->content;
    if (!content->size)
        content->size = content->backend->size ? content->backend->size(file) : entry_read(file).len;
    return content->size;
}

static const Documents *parse(Arena *arena, const Entry *file, Error *err) {
    Documents documents;
    if (!documents_read(arena, entry_read(file), (Location){file->origin, 1}, 0, &documents, err))
        return NULL;
    return arena_copy(arena, &documents, sizeof documents);
}

const Documents *entry_documents(const Entry *file, Error *err) {
    Loaded *loaded = loaded_for(file);
    if (!loaded->documents && !loaded->failure) {
        Error failure = error_in(entry_arena(file));
        if (!(loaded->documents = parse(failure.arena, file, &failure)))
            loaded->failure = arena_copy(failure.arena, &failure, sizeof failure);
    }
    if (loaded->failure)
        error_copy(err, loaded->failure);
    return loaded->documents;
}

const Documents *entry_documents_briefly(Arena *arena, const Entry *file, Error *err) {
    enum { SMALL_FILE = 4 << 10 };
    Loaded *loaded = loaded_for(file);
    if (loaded->documents || loaded->parsed_once || entry_read(file).len > SMALL_FILE)
        return entry_documents(file, err);
    loaded->parsed_once = true;
    return parse(arena, file, err);
}

Digest entry_id(const Entry *entry) {
    if (entry->kind != ENTRY_DIR && !digest_known(entry->content->id))
        entry->content->id = digest_of_blob(entry_read(entry));
    return entry->content->id;
}

Map *entry_notes(const Entry *entry) {
    Loaded *loaded = loaded_for(entry);
    if (!loaded->notes)
        loaded->notes = NEW(entry_arena(entry), Map);
    return loaded->notes;
}

Arena *entry_arena(const Entry *entry) {
    return entry->content->store->arena;
}
