/* Opening a TCP connection without waiting for ever, and listening for one. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

/* Returns a non-blocking socket, or -1. Each of the host's addresses gets `timeout`. */
int tcp_connect(const char *host, int port, Millis timeout, Error *err);

/* Returns a non-blocking socket at PORT (on loopback) or ADDRESS:PORT, or -1. `forms` is the advice for an
 * address that is neither. */
int tcp_listen(Arena *arena, const char *address, const char *forms, Error *err);
/* Returns the socket's own "ADDRESS:PORT", or NULL. */
const char *tcp_local_address(Arena *arena, int fd);
