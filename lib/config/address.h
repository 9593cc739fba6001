/* The parts of a mirror's or a receiver's URL. */
#pragma once

#include "base/str.h"

typedef enum { SCHEME_FILE, SCHEME_SSH, SCHEME_HTTP, SCHEME_HTTPS, SCHEME_CODECOMMIT } Scheme;

typedef struct {
    Scheme scheme;
    const char *user;   /* or NULL; for CodeCommit, the profile */
    const char *host;   /* lower case, without brackets; NULL for files and CodeCommit */
    int port;           /* 0 if not given */
    const char *path;   /* for CodeCommit, the repository's name */
    const char *region; /* of CodeCommit, if the URL names one */
} Address;

/* Takes git's forms: a URL, user@host:path, a plain path, and codecommit::REGION://PROFILE@NAME.
 * Returns NULL, or what is wrong in words that never quote the URL, which may hold a secret. */
const char *address_parse(Arena *arena, const char *url, Address *address);

/* Returns "host" or "host:port". */
const char *address_authority(Arena *arena, const Address *address);

bool address_is_loopback(const Address *address);

static inline bool address_is_web(const Address *address) {
    return address->scheme == SCHEME_HTTP || address->scheme == SCHEME_HTTPS;
}
