/* Judging: render both sides, plan, check, and apply policy. Nothing here writes.
 *
 * A verdict lives in the given arena and points into the workspace's fleets. NULL means that
 * custody could not run; a passed limit is a verdict. */
#pragma once

#include "workspace/role.h"

/* The hook's verdict. The workspace's ledger, if open, supplies the live tip, the commits that
 * are not yet settled, and grants. */
const Verdict *judge_update(Arena *arena, Workspace *workspace, const RefUpdate *update, Error *err);

/* The same for all refs of one push, which may bear on each other: a verdict for each, in order. */
const Verdict *judge_push(Arena *arena, Workspace *workspace, const RefUpdates *updates, Error *err);

/* The verdict on going from one commit to another, with `before` as live. A NULL `before` is the
 * empty repository, and a NULL `after` the work tree or plain directory. */
const Verdict *judge_range(Arena *arena, Workspace *workspace, const char *before, const char *after,
                           Error *err);

/* The plan alone, for `ref` going from one id to another; either may be NULL for an absent ref.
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
