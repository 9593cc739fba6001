/* Telling an admin's webhook of an event. */
#pragma once

#include "remote/failure.h"
#include "remote/remote.h"

typedef struct {
    const char *url;         /* reader_web_url (config/mirrors.h) reads one */
    const char *secret_file; /* if set, X-Signature carries "sha256=" and the body's HMAC */
    const char *ca_file;
} Webhook;

/* Any 2xx status is delivery. */
bool webhook_post(Arena *arena, const Webhook *webhook, Bytes json, Failure *failure);

/* Tells the receiver that the mirror's `ref` now holds `id`. Only status 200 is delivery. */
bool receiver_notify(Arena *arena, const ReceiverConfig *receiver, const char *ref, const char *id,
                     Failure *failure);
