/* An HTTP client on libcurl, with TLS always verified. The hook must not use it. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

typedef struct {
    const char *method; /* NULL is GET */
    const char *url;    /* http or https; redirects are not followed */
    Strings headers;    /* "Name: value" */
    Bytes body;
    const char *ca_file;
    Bytes ca_pem, client_cert_pem, client_key_pem;
    const char *proxy; /* NULL takes the environment's */
    Millis timeout;    /* for the whole exchange; 0 is 30 seconds */
} HttpRequest;

typedef struct {
    int status;
    Bytes body;         /* NUL-terminated */
    Millis retry_after; /* 0 if not given */
} HttpResponse;

/* True if the server answered, with whatever status. Errors name the host, never the path. */
bool http_send(Arena *arena, const HttpRequest *request, HttpResponse *response, Error *err);
