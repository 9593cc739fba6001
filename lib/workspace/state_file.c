#include "workspace/state_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"

static void close_descriptor(void *fd) {
    close(*(int *)fd);
}

static void match_directory(int fd, const char *state_dir) {
    struct stat dir, file;
    if (stat(state_dir, &dir) != 0 || fstat(fd, &file) != 0)
        return;
    if (geteuid() == 0 && file.st_uid != dir.st_uid && fchown(fd, dir.st_uid, dir.st_gid) != 0)
        return;
    if ((file.st_mode & 0777) != (dir.st_mode & 0666))
        fchmod(fd, dir.st_mode & 0666);
}

int state_file_open(Arena *arena, const char *state_dir, const char *name, Error *err) {
    const char *path = path_append(arena, state_dir, name);
    int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (fd < 0) {
        error_set(err, ERROR_SYSTEM, NOWHERE, "cannot open %s: %s", path, strerror(errno));
        return -1;
    }
    arena_defer(arena, close_descriptor, arena_copy(arena, &fd, sizeof fd));
    match_directory(fd, state_dir);
    return fd;
}
