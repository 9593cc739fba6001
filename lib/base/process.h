/* Child processes: starting, waiting for and ending them. How to talk to one is the caller's business. */
#pragma once

#include <sys/types.h>

#include "base/clock.h"

/* Forks a child that has no signal blocked and is killed when this process ends. Returns as fork does. */
pid_t process_fork(void);

typedef struct {
    const Strings *command; /* the program is looked up on PATH */
    const Strings *environment;
    int input, output, errors; /* become its standard streams */
    /* If set, the child comes from process_fork, inherits no other descriptor, and calls this just
     * before the program starts. False, with errno set, stops it. */
    bool (*prepare)(const void *context);
    const void *context;
} ProcessSpec;

/* Starts a program, with no shell. Returns its id, or -1 with errno set. */
pid_t process_spawn(Arena *arena, const ProcessSpec *spec);

/* Returns the path of a program that lies beside this one. */
const char *process_sibling(Arena *arena, const char *name);

/* Whether the child has ended. It is not reaped, so its id still names its group. */
bool process_has_ended(pid_t pid);
/* Reaps the child if it ends before the monotonic `deadline`, and returns whether it did. */
bool process_reap_by(pid_t pid, Millis deadline, int *status);
/* Kills the child unless it has ended, reaps it, and returns its wait status, or -1. */
int process_kill(pid_t pid);
/* Kills the group that the child leads, and reaps each member that is a child of this process. Returns
 * the leader's wait status, or -1. */
int process_kill_group(pid_t leader);
