/* Giving up on a piece of work from deep inside it.
 *
 * Running out of memory or time, or meeting a damaged object store, can happen anywhere and has
 * one remedy: stop and say so. Arenas make that safe, as nothing has to be freed on the way. */
#pragma once

#include "base/error.h"

/* Runs `work`. False, with `err` filled, if it was abandoned; whatever it was building is then
 * unusable. Attempts nest, and each thread has its own. */
bool attempt(void (*work)(void *context), void *context, Error *err);

/* Leaves the innermost attempt. Outside any, prints the message and exits with status 2. */
_Noreturn void abandon(ErrorKind kind, const char *format, ...) PRINTF_LIKE(2, 3);

/* Names the file that the thread is busy with, for abandon() to report, and abandons the work
 * if the deadline has passed. Cheap: call it once per file, object or patch. */
void attempt_progress(const char *file);

/* Starts the clock of limits.seconds, or stops it. */
void attempt_start_clock(void);
void attempt_stop_clock(void);
