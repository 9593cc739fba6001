/* Looking up paths, recording the answers in read sets, and packing those for the cache. */
#include <limits.h>

#include "base/buf.h"
#include "base/path.h"
#include "snapshot/backend.h"
#include "snapshot/readset.h"

enum { MOST_SYMLINKS = 40 };

const Snapshot *snapshot_new(const Entry *root) {
    Store *store = root->content->store;
    return arena_copy(store_arena(store), &(Snapshot){.store = store, .root = root}, sizeof(Snapshot));
}

/* Returns the directory from which to look up `*path`: that of the last look-up, if the path lies in it.
 * `*path` is moved past that directory. */
static const Entry *resume(const Snapshot *snapshot, const char **path) {
    const Store *store = snapshot->store;
    if (store->last.root != snapshot->root || strncmp(*path, store->last.path, store->last.len) != 0)
        return snapshot->root;
    *path += store->last.len;
    return store->last.dir;
}

static void note_directory(const Snapshot *snapshot, const Entry *dir, Bytes path) {
    Store *store = snapshot->store;
    if (path.len > sizeof store->last.path)
        return;
    store->last.root = snapshot->root;
    store->last.dir = dir;
    store->last.len = path.len;
    memcpy(store->last.path, path.data, path.len);
}

/* Replaces `*path` with the real one if it meets a symlink. */
static const Entry *resolve(const Snapshot *snapshot, const char **path) {
    Arena *arena = store_arena(snapshot->store);
    const char *part = *path;
    const Entry *entry = resume(snapshot, &part);
    for (int links = 0; *part;) {
        const char *end = strchrnul(part, '/');
        /* An archive may hold longer names than git does, and whatever is listed must be found. */
        char usual[NAME_MAX + 1],
            *name = end - part > NAME_MAX ? arena_alloc(arena, (size_t)(end - part) + 1) : usual;
        *(char *)mempcpy(name, part, (size_t)(end - part)) = '\0';
        if (!*end)
            note_directory(snapshot, entry, (Bytes){*path, (size_t)(part - *path)});
        if (!(entry = entry_child(entry, name)))
            return NULL;
        if (entry->kind != ENTRY_SYMLINK) {
            part = *end ? end + 1 : end;
            continue;
        }
        if (snapshot->reads)
            snapshot->reads->met_symlink = true;
        const char *target = entry_read(entry).data;
        if (++links > MOST_SYMLINKS || *target == '/' || !*target)
            return NULL;
        part = *path =
            path_clean(arena, str_format(arena, "%.*s%s%s", (int)(part - *path), *path, target, end));
        entry = snapshot->root;
    }
    return entry;
}

/* A render that lists a directory depends on its names, and on a file's content only if it reads it. */
static Digest content_digest(const Entry *entry) {
    if (entry->kind != ENTRY_DIR)
        return entry_id(entry);
    const Entries *children = entry_children(entry);
    Arena *scratch = arena_new(NULL, "listing");
    Buf names = buf_new(scratch);
    vec_each (child, children) {
        buf_add_char(&names, (char)child->kind);
        buf_add(&names, child->name, strlen(child->name) + 1);
    }
    Digest digest = digest_of(buf_bytes(&names));
    arena_free(scratch);
    return digest;
}

static const Entry *look(const Snapshot *snapshot, const char **path, bool at_content) {
    const char *asked = *path;
    const Entry *entry = resolve(snapshot, path);
    ReadSet *reads = snapshot->reads;
    if (!reads)
        return entry;
    uintptr_t position = (uintptr_t)map_get(&reads->positions, asked);
    if (!position) {
        Read first = {
            str_copy(reads->arena, asked), entry ? entry->origin : NULL, entry ? entry->kind : 0, {{0}}};
        vec_push(reads->arena, &reads->all, first);
        position = reads->all.len;
        map_put(reads->arena, &reads->positions, first.path, (void *)position);
    }
    Read *read = &reads->all.items[position - 1];
    if (entry && at_content && !digest_known(read->content))
        read->content = content_digest(entry);
    return entry;
}

const Entry *snapshot_find(const Snapshot *snapshot, const char *path) {
    return look(snapshot, &path, false);
}

const char *snapshot_real_path(Arena *arena, const Snapshot *snapshot, const char *path) {
    return look(snapshot, &path, false) ? str_copy(arena, path) : NULL;
}

static const Entry *open_as(const Snapshot *snapshot, const char *path, EntryKind kind) {
    const Entry *entry = look(snapshot, &path, true);
    return entry && entry->kind == kind ? entry : NULL;
}

const Entries *snapshot_list(const Snapshot *snapshot, const char *path) {
    const Entry *dir = open_as(snapshot, path, ENTRY_DIR);
    return dir ? entry_children(dir) : NULL;
}

bool snapshot_read(const Snapshot *snapshot, const char *path, Bytes *content) {
    const Entry *file = open_as(snapshot, path, ENTRY_FILE);
    if (file)
        *content = entry_read(file);
    return file != NULL;
}

const Documents *snapshot_documents(const Snapshot *snapshot, const char *path, Error *err) {
    const Entry *file = open_as(snapshot, path, ENTRY_FILE);
    if (!file) {
        error_set(err, ERROR_INVALID, (Location){path, 0}, "there is no such file");
        return NULL;
    }
    return snapshot->reads ? entry_documents_briefly(snapshot->reads->parses, file, err)
                           : entry_documents(file, err);
}

