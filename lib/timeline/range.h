/* Plans between any two commits, outside a push. Each runs under the limits, and returns NULL with `err`
 * set if it passes one or cannot run. A plan lives in the given arena and points into the workspace's fleets.
 */
#pragma once

#include "workspace/role.h"

/* The plan for `ref` going from one id to another; either may be NULL for an absent ref.
 * With a NULL `ref` the commits stand for whatever each root follows. */
const Plan *judge_plan(Arena *arena, Workspace *workspace, const char *ref, const char *before,
                       const char *after, Error *err);

/* What one step through history leaves for the next. It lasts as long as the workspace's fleets. */
typedef struct {
    const char *commit;
    const char *ref;    /* which the commit stood for; NULL for whatever each root follows */
    const Fleet *fleet; /* NULL unless the commit alone would make the same one */
} LastRender;

/* The same for a walk through history. Starts from `last` where it can, and leaves the next there. */
const Plan *judge_plan_onward(Arena *arena, Workspace *workspace, const char *ref, const char *before,
                              const char *after, LastRender *last, Error *err);

/* The plan for several refs that move at once. `update` is a push to one of them, and tells where the roots
 * are. `from` and `to` both name that ref. Any ref that they leave out stands where the repository has it,
 * and those of other repositories are named by ref_of_other. */
const Plan *plan_between_refs(Arena *arena, Workspace *workspace, const RefUpdate *update, const Refs *from,
                              const Refs *to, Error *err);
