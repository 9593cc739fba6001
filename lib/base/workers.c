#include "base/workers.h"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include "base/attempt.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/process.h"

/* Each worker may use as much memory as the parent would. */
enum { MOST_WORKERS = 4 };
/* How far a worker may get ahead. */
enum { PIPE_BYTES = 1 << 20 };

typedef struct {
    pid_t pid;
    int results; /* the pipe from it */
} Worker;

struct Workers {
    Worker all[MOST_WORKERS];
    size_t started;
    size_t stride; /* a worker takes every task that many apart */
    size_t tasks, next;
    WorkerTask task;
    void *context;
};

static bool is_worker;

static size_t worth_starting(size_t tasks) {
    if (is_worker)
        return 0;
    cpu_set_t cores;
    size_t count = sched_getaffinity(0, sizeof cores, &cores) ? 1 : (size_t)CPU_COUNT(&cores);
    count = count < MOST_WORKERS ? count : MOST_WORKERS;
    count = count < tasks ? count : tasks;
    return count > 1 ? count : 0;
}

/* Runs a worker's share of the tasks, in the child. */
static void work(void *context) {
    const Workers *workers = context;
    int out = workers->all[workers->started].results;
    for (size_t number = workers->started; number < workers->tasks; number += workers->stride) {
        Buf result = buf_new(arena_new(NULL, "task"));
        workers->task(workers->context, number, &result);
        if (!file_write_all(out, (Bytes){(const char *)&result.len, sizeof result.len}) ||
            !file_write_all(out, buf_bytes(&result)))
            return;
        arena_free(result.arena);
    }
}

static bool start_one(Arena *arena, Workers *workers) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return false;
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    pid_t pid = process_fork();
    workers->all[workers->started] = (Worker){pid, ends[pid == 0]};
    close(ends[pid != 0]);
    if (pid == 0) {
        Error ignored = error_in(arena);
        is_worker = true;
        /* The parent repeats what a worker gives up, so a push that passes the limit must not do so in each.
         */
        attempt_exit_after(limits.steps / (2 * MOST_WORKERS));
        _exit(!attempt(work, workers, &ignored));
    }
    if (pid < 0)
        close(ends[0]);
    return pid > 0;
}

static void end_all(void *handle) {
    const Workers *workers = handle;
    for (const Worker *worker = workers->all; worker < workers->all + workers->started; worker++) {
        close(worker->results);
        process_kill(worker->pid);
    }
}

Workers *workers_start(Arena *arena, size_t tasks, WorkerTask task, void *context) {
    Workers *workers = NEW(arena, Workers);
    *workers = (Workers){.stride = worth_starting(tasks), .tasks = tasks, .task = task, .context = context};
    arena_defer(arena, end_all, workers);
    while (workers->started < workers->stride && start_one(arena, workers))
        workers->started++;
    return workers;
}

static bool read_exactly(int fd, void *into, size_t len) {
    return file_read_up_to(fd, into, len) == (ssize_t)len;
}

Bytes workers_next(Arena *arena, Workers *workers) {
    size_t turn = workers->stride ? workers->next++ % workers->stride : 0, len;
    if (turn >= workers->started || !read_exactly(workers->all[turn].results, &len, sizeof len))
        return (Bytes){0};
    char *data = arena_alloc(arena, len);
    return read_exactly(workers->all[turn].results, data, len) ? (Bytes){data, len} : (Bytes){0};
}
