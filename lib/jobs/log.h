/* The daemon's log on standard error: one line for each event, as key=value pairs or as JSON. A
 * line is one write, so those of several jobs do not mingle. */
#pragma once

#include "config/daemon.h"

typedef enum { LEVEL_INFO, LEVEL_WARNING, LEVEL_ERROR } Level;

/* What every line carries. The names may be NULL or "". */
typedef struct {
    LogFormat format;
    const char *repository, *mirror, *receiver;
} Log;

/* Takes pairs of a key and a string, then NULL. A pair whose string is NULL or "" is left out. */
void log_event(const Log *log, Level level, const char *message, ...) __attribute__((sentinel));
