/* What OpenSSH's known_hosts files say about one host. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *type; /* "ssh-ed25519" */
    Bytes blob;
} HostKey;

typedef struct {
    VEC(HostKey) trusted, revoked;
    bool has_authority; /* a @cert-authority line covers it */
} KnownHost;

typedef enum { HOST_TRUSTED, HOST_UNKNOWN, HOST_CHANGED, HOST_REVOKED } HostTrust;

/* Skips lines that it cannot read, as ssh does. `port` may be 0, for the default. */
KnownHost known_host_find(Arena *arena, const char *text, const char *host, int port);
HostTrust known_host_judge(const KnownHost *known, Bytes key);

/* Returns "SHA256:...", as ssh-keygen -l shows it. */
const char *host_key_fingerprint(Arena *arena, Bytes key);
