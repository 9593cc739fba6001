/* What the admin's webhook and the forge have been told, so that each is told once. A failure sticks to
 * the ledger: test with ledger_ok before acting. */
#pragma once

#include "base/clock.h"
#include "ledger/ledger.h"

typedef enum { CHANNEL_ALERT, CHANNEL_STATUS } AnnouncementChannel;

/* `topic` and `subject` together tell one announcement from all others of its channel. */
bool announcement_was_made(Ledger *ledger, AnnouncementChannel channel, const char *topic, int64_t subject);
void announcement_add(Ledger *ledger, AnnouncementChannel channel, const char *topic, int64_t subject);

typedef enum { PUSH_EVENT_REFUSED, PUSH_EVENT_ALLOWED, PUSH_EVENT_RELEASED, PUSH_EVENT_LATE } PushEventKind;

/* Something that happened to a push, and is worth an alert. */
typedef struct {
    const char *topic;
    int64_t subject; /* the row of the push, the release or the late verdict */
    Millis time;
    const char *ref, *commit, *who; /* the last two may be NULL */
    const char *detail;             /* the allowances that served, or what a late verdict found */
} PushEvent;

typedef VEC(PushEvent) PushEvents;

/* The events of a kind that no alert has told of, oldest first. Those from more than `backlog` before the
 * first alert of all are left out. */
PushEvents push_events_untold(Arena *arena, Ledger *ledger, PushEventKind kind, Millis backlog);

/* The digest of what the forge was last told about a topic, or NULL. */
const char *forge_post_last(Arena *arena, Ledger *ledger, const char *topic);
void forge_post_add(Ledger *ledger, const char *topic, const char *digest);
