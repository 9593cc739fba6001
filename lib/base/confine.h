/* Giving up rights for good, as far as the kernel allows. Neither means needs a privilege, and children
 * inherit both. */
#pragma once

#include "base/str.h"

/* Has the kernel refuse these system calls with EPERM, and with them each way to a new socket. Returns
 * false, with errno set, if it has no seccomp filters. */
bool confine_calls(const int *calls, size_t count);
/* No sockets, no other programs, and no reaching into other processes. */
bool confine_to_itself(void);

/* From now on files can be written, made and removed only below these directories, of which missing ones
 * are skipped. Open descriptors stay as they are. Returns false if the kernel has no Landlock. */
bool confine_writes(const Strings *dirs);

/* Whether the kernel offers each. */
bool confine_has_seccomp(void);
bool confine_has_landlock(void);
/* False with CUSTODY_CONFINEMENT=off, which is for debuggers and profilers. */
bool confine_is_wanted(void);
