/* One connection, in a process of its own: one request, under limits of size and time, and its answer. */
#pragma once

#include "web/site.h"

/* Loads the HTTP library, once for all connections. */
bool connections_prepare(Error *err);
/* Ends the process. */
_Noreturn void connection_serve(const Site *site, int fd);
