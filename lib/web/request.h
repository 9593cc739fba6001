/* One request and its answer, apart from the library that speaks HTTP. */
#pragma once

#include "base/error.h"
#include "base/map.h"

typedef enum {
    HTTP_OK = 200,
    HTTP_FOUND = 302,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_METHOD_NOT_ALLOWED = 405,
    HTTP_REQUEST_TIMEOUT = 408,
    HTTP_CONTENT_TOO_LARGE = 413,
    HTTP_URI_TOO_LONG = 414,
    HTTP_MISDIRECTED = 421,
    HTTP_SERVER_ERROR = 500,
    HTTP_UNAVAILABLE = 503,
} WebStatus;

typedef struct {
    const char *method;
    const char *target; /* as it was sent */
    Map headers;        /* of Strings, by lower-case name */
    const char *peer;   /* the client's IP address */
    const char *local;  /* "ADDRESS:PORT", at which the client reached this server */

    /* request_parse sets these. */
    Strings path; /* its segments, unescaped */
    Map params;   /* of Strings; an empty value counts as none, since a form sends all its fields */
} WebRequest;

/* Reads the target, less `base` if it starts with that. Returns HTTP_OK, or another status with `err` set. */
WebStatus request_parse(Arena *arena, WebRequest *request, const char *base, Error *err);
/* Returns the parameter's last value, or NULL. */
const char *request_param(const WebRequest *request, const char *name);
/* Returns the header's value; NULL unless it was sent exactly once. */
const char *request_header(const WebRequest *request, const char *name);

typedef struct {
    WebStatus status;
    const char *type;
    const char *location, *file_name; /* may be NULL */
    bool is_static;
    Bytes body;
    /* If set, gives the rest of the body piece by piece, and then a piece with no data. It may abandon the
     * work. */
    Bytes (*more)(void *context);
    void *context;
} WebResponse;
