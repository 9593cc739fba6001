/* The config's `web` key: where `custody web` is reached, who may log in, and the addresses of its pages. */
#pragma once

#include "config/config.h"
#include "config/reader.h"

/* The addresses that share their first `bits` with `address`. IPv4 is mapped into IPv6. */
typedef struct {
    unsigned char address[16];
    int bits;
} Network;

struct WebConfig {
    const char *url;    /* with no final slash; NULL if the pages have no public address */
    const char *listen; /* NULL is the default address */
    /* At most one of these two is set. */
    const char *password_file;
    const char *header; /* in which `proxies` name the user */
    VEC(Network) proxies;
};

/* `section` may be NULL, for the defaults. */
const WebConfig *web_config_read(ConfigReader *reader, const Node *section);

static inline bool web_has_auth(const WebConfig *web) {
    return web->password_file || web->header;
}

/* Reads "10.0.0.0/8", "::1" and the like. */
bool network_parse(Arena *arena, const char *text, Network *network);
bool network_contains(const Network *network, const Network *host);

/* Each returns the public address of a page of the repository, or NULL without `web.url`. A commit's address
 * leads to its newest push, and so may be given out before that has a number. */
const char *web_push_url(Arena *arena, const Config *config, const char *git_dir, int64_t push);
const char *web_commit_url(Arena *arena, const Config *config, const char *git_dir, const char *commit);
