/* Files in the state directory that pushers, admins and the daemon all use: to lock, to wake, and to mark. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

/* Exists from `install` to `uninstall`. A shared hooks directory runs custody only where it does. */
#define INSTALLED_MARK "installed"
/* Its time is that of the hook's last run, or of an install that put a missing hook in place. */
#define HOOK_RAN_FILE "hook-ran"
/* Exists from when a vanished ledger is made anew to the next `install`. */
#define LEDGER_LOST_FILE "ledger-lost"

/* A descriptor for writing, which the arena closes, or -1. They may be different users, so the file
 * is made as open as its directory, and root leaves it to the directory's owner. */
int state_file_open(Arena *arena, const char *state_dir, const char *name, Error *err);
/* Makes the file if need be, and sets its time. A failure is ignored. */
void state_file_touch(const char *state_dir, const char *name);
/* Returns when the file was last written, or 0 if there is none. */
Millis state_file_time(Arena *arena, const char *dir, const char *name);

bool state_is_installed(const char *state_dir);

/* Set the time of HOOK_RAN_FILE. The refs move after pre-receive, so post-receive sets it again, but only
 * for a push that pre-receive accepted: by itself it guards nothing. The file's size tells it of one. */
void state_note_pre_receive(const char *state_dir, bool accepted);
void state_note_post_receive(const char *state_dir);
