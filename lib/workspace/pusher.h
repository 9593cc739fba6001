/* Who is pushing, for the ledger and for policy. */
#pragma once

#include "base/str.h"

#define PUSHER_VARIABLE "CUSTODY_PUSHER"

/* The name that the forge, the web server or authorized_keys gave; else the Unix user. */
const char *pusher_name(Arena *arena);
/* The Unix user, or the one behind sudo. */
const char *local_user_name(Arena *arena);
