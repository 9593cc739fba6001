/* Snapshots of a directory on disk. A symlink is an entry like git's, and is never followed there. */
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/attempt.h"
#include "base/file.h"
#include "snapshot/backend.h"
#include "snapshot/compose.h"

static const char *path_on_disk(Arena *arena, const Entry *entry, const char *origin) {
    return str_format(arena, "%s/%s", (const char *)entry->content->source, origin);
}

static struct stat examine(const char *path) {
    struct stat info;
    if (lstat(path, &info))
        abandon(ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
    return info;
}

static Entries list_directory(const Entry *dir) {
    Arena *arena = store_arena(dir->content->store);
    Error err = error_in(arena);
    Strings names;
    if (!file_list(arena, path_on_disk(arena, dir, dir->origin), &names, &err))
        abandon(ERROR_SYSTEM, "%s", err.message);
    Content content = {
        .store = dir->content->store, .backend = dir->content->backend, .source = dir->content->source};
    Entries children = {0};
    vec_each (name, &names) {
        const char *origin = entry_child_origin(dir, name);
        mode_t mode = examine(path_on_disk(arena, dir, origin)).st_mode;
        EntryKind kind = S_ISDIR(mode) ? ENTRY_DIR : S_ISLNK(mode) ? ENTRY_SYMLINK : ENTRY_FILE;
        if (!str_eq(name, ".git") && (kind != ENTRY_FILE || S_ISREG(mode)))
            vec_push(arena, &children, entry_new(name, origin, kind, content));
    }
    return children;
}

static Bytes read_from_disk(const Entry *file) {
    Arena *arena = store_arena(file->content->store);
    const char *path = path_on_disk(arena, file, file->origin);
    if (file->kind == ENTRY_SYMLINK) {
        char target[PATH_MAX];
        ssize_t len = readlink(path, target, sizeof target);
        if (len < 0)
            abandon(ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
        return bytes_of(str_copy_n(arena, target, (size_t)len));
    }
    entry_check_size(file, (uint64_t)examine(path).st_size);
    Error err = error_in(arena);
    Bytes content;
    if (!file_read(arena, path, &content, &err))
        abandon(ERROR_SYSTEM, "%s", err.message);
    return content;
}

const Snapshot *snapshot_of_directory(Store *store, const char *dir, Error *err) {
    static const Backend disk = {.list = list_directory, .read = read_from_disk};
    if (!file_is_dir(dir)) {
        error_set(err, ERROR_SYSTEM, NOWHERE, "%s is no directory", dir);
        return NULL;
    }
    Content content = {.store = store, .backend = &disk, .source = str_copy(store_arena(store), dir)};
    return snapshot_new(entry_new("", "", ENTRY_DIR, content));
}
