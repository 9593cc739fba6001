/* The HTTP endpoint for /metrics and /healthz. It has no thread, as the daemon forks. */
#pragma once

#include "mirrord/schedule.h"

#define DEFAULT_LISTEN "127.0.0.1:9617"

typedef struct {
    struct MHD_Daemon *server;
    int events;          /* readable when endpoint_serve has work */
    const char *address; /* as bound, so with the port that 0 became */
} Endpoint;

/* `address` is HOST:PORT with a numeric host, or a port on loopback. The arena closes it. */
Endpoint *endpoint_open(Arena *arena, const char *address, const Schedule *schedule, Error *err);

/* Answers what has arrived, without blocking. Returns the monotonic time by which to call again. */
Millis endpoint_serve(Endpoint *endpoint);
