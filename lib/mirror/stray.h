/* Strays: refs that moved around the hook, by `git update-ref` or a forge's API. The refs are the
 * truth, so each such tip is judged, once, before any mirror may have it. */
#pragma once

#include "judge/workspace.h"
#include "ledger/pushes.h"

typedef struct {
    const char *ref;
    const char *id;      /* the ref's real value */
    const char *live_id; /* its last accepted one */
    Millis rejected_at;  /* 0 if it has no verdict yet */
    const char *reason;  /* if rejected */
} Stray;

typedef VEC(Stray) Strays;

/* The heads and tags that differ from the ledger. A push that is just landing may be among those
 * with no verdict. The workspace's ledger must be open. */
bool strays_find(Arena *arena, const Workspace *workspace, Strays *strays, Error *err);

/* If not, whoever wants only the rejected ones need not read the refs. */
bool strays_ever_rejected(Ledger *ledger);

/* Judges and records the stray; if it is rejected, says so in `stray`. */
bool stray_judge(Arena *arena, Workspace *workspace, Stray *stray, Error *err);

/* One sentence on a stray, and one on the way out for a rejected one. */
const char *stray_problem(Arena *arena, const Stray *stray);
#define STRAY_ADVICE                                                                                         \
    "push a fix or a revert, or grant an allowance with `custody allow` and run `custody retry`"

/* "error[RULE] MESSAGE" for the first error that stopped a push, with a count of the others. */
const char *rejection_summary(Arena *arena, Ledger *ledger, int64_t push);
