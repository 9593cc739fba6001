/* Where a mirror stands, according to the ledger alone. The daemon decides from it what is due, and
 * `status`, `doctor` and the hook describe it. */
#pragma once

#include "config/daemon.h"
#include "config/mirrors.h"
#include "git/ref_kind.h"
#include "ledger/job_results.h"
#include "ledger/mirror_steps.h"
#include "ledger/pushes.h"
#include "workspace/workspace.h"

/* From best to worst. */
typedef enum {
    CONDITION_CURRENT,
    CONDITION_PENDING,
    CONDITION_HELD,
    CONDITION_REFUSED,
    CONDITION_DIVERGED,
    CONDITION_FAILING,
} Condition;

/* Indexed by Condition, and NULL-terminated. */
extern const char *const condition_names[];

typedef struct {
    Landing tip; /* the server's last accepted value */
    MirrorStep last;
    MirrorStep shown; /* what the mirror was last known to hold */
    Condition condition;
    Millis behind_since; /* when the oldest push that the mirror lacks landed; 0 if there is none */
} MirroredRef;

typedef VEC(MirroredRef) MirroredRefs;

typedef struct {
    const ReceiverConfig *config;
    Condition condition;
    JobFailure failure;
    MirrorSteps owed;   /* the calls that it has yet to get, in order */
    Millis notified_at; /* 0 if never */
} ReceiverState;

typedef struct {
    const MirrorConfig *config;
    Condition condition;
    JobFailure failure;
    Millis behind_since;
    MirroredRefs refs; /* by name */
    VEC(ReceiverState) receivers;
} MirrorState;

typedef VEC(MirrorState) MirrorStates;

/* The workspace's ledger must be open. */
bool mirror_state(Arena *arena, const Workspace *workspace, const MirrorConfig *mirror, MirrorState *state,
                  Error *err);
bool mirror_states(Arena *arena, const Workspace *workspace, MirrorStates *states, Error *err);

/* The worst condition among the mirror's job and its refs. */
Condition mirror_condition(const MirrorState *state);

/* Whether the mirror's filter takes `ref`. Only heads and tags ever pass. */
bool mirror_takes(const MirrorConfig *mirror, const char *ref);

/* Whether it is a tag for a cluster, and the mirror lacks its value. */
static inline bool is_waiting_deploy_tag(const MirroredRef *ref) {
    return ref_is_tag(ref->tip.ref) && landing_deploys(&ref->tip) && !str_eq(ref->shown.id, ref->tip.id);
}

/* Whether the daemon has yet to learn what the mirror holds under a branch's name. */
static inline bool branch_is_unseen(const MirroredRef *ref) {
    return ref->tip.id && !ref_is_tag(ref->tip.ref) && ref->last.kind == STEP_NONE;
}

/* An id as people read it; "nothing" for NULL. */
const char *short_id(Arena *arena, const char *id);

/* "5d41c0a9be of refs/heads/main", or "the deletion of refs/tags/v1". */
const char *landing_title(Arena *arena, const Landing *landing);

/* A step of that kind for the landing, not yet recorded. */
MirrorStep step_for(Arena *arena, const MirrorConfig *mirror, const Landing *landing, MirrorStepKind kind,
                    const char *remote_id);
