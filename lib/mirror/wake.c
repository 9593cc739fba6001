#include "mirror/wake.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "workspace/state_file.h"

/* Closing the file wakes a daemon that watches, and its time one that polls. */
void mirror_wake(const Workspace *workspace) {
    state_file_touch(workspace->state_dir, WAKE_FILE);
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

/* A POSIX record lock: children do not inherit it, and it dies with the process. */
int mirror_lock(Arena *arena, const char *state_dir, Error *err) {
    int fd = state_file_open(arena, state_dir, LOCK_FILE, err);
    if (fd < 0 || fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0)
        return fd;
    int cause = errno;
    pid_t holder;
    if (lock_holder(fd, &holder))
        error_set(err, ERROR_SYSTEM, NOWHERE,
                  "custody-mirrord is already running on this repository, as process %d", holder);
    else
        error_set(err, ERROR_SYSTEM, NOWHERE, "cannot lock %s/" LOCK_FILE ": %s", state_dir, strerror(cause));
    return -1;
}
