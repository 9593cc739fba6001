#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buf.h"

bool file_exists(const char *path) {
    struct stat info;
    /* A path that lstat cannot examine may exist, and reading it will give the reason. */
    return lstat(path, &info) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

bool file_is_dir(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool file_read_all(Arena *arena, int fd, const char *name, Bytes *content, Error *err) {
    Buf all = buf_new(arena);
    char chunk[1 << 16];
    ssize_t got;
    while ((got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk))) > 0)
        buf_add(&all, chunk, (size_t)got);
    *content = buf_bytes(&all);
    return got == 0 || fail(err, "cannot read %s: %s", name, strerror(errno));
}

bool file_read(Arena *arena, const char *path, Bytes *content, Error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail(err, "cannot read %s: %s", path, strerror(errno));
    bool whole = file_read_all(arena, fd, path, content, err);
    close(fd);
    return whole;
}

ssize_t file_read_up_to(int fd, void *into, size_t len) {
    size_t at = 0;
    for (ssize_t got = 1; at < len && got > 0; at += (size_t)got)
        if ((got = TEMP_FAILURE_RETRY(read(fd, (char *)into + at, len - at))) < 0)
            return -1;
    return (ssize_t)at;
}

bool file_write_all(int fd, Bytes content) {
    for (size_t at = 0; at < content.len;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, content.data + at, content.len - at));
        if (written < 0)
            return false;
        at += (size_t)written;
    }
    return true;
}

bool file_write(const char *path, Bytes content, mode_t mode, Error *err) {
    char *temporary = str_format(err->arena, "%s.XXXXXX", path);
    int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0)
        return fail(err, "cannot write %s: %s", path, strerror(errno));
    bool written = file_write_all(fd, content) && fchmod(fd, mode) == 0 && fsync(fd) == 0 &&
                   rename(temporary, path) == 0;
    int cause = errno;
    close(fd);
    if (!written)
        unlink(temporary);
    return written || fail(err, "cannot write %s: %s", path, strerror(cause));
}

bool file_list(Arena *arena, const char *dir, Strings *names, Error *err) {
    DIR *stream = opendir(dir);
    if (!stream)
        return fail(err, "cannot list %s: %s", dir, strerror(errno));
    *names = (Strings){0};
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (!str_eq(entry->d_name, ".") && !str_eq(entry->d_name, ".."))
            vec_push(arena, names, str_copy(arena, entry->d_name));
    closedir(stream);
    strings_sort(names);
    return true;
}
