/* Telling whether two git URLs name one repository. */
#pragma once

#include "base/str.h"

/* Lower-case "host/path": without scheme, user, port, ".git" or a final slash. */
const char *url_identity(Arena *arena, const char *url);
