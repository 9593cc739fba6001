/* Snapshots of a directory on disk. A symlink is an entry like git's, and is never followed there. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/attempt.h"
#include "base/file.h"
#include "base/path.h"
#include "snapshot/backend.h"
#include "snapshot/compose.h"

/* One look at an entry. Freeing its arena closes what it opened. */
typedef struct {
    Arena *arena;
    const char *path;
} DiskEntry;

static DiskEntry visit(const Entry *entry) {
    Arena *arena = arena_new(entry_arena(entry), "directory");
    return (DiskEntry){arena, path_append(arena, entry->content->source, entry->origin)};
}

static _Noreturn void give_up(const char *path) {
    abandon(ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
}

/* Most file systems say what an entry is as they list it. */
static mode_t type_of(DiskEntry dir, const struct dirent *child) {
    struct stat info = {.st_mode = DTTOIF(child->d_type)};
    const char *path = child->d_type == DT_UNKNOWN ? path_append(dir.arena, dir.path, child->d_name) : NULL;
    if (path && lstat(path, &info))
        give_up(path);
    return info.st_mode;
}

static void close_stream(void *stream) {
    closedir(stream);
}

static Entries list_directory(const Entry *dir) {
    DiskEntry at = visit(dir);
    DIR *stream = opendir(at.path);
    if (!stream)
        give_up(at.path);
    arena_defer(at.arena, close_stream, stream);
    Content content = {
        .store = dir->content->store, .backend = dir->content->backend, .source = dir->content->source};
    Entries children = {0};
    for (const struct dirent *child; (errno = 0, child = readdir(stream));) {
        if (str_index(child->d_name, WORDS(".", "..", ".git")) >= 0)
            continue;
        mode_t type = type_of(at, child);
        EntryKind kind = S_ISDIR(type) ? ENTRY_DIR : S_ISLNK(type) ? ENTRY_SYMLINK : ENTRY_FILE;
        const char *origin = entry_child_origin(dir, child->d_name);
        if (kind != ENTRY_FILE || S_ISREG(type))
            vec_push(entry_arena(dir), &children, entry_new(path_base(origin), origin, kind, content));
    }
    if (errno)
        give_up(at.path);
    arena_free(at.arena);
    return children;
}

static Bytes read_link(Arena *arena, const char *path) {
    char target[PATH_MAX];
    ssize_t len = readlink(path, target, sizeof target);
    if (len < 0)
        give_up(path);
    return bytes_of(str_copy_n(arena, target, (size_t)len));
}

static void close_file(void *fd) {
    close((int)(intptr_t)fd);
}

static Bytes read_file(const Entry *file, DiskEntry at) {
    struct stat info;
    int fd = open(at.path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        give_up(at.path);
    arena_defer(at.arena, close_file, (void *)(intptr_t)fd);
    if (fstat(fd, &info))
        give_up(at.path);
    entry_check_size(file, (uint64_t)info.st_size);
    char *data = arena_alloc(entry_arena(file), (size_t)info.st_size + 1);
    ssize_t len = file_read_up_to(fd, data, (size_t)info.st_size);
    if (len < 0)
        give_up(at.path);
    return (Bytes){data, (size_t)len};
}

static Bytes read_from_disk(const Entry *file) {
    DiskEntry at = visit(file);
    Bytes content = file->kind == ENTRY_SYMLINK ? read_link(entry_arena(file), at.path) : read_file(file, at);
    arena_free(at.arena);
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
