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
/* The same, as if `pusher` pushed it. With NULL, the checks that ask who pushes are not decided. */
const Verdict *judge_range_as(Arena *arena, Workspace *workspace, const char *pusher, const char *before,
                              const char *after, Error *err);
/* The verdict on what `head` has changed since it left `base`, with the allowances that its merge would
 * have. The workspace's ledger must be open. */
const Verdict *judge_pull_request(Arena *arena, Workspace *workspace, const char *base, const char *head,
                                  Error *err);
