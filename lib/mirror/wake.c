#include "mirror/wake.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_FILE "mirrord.lock"

/* Pushers and the daemon may be different users, so the file is as open as its directory. */
static int open_shared(const char *state_dir, const char *path) {
    int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    struct stat dir, file;
    if (fd < 0 || stat(state_dir, &dir) != 0 || fstat(fd, &file) != 0)
        return fd;
    if (geteuid() == 0 && file.st_uid != dir.st_uid && fchown(fd, dir.st_uid, dir.st_gid) != 0)
        return fd;
    if ((file.st_mode & 0777) != (dir.st_mode & 0666))
        fchmod(fd, dir.st_mode & 0666);
    return fd;
}

void mirror_wake(const Workspace *workspace) {
    int fd = open_shared(workspace->state_dir, workspace_state_file(workspace, WAKE_FILE));
    if (fd < 0)
        return;
    futimens(fd, NULL);
    close(fd);
}

static bool lock_holder(int fd, pid_t *holder) {
    struct flock lock = {.l_type = F_WRLCK};
    if (fcntl(fd, F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK)
        return false;
    *holder = lock.l_pid;
    return true;
}

bool mirror_daemon_running(const Workspace *workspace) {
    int fd = open(workspace_state_file(workspace, LOCK_FILE), O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    pid_t holder;
    bool running = lock_holder(fd, &holder);
    close(fd);
    return running;
}

static void close_descriptor(void *fd) {
    close(*(int *)fd);
}

/* A POSIX record lock: children do not inherit it, and it dies with the process. */
bool mirror_lock(Arena *arena, const char *state_dir, Error *err) {
    const char *path = str_format(arena, "%s/" LOCK_FILE, state_dir);
    int fd = open_shared(state_dir, path);
    if (fd < 0)
        return fail(err, "cannot open %s: %s", path, strerror(errno));
    arena_defer(arena, close_descriptor, arena_copy(arena, &fd, sizeof fd));
    if (fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0)
        return true;
    int cause = errno;
    pid_t holder;
    if (lock_holder(fd, &holder))
        return fail(err, "custody-mirrord is already running on this repository, as process %d", holder);
    return fail(err, "cannot lock %s: %s", path, strerror(cause));
}
