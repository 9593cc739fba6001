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
    size_t stride;       /* turns in a round */
    size_t first, ready; /* the range of `all` that has started; a turn before it is the caller's */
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

/* Tasks go round in turn. A caller that takes part also reads all results, so it sits out one round in five.
 */
static size_t turn_of(const Workers *workers, size_t task) {
    enum { ROUNDS = 5 };
    return (task % (ROUNDS * workers->stride - workers->first) + workers->first) % workers->stride;
}

/* Runs a worker's share of the tasks, in the child. */
static void work(void *context) {
    const Workers *workers = context;
    int out = workers->all[workers->ready].results;
    for (size_t number = 0; number < workers->tasks; number++) {
        if (turn_of(workers, number) != workers->ready)
            continue;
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
    workers->all[workers->ready] = (Worker){pid, ends[pid == 0]};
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
    for (const Worker *worker = workers->all + workers->first; worker < workers->all + workers->ready;
         worker++) {
        close(worker->results);
        process_kill(worker->pid);
    }
}

static Workers *start_from(size_t first, Arena *arena, size_t tasks, WorkerTask task, void *context) {
    Workers *workers = NEW(arena, Workers);
    *workers = (Workers){.stride = worth_starting(tasks), .tasks = tasks, .task = task, .context = context};
    workers->first = workers->ready = first;
    arena_defer(arena, end_all, workers);
    while (workers->ready < workers->stride && start_one(arena, workers))
        workers->ready++;
    return workers;
}

Workers *workers_start(Arena *arena, size_t tasks, WorkerTask task, void *context) {
    return start_from(0, arena, tasks, task, context);
}

Workers *workers_start_beside_caller(Arena *arena, size_t tasks, WorkerTask task, void *context) {
    return start_from(1, arena, tasks, task, context);
}

static bool read_exactly(int fd, void *into, size_t len) {
    return file_read_up_to(fd, into, len) == (ssize_t)len;
}

Bytes workers_next(Arena *arena, Workers *workers) {
    size_t turn = workers->stride ? turn_of(workers, workers->next++) : 0, len;
    if (turn < workers->first || turn >= workers->ready ||
        !read_exactly(workers->all[turn].results, &len, sizeof len))
        return (Bytes){0};
    char *data = arena_alloc(arena, len);
    return read_exactly(workers->all[turn].results, data, len) ? (Bytes){data, len} : (Bytes){0};
}
