#include "net/http.h"

#include <curl/curl.h>
#include <strings.h>

#include "base/buf.h"
#include "base/library.h"
#include "base/url.h"

/* clang-format off */
#define CURL_FUNCTIONS(X) \
    X(curl_easy_cleanup) X(curl_easy_getinfo) X(curl_easy_init) X(curl_easy_perform) X(curl_easy_reset) \
    X(curl_easy_setopt) X(curl_easy_strerror) X(curl_free) X(curl_slist_append) X(curl_slist_free_all) \
    X(curl_url) X(curl_url_cleanup) X(curl_url_get) X(curl_url_set)
/* clang-format on */

/* These are macros too, which would hide the members of the table. */
#undef curl_easy_setopt
#undef curl_easy_getinfo
LAZY_LIBRARY(libcurl, "libcurl.so.4", CURL_FUNCTIONS);

enum { HTTP_OK = 200, LARGEST_BODY = 256 << 20, MOST_HEADERS = 200 };

struct HttpSession {
    CURL *curl; /* made by the first request */
};

typedef struct {
    const HttpRequest *request;
    CURL *curl;
    Buf body;
    Strings headers;
    size_t largest;
    Millis timeout, last_movement;
    curl_off_t moved;
    bool too_large;
    char detail[CURL_ERROR_SIZE];
} Transfer;

static void close_session(void *session) {
    CURL *curl = ((HttpSession *)session)->curl;
    if (curl)
        libcurl.curl_easy_cleanup(curl);
}

HttpSession *http_session_new(Arena *arena) {
    HttpSession *session = NEW(arena, HttpSession);
    arena_defer(arena, close_session, session);
    return session;
}

static int status_of(CURL *curl) {
    long status = 0;
    libcurl.curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static size_t take_body(char *data, size_t size, size_t count, void *context) {
    Transfer *transfer = context;
    if (transfer->request->download && status_of(transfer->curl) == HTTP_OK)
        return fwrite(data, size, count, transfer->request->download);
    transfer->too_large = transfer->body.len + count > transfer->largest;
    if (transfer->too_large)
        return 0;
    buf_add(&transfer->body, data, count);
    return count;
}

/* A status line starts anew, as after a proxy's answer. */
static size_t take_header(char *data, size_t size, size_t count, void *context) {
    Transfer *transfer = context;
    Arena *arena = transfer->body.arena;
    if (transfer->headers.len == MOST_HEADERS)
        return size * count;
    const char *line = str_trim(arena, str_copy_n(arena, data, size * count));
    if (str_starts(line, "HTTP/"))
        transfer->headers.len = 0;
    else if (*line)
        vec_push(arena, &transfer->headers, line);
    return size * count;
}

const char *http_header(const HttpResponse *response, const char *name) {
    size_t len = strlen(name);
    vec_each (line, &response->headers)
        if (strncasecmp(line, name, len) == 0 && line[len] == ':')
            return line + len + 1 + strspn(line + len + 1, " \t");
    return NULL;
}

static int watch_silence(void *context, curl_off_t to_receive, curl_off_t received, curl_off_t to_send,
                         curl_off_t sent) {
    (void)to_receive, (void)to_send;
    Transfer *transfer = context;
    if (received + sent != transfer->moved) {
        transfer->moved = received + sent;
        transfer->last_movement = clock_monotonic();
    }
    return clock_monotonic() - transfer->last_movement > transfer->timeout;
}

/* libcurl sends the body again if a kept connection turns out to be closed. */
static int seek_upload(void *file, curl_off_t offset, int origin) {
    return fseeko(file, offset, origin) == 0 ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_FAIL;
}

static void set_body(CURL *curl, const HttpRequest *request) {
    const char *method = str_or(request->method, "GET");
    libcurl.curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
    if (request->upload) {
        fseeko(request->upload, 0, SEEK_END);
        libcurl.curl_easy_setopt(curl, CURLOPT_POST, 1L);
        libcurl.curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)ftello(request->upload));
        libcurl.curl_easy_setopt(curl, CURLOPT_READDATA, request->upload);
        libcurl.curl_easy_setopt(curl, CURLOPT_SEEKFUNCTION, seek_upload);
        libcurl.curl_easy_setopt(curl, CURLOPT_SEEKDATA, request->upload);
        fseeko(request->upload, 0, SEEK_SET);
    } else if (request->body.len || str_eq(method, "POST")) {
        libcurl.curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.len);
        libcurl.curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body.len ? request->body.data : "");
    }
}

static void set_pem(CURL *curl, CURLoption option, Bytes pem) {
    struct curl_blob blob = {(void *)pem.data, pem.len, CURL_BLOB_COPY};
    if (pem.len)
        libcurl.curl_easy_setopt(curl, option, &blob);
}

static void set_tls(CURL *curl, const HttpRequest *request) {
    libcurl.curl_easy_setopt(curl, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    /* Authorities that are named replace the system's. */
    if (request->ca_file || request->ca_pem.len) {
        libcurl.curl_easy_setopt(curl, CURLOPT_CAINFO, request->ca_file);
        libcurl.curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    } else if (!str_empty(getenv("SSL_CERT_FILE"))) {
        libcurl.curl_easy_setopt(curl, CURLOPT_CAINFO, getenv("SSL_CERT_FILE"));
    }
    set_pem(curl, CURLOPT_CAINFO_BLOB, request->ca_pem);
    set_pem(curl, CURLOPT_SSLCERT_BLOB, request->client_cert_pem);
    set_pem(curl, CURLOPT_SSLKEY_BLOB, request->client_key_pem);
}

static void set_timeout(CURL *curl, Transfer *transfer) {
    libcurl.curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)transfer->timeout);
    if (!transfer->request->timeout_is_silence) {
        libcurl.curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)transfer->timeout);
        return;
    }
    transfer->last_movement = clock_monotonic();
    libcurl.curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    libcurl.curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, watch_silence);
    libcurl.curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
}

