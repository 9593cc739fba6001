#include "base/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/confine.h"
#include "base/file.h"
#include "base/process.h"

enum { NAP_MILLIS = 5, CHUNK = 65536 };

/* A filter needs no privilege, where a network namespace often does. */
static bool confine(const SandboxJob *job) {
    static const int leaving_the_group[] = {SYS_setsid, SYS_setpgid};
    /* Not RLIMIT_AS: Go reserves far more address space than it uses. */
    return setrlimit(RLIMIT_DATA, &(struct rlimit){job->memory, job->memory}) == 0 &&
           setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0 &&
           confine_calls(leaving_the_group, COUNT_OF(leaving_the_group));
}

static bool prepare(const void *context) {
    const SandboxJob *job = context;
    return setsid() >= 0 && chdir("/") == 0 && (!job->memory || confine(job));
}

static void close_all(const int *descriptors, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
}

typedef struct {
    pid_t pid; /* 0 once its group has ended */
    int status;
    int streams[2]; /* standard output and error; -1 once ended */
} SandboxProcess;

/* The orphans of the group become our children, so that they too can be waited for. */
static void end_group(void *handle) {
    SandboxProcess *child = handle;
    if (child->pid <= 0)
        return;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    child->status = process_kill_group(child->pid);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    close_all(child->streams, COUNT_OF(child->streams));
    child->pid = 0;
}

/* Returns an errno value. */
static int start(Arena *arena, const SandboxJob *job, SandboxProcess *child) {
    int input = memfd_create("input", MFD_CLOEXEC), output[] = {-1, -1}, errors[] = {-1, -1};
    bool connected = input >= 0 && file_write_all(input, job->input) && lseek(input, 0, SEEK_SET) == 0 &&
                     pipe2(output, O_CLOEXEC) == 0 && pipe2(errors, O_CLOEXEC) == 0 &&
                     prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
    ProcessSpec spec = {&job->command, &job->environment, input, output[1], errors[1], prepare, job};
    *child = (SandboxProcess){.pid = connected ? process_spawn(arena, &spec) : -1,
                              .streams = {output[0], errors[0]}};
    int error = child->pid < 0 ? errno : 0;
    close_all((int[]){input, output[1], errors[1]}, 3);
    if (child->pid < 0) {
        close_all(child->streams, COUNT_OF(child->streams));
        prctl(PR_SET_CHILD_SUBREAPER, 0);
    }
    return error;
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

/* Reads the program's output until it exits. Its children may hold the pipes open, so the end of the
 * output is not waited for. */
static SandboxEnd watch(const SandboxJob *job, SandboxProcess *child, Buf texts[2]) {
    for (Millis deadline = clock_monotonic() + job->timeout; clock_monotonic() < deadline;) {
        bool ended = process_has_ended(child->pid);
        struct pollfd watched[] = {{child->streams[0], POLLIN, 0}, {child->streams[1], POLLIN, 0}};
        if (poll(watched, COUNT_OF(watched), ended ? 0 : NAP_MILLIS) == 0 && ended)
            return SANDBOX_EXITED;
        for (size_t i = 0; i < COUNT_OF(child->streams); i++)
            if (watched[i].revents)
                drain(&child->streams[i], &texts[i]);
        if ((int64_t)(texts[0].len + texts[1].len) > job->output)
            return SANDBOX_TOO_MUCH_OUTPUT;
    }
    return SANDBOX_TIMED_OUT;
}

SandboxResult sandbox_run(Arena *arena, const SandboxJob *job) {
    SandboxProcess *child = NEW(arena, SandboxProcess);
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
