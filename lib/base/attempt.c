#include "base/attempt.h"

#include <setjmp.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/limits.h"

enum { STEPS_PER_PROGRESS = 32, STEPS_PER_CHECK = 1 << 14, FREE_STEPS_PER_BYTE = 2 };

/* Fixed buffers: the arena that held a text may be gone, or full, by the time it is reported. */
static struct {
    jmp_buf *innermost;
    char file[512];
    ErrorKind kind;
    char message[512];
} current;

static Millis deadline, shared_start;
static int64_t counts[WORK_KINDS], steps_taken, steps_at_check, steps_until_exit = INT64_MAX;

/* Not inlined into attempt(), whose variables longjmp may clobber. */
static __attribute__((noinline)) bool report_cause(Error *err) {
    bool about_file = current.kind != ERROR_SYSTEM && current.file[0];
    return fail_as(err, current.kind, ((Location){about_file ? current.file : NULL, 0}), "%s",
                   current.message);
}

bool attempt(void (*work)(void *context), void *context, Error *err) {
    jmp_buf *outer = current.innermost;
    jmp_buf way_out;
    current.file[0] = '\0';
    if (setjmp(way_out)) {
        current.innermost = outer;
        return report_cause(err);
    }
    current.innermost = &way_out;
    work(context);
    current.innermost = outer;
    return true;
}

void abandon(ErrorKind kind, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(current.message, sizeof current.message, format, args);
    va_end(args);
    current.kind = kind;
    if (current.innermost)
        longjmp(*current.innermost, 1);
    for (char *c = current.message; *c; c++)
        if (*c < ' ' || *c > '~')
            *c = '?';
    fprintf(stderr, "custody: could not run: %s\n", current.message);
    exit(2);
}

/* Returns the time by which limits.seconds is measured. With CUSTODY_LIMIT_TICK, each reading is that
 * much later than the last, so that a test passes the limit at the same point on every machine. */
static Millis limit_clock(void) {
    static Millis tick = -1, ticked;
    if (tick < 0 && !duration_parse(str_or(getenv("CUSTODY_LIMIT_TICK"), "0"), &tick))
        tick = 0;
    return tick ? ticked += tick : clock_monotonic();
}

static void check_deadline(void) {
    if (deadline && limit_clock() > deadline) {
        attempt_stop_clock();
        abandon(ERROR_LIMIT, "judging takes more than %lld seconds (limits.seconds)",
                (long long)limits.seconds);
    }
}

void attempt_progress(const char *file) {
    if (file) {
        size_t len = strnlen(file, sizeof current.file - 1);
        memcpy(current.file, file, len);
        current.file[len] = '\0';
    }
    check_deadline();
    attempt_steps(STEPS_PER_PROGRESS);
}

static int64_t unaccounted_steps(void) {
    return steps_taken - FREE_STEPS_PER_BYTE * (int64_t)arena_bytes_in_use();
}

static bool steps_exceed(int64_t most) {
    return deadline && unaccounted_steps() > most;
}

bool attempt_steps_are_short(void) {
    return steps_exceed(limits.steps / 2);
}

void attempt_steps(size_t steps) {
    steps_taken += (int64_t)steps;
    if (steps_taken - steps_at_check < STEPS_PER_CHECK)
        return;
    steps_at_check = steps_taken;
    check_deadline();
    if (steps_exceed(steps_until_exit))
        _exit(1);
    if (steps_exceed(limits.steps))
        abandon(ERROR_LIMIT,
                "the work is out of proportion to the files, by more than %lld steps (limits.steps)",
                (long long)limits.steps);
}

int64_t attempt_count(Work kind, int64_t amount) {
    return counts[kind] += amount;
}

void attempt_match_steps(const char *pattern, size_t steps) {
    if (attempt_count(WORK_PATTERN_STEPS, (int64_t)steps) > limits.regex_steps)
        abandon(ERROR_LIMIT, "patterns such as '%.100s' take more than %lld steps (limits.regex_steps)",
                pattern, (long long)limits.regex_steps);
}

Spent attempt_spent_since(Spent earlier) {
    Spent spent = {.steps = unaccounted_steps() - earlier.steps};
    for (Work kind = 0; kind < WORK_KINDS; kind++)
        spent.counts[kind] = counts[kind] - earlier.counts[kind];
    return spent;
}

void attempt_spend(Spent more) {
    for (Work kind = 0; kind < WORK_KINDS; kind++)
        counts[kind] += more.counts[kind];
    steps_taken += more.steps;
    steps_at_check = steps_taken - STEPS_PER_CHECK;
    attempt_steps(0);
}

bool attempt_is_half_spent(void) {
    return attempt_steps_are_short() || (int64_t)arena_bytes_in_use() > limits.memory / 2 ||
           (deadline && limit_clock() > deadline - SECONDS(limits.seconds) / 2);
}

void attempt_exit_after(int64_t more_steps) {
    steps_until_exit = unaccounted_steps() + more_steps;
}

void attempt_start_clock(void) {
    deadline = (shared_start ? shared_start : limit_clock()) + SECONDS(limits.seconds);
    steps_taken = steps_at_check = 0;
    steps_until_exit = INT64_MAX;
    for (Work kind = 0; kind < WORK_KINDS; kind++)
        counts[kind] = 0;
}

void attempt_share_clock(void) {
    shared_start = limit_clock();
}

void attempt_extend_shared_clock(int64_t millis) {
    if (shared_start)
        shared_start += millis;
}

void attempt_stop_clock(void) {
    deadline = 0;
}
