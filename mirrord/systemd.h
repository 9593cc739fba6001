/* systemd's notification protocol (sd_notify), which is one datagram. Without systemd, nothing. */
#pragma once

#include "base/clock.h"

typedef struct {
    const char *socket; /* NULL if nobody listens */
    Millis watchdog;    /* how often to show a sign of life; 0 if never */
} Systemd;

/* Takes the settings out of the environment, so that no job's program inherits them. */
Systemd systemd_from_environment(Arena *arena);

void systemd_notify(const Systemd *systemd, const char *state);
