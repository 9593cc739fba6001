/* Opening a TCP connection without waiting for ever. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

/* Returns a non-blocking socket, or -1. Each of the host's addresses gets `timeout`. */
int tcp_connect(const char *host, int port, Millis timeout, Error *err);
