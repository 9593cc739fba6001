/* The ledger's record of each ref's way to each mirror (schema/ledger/1/20-mirror.sql).
 *
 * As with all SQL here, a failure sticks to the ledger: test with sql_ok before acting. */
#pragma once

#include "base/clock.h"
#include "base/map.h"
#include "ledger/sql.h"

typedef enum {
    STEP_NONE,
    STEP_FOUND,
    STEP_SENDING,
    STEP_MIRRORED,
    STEP_HELD,
    STEP_DIVERGED,
    STEP_REFUSED,
} StepKind;

/* Indexed by StepKind, and NULL-terminated. */
extern const char *const step_names[];

typedef struct {
    int64_t row;
    Millis time;
    const char *mirror, *ref;
    const char *place; /* the host and path that the mirror's name stood for */
    StepKind kind;
    const char *id;        /* what the mirror holds or is sent; if stopped, the tip that waits */
    const char *remote_id; /* what the mirror held at the time */
    Millis landed_at;
    bool deploys;
    const char *reason, *advice;
    Millis until; /* when to look again; 0 if time alone changes nothing */
} Step;

typedef VEC(Step) Steps;

/* Sets the step's time and row. */
void step_add(Ledger *ledger, Step *step);

/* The last step of each ref, by its name. */
Map steps_last(Arena *arena, Ledger *ledger, const char *mirror);

/* Each gives STEP_NONE if there is no such step. */
/* What the mirror was last known to hold: STEP_FOUND or STEP_MIRRORED. */
Step step_last_shown(Arena *arena, Ledger *ledger, const char *mirror, const char *ref);
/* The first STEP_MIRRORED that brought what landed at `landed_at`, or something later. */
Step step_bringing(Arena *arena, Ledger *ledger, const char *mirror, const char *ref, Millis landed_at);

/* What the mirror showed after `since`, oldest first, preceded by the last thing before. */
Steps steps_shown(Arena *arena, Ledger *ledger, const char *mirror, const char *ref, Millis since);
/* The same for `tag` and all the tags that were pushed for clusters, as one, less the deleted ones. */
Steps steps_showing_tags(Arena *arena, Ledger *ledger, const char *mirror, const char *tag, Millis since);
/* The deletions of tags that were pushed for clusters, as the mirror got them after `since`. */
Steps steps_deleting_tags(Arena *arena, Ledger *ledger, const char *mirror, Millis since);
/* The steps after the row `after`, oldest first. */
Steps steps_after(Arena *arena, Ledger *ledger, const char *mirror, const char *ref, int64_t after);

/* An id as people read it; "nothing" for NULL. */
const char *short_id(Arena *arena, const char *id);
