/* Git URLs: whether two name one repository, and how to show one. */
#pragma once

#include "base/str.h"

/* Lower-case "host/path": without scheme, user, port, ".git" or a final slash. */
const char *url_identity(Arena *arena, const char *url);
/* A URL may carry a token, before its host or in its query. Of the query only `ref` stays. */
const char *url_without_credentials(Arena *arena, const char *url);
