/* Signature Version 4, in the two forms that custody needs. libcurl's own knows only the second. */
#pragma once

#include "base/clock.h"

typedef struct {
    const char *key_id, *secret;
    const char *session_token; /* or NULL */
    const char *source;        /* for people: "profile ci" */
    const char *file;          /* that holds the secret, if one does */
    Millis usable_until;       /* then they must be found again */
} AwsCredentials;

/* Returns the password for a request that is made at `now`. `host` has no port. */
const char *codecommit_password(Arena *arena, const char *secret, const char *region, const char *host,
                                const char *path, Millis now);

/* Returns the headers that authorize a POST of `body` to STS at `url`. */
Strings sts_headers(Arena *arena, const AwsCredentials *credentials, const char *region, const char *url,
                    const char *body, Millis now);
