/* The record of each ref's way to each mirror, and of the calls to its receivers.
 *
 * A failure sticks to the ledger: test with ledger_ok before acting. */
#pragma once

#include "base/clock.h"
#include "base/map.h"
#include "ledger/ledger.h"

/* schema/ledger/1/20-mirror.sql says what each means. */
typedef enum {
    STEP_NONE,
    STEP_FOUND,
    STEP_SENDING,
    STEP_MIRRORED,
    STEP_HELD,
    STEP_DIVERGED,
    STEP_REFUSED,
} MirrorStepKind;

/* Indexed by MirrorStepKind, and NULL-terminated. */
extern const char *const step_names[];

typedef struct {
    int64_t row;
    Millis time; /* as the clock stood then */
    const char *mirror, *ref;
    const char *place; /* the host and path that the mirror's name stood for */
    MirrorStepKind kind;
    const char *id;        /* what the mirror holds or is sent; if stopped, the tip that waits */
    const char *remote_id; /* what the mirror held at the time */
    int64_t push;          /* that brought `id` to the server; 0 if none is known to have */
    Millis landed_at;      /* of that push */
    bool deploys;
    bool only_edits; /* true of every push that it takes to the mirror */
    const char *reason, *advice;
    Millis until; /* when to look again, on the present clock; 0 if time alone changes nothing */
} MirrorStep;

typedef VEC(MirrorStep) MirrorSteps;

/* Sets the step's time and row. */
void step_add(Ledger *ledger, MirrorStep *step);

/* The last step of each ref, by its name. */
Map steps_last(Arena *arena, Ledger *ledger, const char *mirror);
/* The steps of a ref after the row `after`, oldest first. */
MirrorSteps steps_after(Arena *arena, Ledger *ledger, const char *mirror, const char *ref, int64_t after);

/* What the mirror was last known to hold: STEP_FOUND, STEP_MIRRORED, or STEP_NONE if nothing. */
MirrorStep step_last_shown(Arena *arena, Ledger *ledger, const char *mirror, const char *ref);
/* The first STEP_MIRRORED that brought the push or a later one; STEP_NONE if there is none. */
MirrorStep step_bringing(Arena *arena, Ledger *ledger, const char *mirror, const char *ref, int64_t push);

/* Whether the mirror was ever known to hold a ref. */
bool steps_show_any(Ledger *ledger, const char *mirror);
/* The time of the mirror's first step or failure; 0 if it has had none. */
Millis mirror_first_tried_at(Ledger *ledger, const char *mirror);
/* The newest push of a tag for a cluster that the mirror has got; 0 if there is none. */
int64_t steps_last_tag_push(Ledger *ledger, const char *mirror);

/* A step by which a ref took a new value on the mirror. */
typedef struct {
    MirrorStep step;
    const char *replaced;    /* the value that the mirror was known to hold before; NULL for none */
    const char *diverged_to; /* what it held in between, if the ref had diverged; or NULL */
    Millis steady_at;        /* the step's time on the present clock (clock_rewind) */
} MirrorUpdate;

typedef VEC(MirrorUpdate) MirrorUpdates;

/* Those after `since`, on all refs, newest first. */
MirrorUpdates steps_updating_since(Arena *arena, Ledger *ledger, const char *mirror, Millis since);

/* A receiver's answer of 200 to a call about a step. It covers all earlier steps of the mirror. */
typedef struct {
    int64_t step; /* 0 if there was no such call */
    Millis time;
} Notification;

void notification_add(Ledger *ledger, const char *mirror, const char *receiver, int64_t step);
Notification notification_last(Ledger *ledger, const char *mirror, const char *receiver);
/* The time of the first one that covers the step; 0 if none does. */
Millis notification_time(Ledger *ledger, const char *mirror, const char *receiver, int64_t step);
