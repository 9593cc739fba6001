/* Secrets: reading them from their files, and signing with them. */
#pragma once

#include "base/digest.h"
#include "base/hmac.h"
#include "remote/failure.h"

#define UNREADABLE_ADVICE "see that the file exists, and that the user that runs custody-mirrord may read it"

/* Each returns a file's secret, or NULL. `key` is the config key that names the file. */

/* A token, a password or a URL: one line. */
const char *secret_read(Arena *arena, const char *key, const char *path, Failure *failure);
/* A private key. OpenSSL passes over a byte order mark, and ssh does not. */
const char *secret_read_key(Arena *arena, const char *key, const char *path, bool for_openssl,
                            Failure *failure);
/* What signs a webhook, without one final line break. Any text is right if the other side has the same. */
const char *secret_read_shared(Arena *arena, const char *key, const char *path, Failure *failure);

/* Returns "sha256=HEX", as webhooks carry it. */
const char *body_signature(Arena *arena, const char *secret, Bytes body);

/* Reads the RFC 3339 time at which a credential ends. NULL or other text counts as now, so that
 * the credential is used once and not kept. */
Millis expiry_of(Arena *arena, const char *text);
