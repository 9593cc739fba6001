/* The fetcher's requests. Each URL is checked before it is asked for, be it the first or a redirect, and
 * gets only the login that is meant for it. */
#pragma once

#include "charts/charts.h"
#include "config/charts.h"
#include "net/http.h"

enum { STATUS_OK = 200, STATUS_UNAUTHORISED = 401, STATUS_FORBIDDEN = 403, STATUS_NOT_FOUND = 404 };

/* The work on one repository. */
typedef struct {
    Arena *arena;
    const ChartSet *charts; /* for its config, allow list and store */
    Millis deadline;        /* monotonic */
    HttpSession *session;
    ChartAnswer failure; /* after a function has returned false */
    bool untrusted;      /* that failure is of TLS, or another that trying again cannot mend */

    /* For a registry. */
    const char *repository;    /* its oci:// URL */
    const char *api;           /* see hosts_registry_api */
    const char *authorization; /* the header's value, for what lies below `api` */
} Fetch;

typedef struct {
    const char *url; /* in normal form */
    const char *accept;
    size_t largest;            /* bytes in the body */
    bool verbatim;             /* see HttpRequest */
    const char *authorization; /* for this very URL, which the caller has found to be allowed */
} FetchRequest;

typedef struct {
    const char *url; /* the one that answered */
    HttpResponse http;
} FetchResponse;

/* Follows redirects. Returns true if a server answered, with whatever status. */
bool fetch_get(Fetch *fetch, FetchRequest request, FetchResponse *response);
/* Fails unless the status is 200. */
bool fetch_is_ok(Fetch *fetch, const FetchResponse *response);
/* Fails unless `url` may be asked for. `from` led to it. */
bool fetch_is_allowed(Fetch *fetch, const char *from, const char *url);
/* Sets the failure, and returns false. */
bool fetch_fail(Fetch *fetch, ChartState state, const char *format, ...) PRINTF_LIKE(3, 4);

/* Returns the normal form of a link that was found at `base`, or NULL with the failure set. */
const char *fetch_resolve(Fetch *fetch, const char *base, const char *link);
/* Gets "Basic ..." for the longest prefix of charts.credentials that covers `url`, or NULL for none. */
bool fetch_login(Fetch *fetch, const char *url, const char **authorization);
/* Returns "scheme://host:port/" of a URL. */
const char *fetch_origin(Arena *arena, const char *url);

/* Gets the last answer for a reference, if its archive has this digest and is whole in the store. */
bool fetch_has_already(Fetch *fetch, const ChartRef *ref, const char *digest, ChartAnswer *answer);
/* Stores what `response` holds, unless it is no whole gzip stream. */
bool fetch_store(Fetch *fetch, const FetchResponse *response, ChartAnswer *answer);
