/* Refs whose value has no accepted verdict: they moved without the hook, by `git update-ref` or a forge's
 * API, or the ledger was restored from a backup. The refs are the truth, so each such tip is judged, once,
 * before any mirror may have it and before a push builds on it. The workspace's ledger must be open. */
#pragma once

#include "ledger/pushes.h"
#include "workspace/workspace.h"

typedef struct {
    const char *ref;
    const char *id;          /* the ref's real value */
    const char *live_id;     /* its last accepted one */
    Enforcement enforcement; /* under which that was accepted */
    int64_t rejection;       /* the push that records its refusal; 0 if it has no verdict yet */
    const char *reason;      /* if rejected */
    int64_t last_push;       /* that gave its live value, or refused its real one */
} BypassedRef;

typedef VEC(BypassedRef) BypassedRefs;

/* The heads and tags that differ from the ledger. A push that is just landing may be among those
 * with no verdict. */
bool bypassed_find(Arena *arena, const Workspace *workspace, BypassedRefs *refs, Error *err);

/* Judges and records the ref's value. If it is rejected, says so in `ref`. A branch that fails as one step,
 * while each of its commits passes, is recorded commit by commit: they may have been pushed so. */
bool bypassed_judge(Arena *arena, Workspace *workspace, BypassedRef *ref, Error *err);

/* For the hook: judges the value `id` of a deploy ref, if that has no verdict. If it is accepted, the
 * push is then judged against it. */
bool bypassed_catch_up(Arena *arena, Workspace *workspace, const char *ref, const char *id, Error *err);

/* If the mirror holds `remote_id`, a commit that the ref has and its last accepted value lacks, then the
 * clusters that read the mirror have it, whatever its verdict. This records it as landed, with its findings,
 * and sets `*taken`. It does not if some cluster reads another mirror, which would then be sent it. */
bool bypassed_take_mirrored(Arena *arena, Workspace *workspace, const MirrorConfig *mirror,
                            const BypassedRef *ref, const char *remote_id, bool *taken, Error *err);

/* One sentence on such a ref, and one on the way out for a rejected one. */
const char *bypassed_problem(Arena *arena, const BypassedRef *ref);
#define BYPASSED_ADVICE                                                                                      \
    "push a fix or a revert, or grant an allowance with `custody allow` and run `custody retry`"
