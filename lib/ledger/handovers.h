/* The record of hand-overs: how far each cluster has got with a commit, the daemon's pins, and the runs of
 * `custody handover`. A cluster has the name that it had when the row was written, which is the name that the
 * config gave a kubeconfig. */
#pragma once

#include "base/clock.h"
#include "ledger/ledger.h"
#include "model/identity.h"

typedef enum { ROLLOUT_PENDING, ROLLOUT_APPLIED, ROLLOUT_FAILED, ROLLOUT_UNREACHABLE } RolloutState;

/* Indexed by RolloutState, and NULL-terminated. */
extern const char *const rollout_state_names[];

/* How far a cluster has got with a commit. */
typedef struct {
    const char *cluster, *commit;
    RolloutState state;
    const char *message; /* if failed, the owner and Flux's error; if unreachable, why; else NULL */
    Millis time;         /* when this state was first seen */
} Rollout;

typedef VEC(Rollout) Rollouts;

/* Returns the last state of `commit` (NULL: of any commit) in each cluster that reads `ref` from the mirror
 * of that name. */
bool handover_rollouts(Arena *arena, Ledger *ledger, const char *mirror, const char *ref, const char *commit,
                       Rollouts *rollouts, Error *err);

void ledger_add_rollout(Ledger *ledger, const char *mirror, const char *ref, const Rollout *rollout);

/* A pin that may be on a live object. */
typedef struct {
    int64_t row;
    const char *mirror, *ref, *cluster;
    Identity id;
    const char *uid;
    const char *section; /* of the metadata: "annotations" or "labels" */
    bool keeps;          /* it has Helm's mark beside Flux's; known only while it is being placed */
    Millis since;
    const char *waits_for; /* a sentence; NULL until the daemon has looked */
} Pin;

typedef VEC(Pin) Pins;

/* Returns the pins that have not ended, oldest first. A NULL `mirror` stands for all. */
bool handover_open_pins(Arena *arena, Ledger *ledger, const char *mirror, Pins *pins, Error *err);

typedef enum { PIN_PINNING, PIN_PINNED, PIN_UNPINNING, PIN_UNPINNED, PIN_GONE } PinStep;

/* Sets pin->row. */
void pin_record(Ledger *ledger, Pin *pin);
/* `detail` may be NULL. */
void pin_record_step(Ledger *ledger, const Pin *pin, PinStep step, const char *commit, const char *detail);
/* Adds a row once for each reason and commit, as an owner that keeps failing alternates between two reasons.
 */
void pin_record_waiting(Ledger *ledger, const Pin *pin, const char *commit, const char *reason);
/* The owners that could prune the object, or change an owner that could. */
void pin_record_owners(Ledger *ledger, const Pin *pin, const Strings *owners);

Strings pin_owners(Arena *arena, Ledger *ledger, const Pin *pin);
/* Returns the commits that the pin was placed for. */
Strings pin_commits(Arena *arena, Ledger *ledger, const Pin *pin);
/* Returns when the pin began to wait with the mirror at `commit`; 0 if it has not. */
Millis pin_waiting_since(Ledger *ledger, const Pin *pin, const char *commit);

/* A run of `custody handover`. */
typedef struct {
    int64_t row;
    const char *cluster;
    Identity id;
    const char *uid;
    const char *from, *to;
    Strings suspended;        /* the owners of its "suspend" steps */
    bool resuming, restoring; /* it has a "resume" step, a "restore" step */
} RunbookRow;

typedef VEC(RunbookRow) RunbookRows;

/* Returns the runs that are neither done nor aborted. */
RunbookRows ledger_open_runbooks(Arena *arena, Ledger *ledger);
/* Returns its row. The steps are added one by one. */
int64_t ledger_add_runbook(Ledger *ledger, const RunbookRow *runbook, const char *user);
/* Adds nothing if the run has that step already. `owner` may be NULL. */
void ledger_add_runbook_step(Ledger *ledger, int64_t runbook, const char *step, const char *owner);
/* Whether an open run other than `runbook` has suspended `owner` and not yet resumed it. */
bool ledger_runbook_shares(Ledger *ledger, int64_t runbook, const char *cluster, const char *owner);
