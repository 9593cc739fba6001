/* Webhooks: an admin's, which is told of events, Flux's Receivers, and Argo CD's. */
#pragma once

#include "remote/failure.h"
#include "remote/remote.h"

typedef struct {
    const char *url;         /* http or https */
    const char *secret_file; /* if set, X-Signature carries "sha256=" and the body's HMAC */
    const char *ca_file;
} Webhook;

/* Posts `json`, and returns whether the status was 2xx. */
bool webhook_post(Arena *arena, const Webhook *webhook, Bytes json, Failure *failure);

/* Tells the receiver that the mirror's `ref` now holds `id`. Only status 200 is delivery. */
bool receiver_notify(Arena *arena, const ReceiverConfig *receiver, const char *ref, const char *id,
                     Failure *failure);
