/* Files in the state directory that pushers, admins and the daemon all use, to lock or to wake. */
#pragma once

#include "base/error.h"

/* A descriptor for writing, which the arena closes, or -1. They may be different users, so the file
 * is made as open as its directory, and root leaves it to the directory's owner. */
int state_file_open(Arena *arena, const char *state_dir, const char *name, Error *err);
