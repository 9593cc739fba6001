#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"

enum { CANNOT_START = 126, NAP_MICROSECONDS = 200 };

pid_t process_fork(void) {
    pid_t parent = getpid(), pid = fork();
    if (pid != 0)
        return pid;
    sigset_t none;
    sigemptyset(&none);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent ||
        sigprocmask(SIG_SETMASK, &none, NULL) != 0)
        _exit(CANNOT_START);
    return 0;
}

static char **null_terminated(Arena *arena, const Strings *strings) {
    char **list = NEW_ARRAY(arena, char *, strings->len + 1);
    vec_each (text, strings)
        list[text_index] = (char *)text;
    return list;
}

/* Returns an errno value. */
static int spawn_directly(const ProcessSpec *spec, char **command, char **environment, pid_t *pid) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, spec->input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, spec->output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, spec->errors, STDERR_FILENO);

    /* The daemon blocks and ignores signals that its children need. */
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    int error = posix_spawnp(pid, command[0], &actions, &attributes, command, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* posix_spawn cannot call spec->prepare. Returns an errno value, which the child sends through a pipe. */
static int spawn_prepared(const ProcessSpec *spec, char **command, char **environment, pid_t *pid) {
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0)
        return errno;
    *pid = process_fork();
    if (*pid == 0) {
        signal(SIGPIPE, SIG_DFL);
        close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
        if (dup2(spec->input, STDIN_FILENO) >= 0 && dup2(spec->output, STDOUT_FILENO) >= 0 &&
            dup2(spec->errors, STDERR_FILENO) >= 0 && spec->prepare(spec->context))
            execvpe(command[0], command, environment);
        int cause = errno;
        file_write_all(failure[1], (Bytes){(const char *)&cause, sizeof cause});
        _exit(CANNOT_START);
    }
    int error = *pid < 0 ? errno : 0;
    close(failure[1]);
    if (*pid > 0 && file_read_up_to(failure[0], &error, sizeof error) > 0)
        process_kill(*pid);
    close(failure[0]);
    return error;
}

pid_t process_spawn(Arena *arena, const ProcessSpec *spec) {
    char **command = null_terminated(arena, spec->command),
         **environment = null_terminated(arena, spec->environment);
    pid_t pid = -1;
    errno = (spec->prepare ? spawn_prepared : spawn_directly)(spec, command, environment, &pid);
    return errno ? -1 : pid;
}

const char *process_sibling(Arena *arena, const char *name) {
    /* Not realpath: an upgrade may have replaced this program's file. */
    char self[PATH_MAX];
    ssize_t len = readlink("/proc/self/exe", self, sizeof self);
    /* A chroot may have no /proc. */
    if (len <= 0 && strchr(program_invocation_name, '/') && realpath(program_invocation_name, self))
        len = (ssize_t)strlen(self);
    return len > 0 ? path_append(arena, path_dir(arena, str_copy_n(arena, self, len)), name) : name;
}

bool process_has_ended(pid_t pid) {
    siginfo_t info = {0};
    return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

bool process_reap_by(pid_t pid, Millis deadline, int *status) {
    while (waitpid(pid, status, WNOHANG) == 0) {
        if (clock_monotonic() >= deadline)
            return false;
        usleep(NAP_MICROSECONDS);
    }
    return true;
}

int process_kill(pid_t pid) {
    int status = -1;
    /* Where SIGCHLD is ignored, a child that has ended is gone, and its id may be another process's. */
    if (waitpid(pid, &status, WNOHANG) == 0) {
        kill(pid, SIGKILL);
        (void)TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    }
    return status;
}

int process_kill_group(pid_t leader) {
    int status = -1;
    kill(-leader, SIGKILL);
    (void)TEMP_FAILURE_RETRY(waitpid(leader, &status, 0));
    while (waitpid(-leader, NULL, 0) > 0)
        continue;
    return status;
}
