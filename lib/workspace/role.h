/* What a ref is to the clusters: deployed, a branch that may be merged, or nothing. */
#pragma once

#include "git/ref_kind.h"
#include "model/verdict.h"
#include "workspace/ref_context.h"

/* For judging a push again after it has landed, against its old id and not the ref's tip. */
typedef struct {
    Refs refs;             /* the other refs that have moved since, as they were */
    Allowances allowances; /* that came with it, other than its trailers */
    Millis wait;           /* for charts */
} PastPush;

typedef struct {
    const char *ref;
    const char *old_id, *new_id; /* NULL where the ref is absent */
    const char *pusher;
    Strings allow;        /* the values of custody.allow push options */
    const char *reason;   /* of custody.reason, or NULL */
    const PastPush *past; /* NULL for a push that has yet to land */
} RefUpdate;

typedef VEC(RefUpdate) RefUpdates;

/* What the refs of one push share. */
typedef struct {
    Arena *arena;
    Workspace *workspace;
    const RefUpdates *updates;
    Strings main_branches;
    bool looks_before_rendering; /* for a caller that needs no side branch's fleet: see sources/selects.h */
    bool surveyed;
    bool overspent;    /* some ref has passed a limit */
    Map root_branches; /* of Ref, by each ref that a main branch's sources select before or after the push */
} Roles;

Roles roles_of(Arena *arena, Workspace *workspace, const RefUpdates *updates);

/* Sets the context's ref and root branch. `*enforcement` starts as REF_ENFORCED and is lowered as soon
 * as that is known, so it is right even if a limit cuts the work short. */
void role_find(Roles *roles, const RefUpdate *update, RefContext *ref_context, Enforcement *enforcement);

/* The first main branch other than `except` that exists, or will; no name if there is none. */
Ref role_trunk(const Roles *roles, const char *except);
