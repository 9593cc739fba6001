/* An HTTP client on libcurl, with TLS always verified. The hook must not use it. */
#pragma once

#include <stdio.h>

#include "base/clock.h"
#include "base/error.h"

/* Loads libcurl, which the first request would do. A process that forks for its requests saves each child
 * that time, and keeps working while the library is being upgraded. */
bool http_load(Error *err);

/* Keeps a connection open from one request to the next, until its arena is freed. */
typedef struct HttpSession HttpSession;

HttpSession *http_session_new(Arena *arena);

typedef struct {
    const char *method; /* NULL is GET */
    const char *url;    /* http or https; redirects are not followed */
    Strings headers;    /* "Name: value" */
    Bytes body;
    const char *ca_file;
    Bytes ca_pem, client_cert_pem, client_key_pem;
    const char *tls_server_name; /* the name that the certificate must bear, if not the URL's host */
    const char *proxy;           /* NULL takes the environment's; "" is none */
    Millis timeout;              /* for the whole exchange; 0 is 30 seconds */
    size_t largest_body;         /* of the answer; 0 is 256 MiB */
    bool verbatim;               /* a Content-Encoding is not undone, as an archive may be sent with one */

    /* For transfers of any size. */
    bool timeout_is_silence; /* the timeout starts anew whenever bytes move */
    FILE *upload;            /* is sent whole, in place of `body` */
    FILE *download;          /* takes the body of a 200 answer */
    HttpSession *session;
} HttpRequest;

typedef struct {
    int status;
    Bytes body;         /* NUL-terminated */
    Millis retry_after; /* 0 if not given */
    Strings headers;    /* "Name: value" */
} HttpResponse;

/* Returns the value of the first header of that name, in any case; or NULL. */
const char *http_header(const HttpResponse *response, const char *name);

/* Returns true if the server answered, with whatever status. Errors name the host, never the path. Their
 * kind is ERROR_INVALID where trying again cannot help, as with a certificate that is not trusted. */
bool http_send(Arena *arena, const HttpRequest *request, HttpResponse *response, Error *err);
