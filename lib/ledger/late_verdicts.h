/* Second verdicts. A push is late if it landed on a deploy ref while an allowed chart of a release that it
 * changes was missing. A failure sticks to the ledger: test with ledger_ok before acting. */
#pragma once

#include "ledger/pushes.h"

/* A late push, with the last verdict on it. */
typedef struct {
    int64_t push; /* 0 for one that is not late */
    const char *ref, *base, *id, *pusher;
    Millis judged_at;    /* 0 until it has been judged again */
    const char *missing; /* why a chart is still missing; or NULL */
    const char *error;   /* the first error that nothing allows, with a count of the others; or NULL */
    int64_t fixed_by;    /* the later push with which that error is gone; or 0 */
    const char *stamp;   /* see late_stamp */
    bool is_waiting;     /* mirrors are in use, none has it, and nobody has released it */
} LatePush;

typedef VEC(LatePush) LatePushes;

LatePush late_push_find(Arena *arena, Ledger *ledger, int64_t push);
/* Those that wait, or are at most a week old; oldest first. */
LatePushes late_pushes(Arena *arena, Ledger *ledger);

/* Whether its error keeps it from the mirrors. */
static inline bool late_push_is_held(const LatePush *late) {
    return late->is_waiting && late->error && !late->fixed_by;
}

/* Returns a text that changes with each landing, grant and `custody retry`: with all that is in the ledger
 * and may end an error. */
const char *late_stamp(Arena *arena, Ledger *ledger);
/* The row of the last verdict; 0 if there is none. */
int64_t late_verdict_last(Ledger *ledger);

/* Records `late` as the newest verdict. `verdict` may be NULL; its charts are added to the push's, and the
 * grants that it used are spent. */
void late_verdict_add(Ledger *ledger, const LatePush *late, const Verdict *verdict);
