/* Who may see the pages. */
#pragma once

#include "web/request.h"
#include "web/site.h"

/* Returns HTTP_OK and sets `*user`, to NULL where there are no logins; else another status, with `err` set.
 */
WebStatus access_check(Arena *arena, const Site *site, const WebRequest *request, const char **user,
                       Error *err);

/* Whether the file can be read, and has a user and a usable hash on each line. */
bool passwords_check(Arena *arena, const char *path, Error *err);
/* Whether "HOST" or "HOST:PORT" can only mean this machine. */
bool host_is_loopback(Arena *arena, const char *authority);
