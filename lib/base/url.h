/* URLs as git and HTTP read them: their parts, whether two name one repository, and how to show one.
 * The hook does not link libcurl, so libcurl's parser cannot serve. */
#pragma once

#include "base/str.h"

/* The pieces of "scheme://user@host:port/path", "user@host:path" or "host/path", not validated. */
typedef struct {
    const char *scheme; /* in lower case; NULL if there is no "://" */
    const char *user;   /* with any password; NULL if there is no "@" */
    const char *host;   /* an IPv6 address keeps its brackets */
    const char *port;   /* with its colon; "" if there is none */
    const char *path;   /* the rest, with any query */
    bool scp_form;      /* user@host:path, where the colon belongs to neither port nor path */
} Url;

typedef enum {
    /* The host ends at a slash, so a password with an unescaped "?" or "#" is still found. */
    URL_LENIENT,
    /* In an http or https URL, "?" and "#" end the host too, as they do for libcurl. */
    URL_STRICT,
} UrlSyntax;

Url url_split(Arena *arena, const char *text, UrlSyntax syntax);
/* Whether the scheme is http or https. */
bool url_is_web(const Url *url);

/* Returns lower-case "host/path": without scheme, user, port, ".git" or a final slash. */
const char *url_identity(Arena *arena, const char *text);
/* Whether neither is empty, and both have one identity. */
bool url_same_repository(Arena *arena, const char *a, const char *b);
/* Returns the URL without the places where a token may be: the user, and all of the query but `ref`. */
const char *url_without_credentials(Arena *arena, const char *text);
/* Returns `base` and `path` with a slash between them. */
const char *url_join(Arena *arena, const char *base, const char *path);

/* Returns `text` with "%XX" for each byte but letters, digits, "-._~" and those of `kept`. */
const char *url_escape(Arena *arena, const char *text, const char *kept);
/* Undoes that. "%00", and a "%" that two hex digits do not follow, stay as they are. */
const char *url_unescape(Arena *arena, const char *text);

/* Returns the host that serves CodeCommit's repositories in a region. */
const char *codecommit_host(Arena *arena, const char *region);
/* Returns the host of any AWS service, such as "sts", in the region's partition. */
const char *aws_host(Arena *arena, const char *service, const char *region);
