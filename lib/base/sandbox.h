/* Running a program once, within limits, so that nothing of it is left afterwards. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

typedef struct {
    Strings command, environment;
    Bytes input;
    Millis timeout;
    int64_t output; /* bytes on standard output and error together */
    /* If set, the program gets so many bytes, no sockets, and no way out of its process group. A
     * container engine needs all three, and confines the function itself. */
    int64_t memory;
} SandboxJob;

typedef enum {
    SANDBOX_EXITED,
    SANDBOX_KILLED, /* by a signal that custody did not send */
    SANDBOX_TIMED_OUT,
    SANDBOX_TOO_MUCH_OUTPUT,
    SANDBOX_NOT_STARTED,
} SandboxEnd;

typedef struct {
    SandboxEnd end;
    int code; /* the exit status, the signal, or for SANDBOX_NOT_STARTED an errno value */
    Bytes output, errors;
} SandboxResult;

SandboxResult sandbox_run(Arena *arena, const SandboxJob *job);
