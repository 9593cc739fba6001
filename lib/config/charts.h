/* The config's `charts` key: from where Helm charts may be fetched, and where they are kept. Also the
 * normal form of URLs, in which that list is compared. */
#pragma once

#include "config/config.h"
#include "config/reader.h"

typedef struct {
    const char *prefix; /* in normal form */
    const char *username, *password_file;
} ChartCredentials;

struct ChartsConfig {
    Strings allow;       /* prefixes in normal form */
    const char *store;   /* NULL for the default */
    const char *ca_file; /* or NULL */
    const char *proxy;   /* NULL takes the environment's; "" is none */
    Millis wait;
    VEC(ChartCredentials) credentials;
};

const ChartsConfig *charts_config_read(ConfigReader *reader, const Node *section);

/* Returns an http, https or oci URL with scheme and host in lower case, and without a default port, a
 * fragment, needless escapes or dot segments. Its path starts with a slash. Requests use this form too,
 * so what was compared is what is asked for.
 *
 * Returns NULL for any other URL, for one with a user name, and for one that a server might take to lie
 * elsewhere than it seems to. `fault` then completes "the URL ...", and never quotes it. */
const char *chart_url_normalise(Arena *arena, const char *text, const char **fault);
/* Returns the normal form of an entry of `allow`, which has no query and ends with a slash; or NULL. */
const char *chart_prefix_normalise(Arena *arena, const char *text, const char **fault);
/* Whether a URL is the prefix or lies below it, by whole path segments. Both are in normal form. */
bool chart_prefix_covers(const char *prefix, const char *url);
bool chart_prefixes_cover(const Strings *prefixes, const char *url);
