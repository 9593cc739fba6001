/* BypassedRefs: refs that moved around the hook, by `git update-ref` or a forge's API. The refs are the
 * truth, so each such tip is judged, once, before any mirror may have it. */
#pragma once

#include "ledger/pushes.h"
#include "workspace/workspace.h"

typedef struct {
    const char *ref;
    const char *id;      /* the ref's real value */
    const char *live_id; /* its last accepted one */
    Millis rejected_at;  /* 0 if it has no verdict yet */
    const char *reason;  /* if rejected */
} BypassedRef;

typedef VEC(BypassedRef) BypassedRefs;

/* The heads and tags that differ from the ledger. A push that is just landing may be among those
 * with no verdict. The workspace's ledger must be open. */
bool bypassed_find(Arena *arena, const Workspace *workspace, BypassedRefs *strays, Error *err);

/* If not, whoever wants only the rejected ones need not read the refs. */
bool bypassed_ever_rejected(Ledger *ledger);

/* Judges and records the stray; if it is rejected, says so in `stray`. */
bool bypassed_judge(Arena *arena, Workspace *workspace, BypassedRef *stray, Error *err);

/* One sentence on a stray, and one on the way out for a rejected one. */
const char *bypassed_problem(Arena *arena, const BypassedRef *stray);
#define BYPASSED_ADVICE                                                                                      \
    "push a fix or a revert, or grant an allowance with `custody allow` and run `custody retry`"

/* "error[RULE] MESSAGE" for the first error that stopped a push, with a count of the others. */
const char *rejection_summary(Arena *arena, Ledger *ledger, int64_t push);
