/* Doing numbered tasks ahead of time on the other cores.
 *
 * Workers are forks of this process, so they share nothing with it and need no locks. They only save
 * time: a task that no worker finished has no result, and the caller does it itself. */
#pragma once

#include "base/buf.h"

typedef struct Workers Workers;

/* Runs in a worker, which must leave the parent's open databases and streams alone. */
typedef void (*WorkerTask)(void *context, size_t number, Buf *result);

/* Starts the workers, but none for a single task, on a single core, or in a worker. Freeing the arena ends
 * them. */
Workers *workers_start(Arena *arena, size_t tasks, WorkerTask task, void *context);
/* The same with one worker fewer, whose tasks get no result. It suits a caller with little else to do. */
Workers *workers_start_beside_caller(Arena *arena, size_t tasks, WorkerTask task, void *context);
/* Returns the result of the next task, from 0 on, once it is ready. It has no data if no worker did the
 * task. */
Bytes workers_next(Arena *arena, Workers *workers);
