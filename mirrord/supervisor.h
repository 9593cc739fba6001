/* The daemon's main process. It waits on signals, wake-ups and the clock, and leaves all work on
 * repositories to children (schedule.h), so it holds none of them open. */
#pragma once

#include "base/error.h"

enum { EXIT_UP_TO_DATE = 0, EXIT_BEHIND = 1, EXIT_CANNOT_RUN = 2 };

typedef struct {
    Strings repositories; /* none means those that the server's config lists */
    bool once;
    const char *listen; /* NULL takes the config's */
    int log_format;     /* a LogFormat, or -1 for the config's */
} DaemonOptions;

/* Returns the exit status. With EXIT_CANNOT_RUN, `err` says why unless the log did. */
int supervise(Arena *arena, const DaemonOptions *options, Error *err);
