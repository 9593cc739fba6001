#include "mirrord/child.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"

enum { ANSWER_FD = STDERR_FILENO + 1, CANNOT_START = 126 };

/* The daemon's descriptors stay behind: an ssh that outlived it would keep its port. */
static bool become_child(int answer) {
    /* Outside the terminal's foreground group, a log line could otherwise stop the job. */
    signal(SIGTTOU, SIG_IGN);
    if (setpgid(0, 0) != 0 || dup2(answer, ANSWER_FD) < 0)
        return false;
    closefrom(ANSWER_FD + 1);
    return true;
}

bool child_start(Child *child, Millis time_allowed, int (*work)(void *context, Buf *answer), void *context,
                 Error *err) {
    int answer = memfd_create("answer", MFD_CLOEXEC);
    pid_t pid = answer < 0 ? -1 : process_fork();
    if (pid < 0) {
        int cause = errno;
        if (answer >= 0)
            close(answer);
        return fail(err, "cannot start a process: %s", strerror(cause));
    }
    if (pid == 0) {
        if (!become_child(answer))
            _exit(CANNOT_START);
        Buf said = buf_new(arena_new(NULL, "answer"));
        int status = work(context, &said);
        _exit(file_write_all(ANSWER_FD, buf_bytes(&said)) ? status : CANNOT_START);
    }
    setpgid(pid, pid);
    Millis now = clock_monotonic();
    *child = (Child){.pid = pid, .answer = answer, .started = now, .deadline = now + time_allowed};
    return true;
}

void child_kill(Child *child) {
    if (child->pid && !child->killed)
        kill(-child->pid, SIGKILL);
    child->killed = child->pid != 0;
}

Bytes child_finish(Arena *arena, Child *child) {
    off_t size = lseek(child->answer, 0, SEEK_END);
    char *data = arena_alloc(arena, size > 0 ? (size_t)size + 1 : 1);
    ssize_t got = size > 0 ? pread(child->answer, data, (size_t)size, 0) : 0;
    close(child->answer);
    *child = (Child){0};
    return (Bytes){data, got > 0 ? (size_t)got : 0};
}

const char *child_failure(Arena *arena, const Child *child, int status) {
    if (child->killed)
        return str_format(arena, "it was stopped at its deadline, after %s",
                          duration_format(arena, child->deadline - child->started));
    if (WIFSIGNALED(status))
        return str_format(arena, "its process died: %s", strsignal(WTERMSIG(status)));
    return str_format(arena, "its process ended with status %d", WEXITSTATUS(status));
}
