#include "base/attempt.h"

#include <setjmp.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/limits.h"

/* Fixed buffers: the arena that held a text may be gone, or full, by the time it is reported. */
static _Thread_local struct {
    jmp_buf *innermost;
    char file[512];
    ErrorKind kind;
    char message[512];
} current;

static _Atomic Millis deadline, shared_start;
static _Atomic int64_t counts[WORK_KINDS];

bool attempt(void (*work)(void *context), void *context, Error *err) {
    jmp_buf *outer = current.innermost;
    jmp_buf way_out;
    current.file[0] = '\0';
    if (setjmp(way_out)) {
        current.innermost = outer;
        bool about_file = current.kind != ERROR_SYSTEM && current.file[0];
        return fail_as(err, current.kind, ((Location){about_file ? current.file : NULL, 0}), "%s",
                       current.message);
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

void attempt_progress(const char *file) {
    if (file) {
        size_t len = strnlen(file, sizeof current.file - 1);
        memcpy(current.file, file, len);
        current.file[len] = '\0';
    }
    if (deadline && clock_monotonic() > deadline) {
        attempt_stop_clock();
        abandon(ERROR_LIMIT, "judging takes more than %lld seconds (limits.seconds)",
                (long long)limits.seconds);
    }
}

int64_t attempt_count(Work kind, int64_t amount) {
    return atomic_fetch_add(&counts[kind], amount) + amount;
}

void attempt_match_steps(const char *pattern, size_t steps) {
    if (attempt_count(WORK_PATTERN_STEPS, (int64_t)steps) > limits.regex_steps)
        abandon(ERROR_LIMIT, "patterns such as '%.100s' take more than %lld steps (limits.regex_steps)",
                pattern, (long long)limits.regex_steps);
}

void attempt_start_clock(void) {
    deadline = (shared_start ? shared_start : clock_monotonic()) + SECONDS(limits.seconds);
    for (Work kind = 0; kind < WORK_KINDS; kind++)
        counts[kind] = 0;
}

void attempt_share_clock(void) {
    shared_start = clock_monotonic();
}

void attempt_stop_clock(void) {
    deadline = 0;
}
