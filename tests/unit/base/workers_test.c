#include "base/limits.h"
#include "base/workers.h"

#include <sched.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/attempt.h"
#include "tests/support/unit.h"

enum { TASKS = 12, FATAL_TASK = 5, LARGER_THAN_A_PIPE = 1 << 20 };

static void need_two_cores(void) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) || CPU_COUNT(&cores) < 2)
        skip();
}

/* The context, if there is one, is how the fatal task ends. */
static void say_number(void *context, size_t number, Buf *result) {
    if (number == FATAL_TASK && str_eq(context, "killed"))
        raise(SIGKILL);
    if (number == FATAL_TASK && str_eq(context, "abandoned"))
        abandon(ERROR_SYSTEM, "out of order");
    if (number == FATAL_TASK && str_eq(context, "costly"))
        attempt_steps((size_t)limits.steps / 2);
    buf_printf(result, "%*zu", LARGER_THAN_A_PIPE, number);
}

static bool next_is_done(Workers *workers, size_t number) {
    Bytes result = workers_next(arena, workers);
    if (result.data) {
        assert_int_equal(result.len, LARGER_THAN_A_PIPE);
        assert_int_equal(strtoul(str_copy_n(arena, result.data, result.len), NULL, 10), number);
    }
    return result.data != NULL;
}

TEST(a_worker_that_ends_early_leaves_only_its_own_tasks_undone) {
    need_two_cores();
    for (const char *const *end = WORDS("killed", "abandoned", "costly"); *end; end++) {
        attempt_start_clock();
        Workers *workers = workers_start(arena, TASKS, say_number, (void *)*end);
        for (size_t number = 0; number <= FATAL_TASK + 1; number++)
            assert_int_equal(next_is_done(workers, number), number != FATAL_TASK);
    }
}

TEST(a_caller_that_takes_part_is_left_some_of_the_tasks) {
    need_two_cores();
    Workers *workers = workers_start_beside_caller(arena, TASKS, say_number, NULL);
    size_t done = 0;
    for (size_t number = 0; number < TASKS; number++)
        done += next_is_done(workers, number);
    assert_in_range(done, TASKS / 2 + 1, TASKS - 1);
}

TEST(freeing_the_arena_ends_busy_workers_even_if_sigchld_is_ignored) {
    need_two_cores();
    for (int ignored = 1; ignored >= 0; ignored--) {
        signal(SIGCHLD, ignored ? SIG_IGN : SIG_DFL);
        Arena *team = arena_new(arena, "workers");
        assert_true(next_is_done(workers_start(team, TASKS, say_number, NULL), 0));
        arena_free(team);
        assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    }
}

RUN_TESTS(UNIT_TEST(a_worker_that_ends_early_leaves_only_its_own_tasks_undone),
          UNIT_TEST(a_caller_that_takes_part_is_left_some_of_the_tasks),
          UNIT_TEST(freeing_the_arena_ends_busy_workers_even_if_sigchld_is_ignored))
