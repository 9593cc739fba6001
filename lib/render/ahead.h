/* Rendering a walk's next owners on the other cores. A worker's inventory is taken like one from the cache:
 * only for the same job, and only if its read set holds. So workers can save time, and cannot change a
 * result. */
#pragma once

#include "base/workers.h"
#include "render/walk.h"

/* Owners that a walk is about to visit in order. */
typedef struct {
    ClusterWalk *walk;
    Owner *const *owners;
    size_t count;
    bool skips_unready;

    size_t position, runs_before;
    Arena *arena; /* of the workers, once they have started */
    Workers *workers;
} RenderAhead;

/* Is called before each owner's turn. It starts the workers once the first owners have shown that few are in
 * the cache, and ends them at the last. */
void render_ahead_step(RenderAhead *ahead);

/* For the renderer: the result of a job that is neither in memory nor in the cache. */
const Inventory *render_ahead_run(Renderer *renderer, const InventoryJob *job, const Snapshot *files,
                                  const Inventory *earlier);
