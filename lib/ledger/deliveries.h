/* The way of one push to one mirror, in full. A failure sticks to the ledger. */
#pragma once

#include "base/clock.h"
#include "ledger/ledger.h"

typedef struct {
    Millis time;
    const char *event;  /* held, diverged, refused, released or settled */
    const char *detail; /* the reason, or who released it; may be NULL */
} DeliveryEvent;

typedef struct {
    VEC(DeliveryEvent) events; /* before it got there, oldest first */
    /* The step by which the mirror got this push or a later one. All is zero if it has not. */
    int64_t step, with_push;
    const char *with_commit;
    Millis mirrored_at;
} PushDelivery;

PushDelivery ledger_delivery(Arena *arena, Ledger *ledger, const char *mirror, const char *ref, int64_t push);