/* Puts the server name into the URL, and returns the rule that leads it to the URL's real host. */
static struct curl_slist *set_url(CURL *curl, const HttpRequest *request, Arena *arena) {
    libcurl.curl_easy_setopt(curl, CURLOPT_URL, request->url);
    if (str_empty(request->tls_server_name))
        return NULL;
    struct curl_slist *route = NULL;
    char *host = NULL, *renamed = NULL;
    CURLU *url = libcurl.curl_url();
    if (!libcurl.curl_url_set(url, CURLUPART_URL, request->url, 0) &&
        !libcurl.curl_url_get(url, CURLUPART_HOST, &host, 0) &&
        !libcurl.curl_url_set(url, CURLUPART_HOST, request->tls_server_name, 0) &&
        !libcurl.curl_url_get(url, CURLUPART_URL, &renamed, 0)) {
        route = libcurl.curl_slist_append(NULL, str_format(arena, "::%s:", host));
        libcurl.curl_easy_setopt(curl, CURLOPT_CONNECT_TO, route);
    }
    libcurl.curl_easy_setopt(curl, CURLOPT_URL, route ? renamed : "");
    libcurl.curl_free(renamed);
    libcurl.curl_free(host);
    libcurl.curl_url_cleanup(url);
    return route;
}

static CURLcode perform(Transfer *transfer) {
    CURL *curl = transfer->curl;
    const HttpRequest *request = transfer->request;
    struct curl_slist *headers = libcurl.curl_slist_append(NULL, "Expect:");
    vec_each (header, &request->headers)
        headers = libcurl.curl_slist_append(headers, header);
    struct curl_slist *route = set_url(curl, request, transfer->body.arena);
    libcurl.curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    libcurl.curl_easy_setopt(curl, CURLOPT_USERAGENT, "custody/" CUSTODY_VERSION);
    libcurl.curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, request->verbatim ? NULL : "");
    libcurl.curl_easy_setopt(curl, CURLOPT_PROXY, request->proxy);
    libcurl.curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->detail);
    libcurl.curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    libcurl.curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    libcurl.curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    libcurl.curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    set_body(curl, request);
    set_tls(curl, request);
    set_timeout(curl, transfer);
    CURLcode code = libcurl.curl_easy_perform(curl);
    libcurl.curl_slist_free_all(route);
    libcurl.curl_slist_free_all(headers);
    return code;
}

static bool explain(const Transfer *transfer, CURLcode code, const char *host, Error *err) {
    const char *detail = str_or(transfer->detail, libcurl.curl_easy_strerror(code));
    switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_ABORTED_BY_CALLBACK:
        return fail(err, "%s timed out after %s", host, duration_format(err->arena, transfer->timeout));
    case CURLE_PEER_FAILED_VERIFICATION:
        return fail_at(err, NOWHERE, "the certificate of %s is not trusted: %s", host, detail);
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_SSL_CERTPROBLEM:
        return fail_at(err, NOWHERE, "cannot set up TLS for %s: %s", host, detail);
    case CURLE_URL_MALFORMAT:
        return fail_at(err, NOWHERE, "the URL for %s is malformed", host);
    default:
        if (transfer->too_large)
            return fail(err, "the answer of %s is larger than %zu MiB", host, transfer->largest >> 20);
        return fail(err, "no answer from %s: %s", host, detail);
    }
}

static bool exchange(Arena *arena, CURL *curl, const HttpRequest *request, HttpResponse *response,
                     Error *err) {
    Url url = url_split(arena, request->url, URL_STRICT);
    if (!url_is_web(&url))
        return fail_at(err, NOWHERE, "the URL must start with https:// or http://");
    const char *host = str_concat(arena, WORDS(url.host, url.port));
    vec_each (header, &request->headers)
        if (strpbrk(header, "\r\n"))
            return fail_at(err, NOWHERE, "a header for %s holds a line break", host);

    Transfer transfer = {.request = request, .curl = curl, .body = buf_new(arena)};
    transfer.timeout = request->timeout ? request->timeout : SECONDS(30);
    transfer.largest = request->largest_body ? request->largest_body : LARGEST_BODY;
    CURLcode code = perform(&transfer);
    curl_off_t pause = 0;
    libcurl.curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &pause);
    pause = pause < 0 ? 0 : pause > INT32_MAX ? INT32_MAX : pause;
    *response = (HttpResponse){status_of(curl), buf_bytes(&transfer.body), SECONDS(pause), transfer.headers};
    libcurl.curl_easy_reset(curl);
    return code == CURLE_OK || explain(&transfer, code, host, err);
}

bool http_load(Error *err) {
    return load_libcurl(err);
}

bool http_send(Arena *arena, const HttpRequest *request, HttpResponse *response, Error *err) {
    HttpSession once = {0}, *session = request->session ? request->session : &once;
    if (!load_libcurl(err))
        return false;
    if (!session->curl && !(session->curl = libcurl.curl_easy_init()))
        return fail(err, "cannot start libcurl");
    bool answered = exchange(arena, session->curl, request, response, err);
    close_session(&once);
    return answered;
}