static void free_parses(void *reads) {
    arena_free(((ReadSet *)reads)->parses);
}

const Snapshot *snapshot_recording(Arena *arena, const Snapshot *base) {
    Snapshot *recording = arena_copy(arena, base, sizeof *base);
    recording->reads = NEW(arena, ReadSet);
    recording->reads->arena = arena;
    /* No child of `arena`, or what is parsed would count as a render's growth and not as its input. */
    arena_defer(arena, free_parses, recording->reads);
    recording->reads->parses = arena_new(NULL, "YAML reader");
    return recording;
}

void snapshot_record(const Snapshot *recording, const ReadSet *more) {
    ReadSet *reads = recording->reads;
    reads->met_symlink |= more->met_symlink;
    vec_each_ref (read, &more->all) {
        if (map_add(reads->arena, &reads->positions, read->path, (void *)(reads->all.len + 1)))
            vec_push(reads->arena, &reads->all, *read);
        else if (digest_known(read->content))
            reads->all.items[(uintptr_t)map_get(&reads->positions, read->path) - 1].content = read->content;
    }
}

static bool read_holds(const Read *read, const Snapshot *snapshot) {
    const char *path = read->path;
    const Entry *entry = resolve(snapshot, &path);
    if (!entry || !read->origin)
        return !entry && !read->origin;
    return entry->kind == read->kind && str_eq(entry->origin, read->origin) &&
           (!digest_known(read->content) || digest_eq(read->content, content_digest(entry)));
}

const ReadSet *readset_finish(Arena *arena, const Snapshot *recording, const char *main_dir) {
    const ReadSet *recorded = recording->reads;
    ReadSet *reads = NEW(arena, ReadSet);
    const Entry *dir = resolve(recording, &main_dir);
    reads->met_symlink = recorded->met_symlink;
    if (dir && dir->kind == ENTRY_DIR && !recorded->met_symlink)
        reads->main_dir = (Read){str_copy(arena, main_dir), dir->origin, ENTRY_DIR, entry_id(dir)};
    reads->all.items = NEW_ARRAY(arena, Read, reads->all.cap = recorded->all.len);
    for (int inside = 0; inside <= 1; inside++) {
        reads->outside_count = reads->all.len;
        vec_each (read, &recorded->all) {
            if ((digest_known(reads->main_dir.content) && path_within(main_dir, read.path)) != inside)
                continue;
            read.path = str_eq(read.path, read.origin) ? read.origin : str_copy(arena, read.path);
            vec_push(arena, &reads->all, read);
        }
    }
    return reads;
}

static bool main_dir_unchanged(const Read *main_dir, const Snapshot *snapshot) {
    const char *path = main_dir->path;
    const Entry *dir = digest_known(main_dir->content) ? resolve(snapshot, &path) : NULL;
    return dir && dir->kind == ENTRY_DIR && digest_eq(entry_id(dir), main_dir->content) &&
           str_eq(dir->origin, main_dir->origin);
}

/* An outdated render is asked about again at each later commit, and nearly always fails for the same file. */
bool readset_holds(const ReadSet *reads, const Snapshot *snapshot) {
    if (reads->suspect && !read_holds(&reads->all.items[reads->suspect - 1], snapshot))
        return false;
    size_t count = main_dir_unchanged(&reads->main_dir, snapshot) ? reads->outside_count : reads->all.len;
    for (size_t i = 0; i < count; i++)
        if (!read_holds(&reads->all.items[i], snapshot)) {
            ((ReadSet *)reads)->suspect = i + 1;
            return false;
        }
    return true;
}

enum { KIND_MASK = 3, IN_PLACE = 4, HAS_CONTENT = 8 };

static void pack_read(Buf *out, const Read *read) {
    bool in_place = str_eq(read->path, read->origin), has_content = digest_known(read->content);
    pack_number(out, read->kind | (in_place ? IN_PLACE : 0) | (has_content ? HAS_CONTENT : 0));
    pack_text(out, read->path);
    if (!in_place)
        pack_text(out, read->origin);
    if (has_content)
        pack_digest(out, read->content);
}

static Read unpack_read(Packed *in) {
    size_t head = unpack_number(in);
    Read read = {.kind = head & KIND_MASK, .path = unpack_text(in)};
    read.origin = head & IN_PLACE ? read.path : unpack_text(in);
    if (head & HAS_CONTENT)
        read.content = unpack_digest(in);
    return read;
}

void readset_pack(Buf *out, const ReadSet *reads) {
    pack_read(out, &reads->main_dir);
    pack_number(out, reads->outside_count);
    pack_number(out, reads->all.len);
    vec_each_ref (read, &reads->all)
        pack_read(out, read);
}

const ReadSet *readset_unpack(Arena *arena, Packed *in) {
    ReadSet *reads = NEW(arena, ReadSet);
    reads->main_dir = unpack_read(in);
    reads->outside_count = unpack_number(in);
    unpack_vec(arena, &reads->all, in);
    vec_each_ref (read, &reads->all)
        *read = unpack_read(in);
    return reads;
}
