#include "workspace/state_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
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

void state_file_touch(const char *state_dir, const char *name) {
    Arena *scratch = arena_new(NULL, "state file");
    int fd = state_file_open(scratch, state_dir, name, &(Error){.arena = scratch});
    if (fd >= 0)
        futimens(fd, NULL);
    arena_free(scratch);
}

Millis state_file_time(Arena *arena, const char *dir, const char *name) {
    struct stat file;
    if (stat(path_append(arena, dir, name), &file) != 0)
        return 0;
    return SECONDS(file.st_mtim.tv_sec) + file.st_mtim.tv_nsec / 1000000;
}

bool state_is_installed(const char *state_dir) {
    Arena *scratch = arena_new(NULL, "state file");
    bool installed = file_exists(path_append(scratch, state_dir, INSTALLED_MARK));
    arena_free(scratch);
    return installed;
}

static void note_hook(const char *state_dir, bool is_post, bool accepted) {
    Arena *scratch = arena_new(NULL, "state file");
    int fd = state_file_open(scratch, state_dir, HOOK_RAN_FILE, &(Error){.arena = scratch});
    if (fd >= 0 && (!is_post || lseek(fd, 0, SEEK_END) > 0) && ftruncate(fd, accepted) == 0)
        futimens(fd, NULL);
    arena_free(scratch);
}

void state_note_pre_receive(const char *state_dir, bool accepted) {
    note_hook(state_dir, false, accepted);
}

void state_note_post_receive(const char *state_dir) {
    note_hook(state_dir, true, false);
}
