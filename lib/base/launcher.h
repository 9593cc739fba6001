/* The launcher: a process that starts programs for one that is confined, and so cannot.
 *
 * It is forked before anything pushed is parsed, and parses nothing pushed itself. It does not trust
 * its caller: a request holds no command, only a name that the handler looks up in the server's config. */
#pragma once

#include "base/sandbox.h"

typedef struct {
    enum { LAUNCH_FETCHER, LAUNCH_FUNCTION } what;
    const char *git_dir; /* of the repository whose config applies */
    const char *image;   /* of a function */
    Millis wait;         /* for the fetcher */
    Bytes input;
} LaunchRequest;

/* Runs in the launcher, where no text of the request is NULL. */
typedef SandboxResult (*LaunchHandler)(Arena *arena, void *context, const LaunchRequest *request);

/* A process has at most one. It ends when the arena is freed, or with this process. */
bool launcher_start(Arena *arena, LaunchHandler handler, void *context, Error *err);
bool launcher_is_running(void);
/* Waits for the result. Forks of this process may ask too, and are served in turn. */
SandboxResult launcher_run(Arena *arena, const LaunchRequest *request);
