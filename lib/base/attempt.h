/* Giving up on a piece of work from deep inside it.
 *
 * Running out of memory or time, or meeting a damaged object store, can happen anywhere and has
 * one remedy: stop and say so. Arenas make that safe, as nothing has to be freed on the way. */
#pragma once

#include "base/error.h"

/* Runs `work`. Returns false, with `err` filled, if it was abandoned; whatever it was building is then
 * unusable. Attempts nest. */
bool attempt(void (*work)(void *context), void *context, Error *err);

/* Leaves the innermost attempt. Outside any, prints the message and exits with status 2. */
_Noreturn void abandon(ErrorKind kind, const char *format, ...) PRINTF_LIKE(2, 3);

/* Names the file that is being worked on ("" for none, NULL for the same), for abandon() to report, and
 * abandons the work if time or steps have run out. Cheap: call it once per file, object or patch. */
void attempt_progress(const char *file);

/* Counts work that a push can multiply, such as trying each patch on each object. A step is about a
 * comparison of two names. While the clock runs, limits.steps bounds those that the memory in use
 * does not account for, so a large fleet may take more than a small one. */
void attempt_steps(size_t steps);
/* Whether half of limits.steps is spent. Work that may be left undone stops there, and refuses nothing. */
bool attempt_steps_are_short(void);
/* The same for half of any of limits.steps, limits.memory and limits.seconds. */
bool attempt_is_half_spent(void);

/* Kinds of work that are not linear in their input. Each is counted over a whole judgement, since many
 * small pieces would each stay below the limit. */
typedef enum { WORK_PATTERN_STEPS, WORK_ALIAS_NODES, WORK_KINDS } Work;

/* Adds to a count, and returns the total since the clock started. */
int64_t attempt_count(Work kind, int64_t amount);
/* Counts steps of matching `pattern`, and abandons the work if they pass limits.regex_steps. */
void attempt_match_steps(const char *pattern, size_t steps);

/* What some work has counted towards the limits, so that it counts alike if another process did it. */
typedef struct {
    int64_t steps; /* less those that the memory in use accounts for */
    int64_t counts[WORK_KINDS];
} Spent;

/* Returns what has been spent since `earlier`, which an earlier call returned or which is zero. */
Spent attempt_spent_since(Spent earlier);
void attempt_spend(Spent more);
/* For a worker: ends the process after that many further steps, unless the clock is started anew. An error
 * could be caught, and so become part of a result. */
void attempt_exit_after(int64_t more_steps);

/* Starts the clock of limits.seconds and the counts, or stops the clock. */
void attempt_start_clock(void);
void attempt_stop_clock(void);
/* From now on each start of the clock counts from this moment: the refs of a push share its time. */
void attempt_share_clock(void);
/* Leaves a span of waiting out of that shared time. */
void attempt_extend_shared_clock(int64_t millis);
