#include "kpt/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/file.h"

#if defined(__x86_64__)
#define NATIVE_ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define NATIVE_ARCH AUDIT_ARCH_AARCH64
#else
#define NATIVE_ARCH 0 /* matches no call, so nothing runs unconfined */
#endif

enum { X32_CALLS = 0x40000000, NAP_MILLIS = 5, CHUNK = 65536 };

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define REFUSE BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)
#define REFUSE_IF(test, value) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, 1), REFUSE

/* A filter needs no privilege, where a network namespace often does. */
static bool confine(const SandboxJob *job) {
    struct sock_filter filter[] = {
        LOAD(arch),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, NATIVE_ARCH, 1, 0),
        REFUSE,
        LOAD(nr),
        REFUSE_IF(BPF_JGE, X32_CALLS),
        REFUSE_IF(BPF_JEQ, SYS_socket),
        REFUSE_IF(BPF_JEQ, SYS_io_uring_setup),
        REFUSE_IF(BPF_JEQ, SYS_setsid),
        REFUSE_IF(BPF_JEQ, SYS_setpgid),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    /* Not RLIMIT_AS: Go reserves far more address space than it uses. */
    return setrlimit(RLIMIT_DATA, &(struct rlimit){job->memory, job->memory}) == 0 &&
           setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0 &&
           prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(filter), filter}) == 0;
}

typedef struct {
    int input, output[2], complaints[2];
    int failure[2]; /* carries errno if the program cannot be started */
} Plumbing;

static void close_all(const int *descriptors, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
}

static char **terminated(Arena *arena, const Strings *strings) {
    char **list = NEW_ARRAY(arena, char *, strings->len + 1);
    vec_each (text, strings)
        list[text_index] = (char *)text;
    return list;
}

static _Noreturn void become(const SandboxJob *job, const Plumbing *pipes, char **command,
                             char **environment) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    if (setsid() >= 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && dup2(pipes->input, STDIN_FILENO) >= 0 &&
        dup2(pipes->output[1], STDOUT_FILENO) >= 0 && dup2(pipes->complaints[1], STDERR_FILENO) >= 0 &&
        chdir("/") == 0 && (!job->memory || confine(job)))
        execvpe(command[0], command, environment);
    int error = errno;
    file_write_all(pipes->failure[1], (Bytes){(const char *)&error, sizeof error});
    _exit(EXIT_FAILURE);
}

typedef struct {
    pid_t pid; /* 0 once its group has ended */
    int status;
    int streams[2]; /* standard output and error; -1 once ended */
} Child;

/* The orphans of the group become our children, so that they too can be waited for. */
static void end_group(void *handle) {
    Child *child = handle;
    if (child->pid <= 0)
        return;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    kill(-child->pid, SIGKILL);
    waitpid(child->pid, &child->status, 0);
    while (waitpid(-child->pid, NULL, 0) > 0)
        continue;
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    close_all(child->streams, COUNT_OF(child->streams));
    child->pid = 0;
}

/* Returns an errno value. */
static int start(Arena *arena, const SandboxJob *job, Child *child) {
    char **command = terminated(arena, &job->command), **environment = terminated(arena, &job->environment);
    Plumbing pipes = {memfd_create("input", MFD_CLOEXEC), {-1, -1}, {-1, -1}, {-1, -1}};
    bool plumbed = pipes.input >= 0 && file_write_all(pipes.input, job->input) &&
                   lseek(pipes.input, 0, SEEK_SET) == 0 && pipe2(pipes.output, O_CLOEXEC) == 0 &&
                   pipe2(pipes.complaints, O_CLOEXEC) == 0 && pipe2(pipes.failure, O_CLOEXEC) == 0 &&
                   prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
    child->pid = plumbed ? fork() : -1;
    if (child->pid == 0)
        become(job, &pipes, command, environment);
    int error = child->pid < 0 ? errno : 0;
    close_all((int[]){pipes.input, pipes.output[1], pipes.complaints[1], pipes.failure[1]}, 4);
    if (child->pid < 0)
        close_all((int[]){pipes.output[0], pipes.complaints[0]}, 2);
    else if (read(pipes.failure[0], &error, sizeof error) != sizeof error)
        error = 0;
    close_all(pipes.failure, 1);
    child->streams[0] = pipes.output[0];
    child->streams[1] = pipes.complaints[0];
    return error;
}

/* Leaves it unreaped, so that its id still names its group. */
static bool has_ended(const Child *child) {
    siginfo_t info = {0};
    return waitid(P_PID, child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static void drain(int *stream, Buf *text) {
    char chunk[CHUNK];
    ssize_t count = read(*stream, chunk, sizeof chunk);
    if (count > 0) {
        buf_add(text, chunk, count);
    } else if (count == 0 || errno != EINTR) {
        close(*stream);
        *stream = -1;
    }
}

/* What it started may hold its output open, so the end of that is not waited for. */
static SandboxEnd watch(const SandboxJob *job, Child *child, Buf texts[2]) {
    for (Millis deadline = clock_monotonic() + job->timeout; clock_monotonic() < deadline;) {
        bool ended = has_ended(child);
        struct pollfd watched[] = {{child->streams[0], POLLIN, 0}, {child->streams[1], POLLIN, 0}};
        if (poll(watched, COUNT_OF(watched), ended ? 0 : NAP_MILLIS) == 0 && ended)
            return SANDBOX_EXITED;
        for (size_t i = 0; i < COUNT_OF(child->streams); i++)
            if (watched[i].revents)
                drain(&child->streams[i], &texts[i]);
        if ((int64_t)(texts[0].len + texts[1].len) > job->output)
            return SANDBOX_FLOODED;
    }
    return SANDBOX_TIMED_OUT;
}

SandboxResult sandbox_run(Arena *arena, const SandboxJob *job) {
    Child *child = NEW(arena, Child);
    arena_defer(arena, end_group, child); /* in case the work is abandoned */
    Buf texts[] = {buf_new(arena), buf_new(arena)};
    int code = start(arena, job, child);
    SandboxEnd end = code ? SANDBOX_NOT_STARTED : watch(job, child, texts);
    end_group(child);
    if (end == SANDBOX_EXITED) {
        end = WIFSIGNALED(child->status) ? SANDBOX_KILLED : SANDBOX_EXITED;
        code = WIFSIGNALED(child->status) ? WTERMSIG(child->status) : WEXITSTATUS(child->status);
    }
    return (SandboxResult){end, code, buf_bytes(&texts[0]), buf_bytes(&texts[1])};
}
