#define ZLIB_CONST

#include "fetcher/request.h"

#include <limits.h>
#include <sys/param.h>
#include <zlib.h>

#include "base/digest.h"
#include "base/url.h"
#include "charts/store.h"
#include "fetcher/hosts.h"
#include "remote/secret.h"

enum { MOST_REDIRECTS = 10, LONGEST_REQUEST_MINUTES = 2, LONGEST_CLAUSE = 400, LARGEST_UNPACKED = 100 << 20 };

bool fetch_fail(Fetch *fetch, ChartState state, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *why = str_vformat(fetch->arena, format, args);
    va_end(args);
    fetch->failure = (ChartAnswer){state, .why = str_format(fetch->arena, "%.*s", LONGEST_CLAUSE, why)};
    return false;
}

static const char *host_of(Arena *arena, const char *url) {
    Url parts = url_split(arena, url, URL_STRICT);
    return str_concat(arena, WORDS(parts.host, parts.port));
}

const char *fetch_origin(Arena *arena, const char *url) {
    return str_format(arena, "%s://%s/", url_split(arena, url, URL_STRICT).scheme, host_of(arena, url));
}

static const char *make_absolute(Arena *arena, const char *base, const char *link) {
    if (link[strcspn(link, ":/?#")] == ':')
        return link;
    if (str_starts(link, "//"))
        return str_format(arena, "%.*s:%s", (int)strcspn(base, ":"), base, link);
    if (*link == '/')
        return str_concat(arena, WORDS(fetch_origin(arena, base), link + 1));
    const char *path = str_copy_n(arena, base, strcspn(base, "?"));
    size_t kept = *link == '?' ? strlen(path) : (size_t)(strrchr(path, '/') + 1 - path);
    return str_format(arena, "%.*s%s", (int)kept, path, link);
}

const char *fetch_resolve(Fetch *fetch, const char *base, const char *link) {
    const char *fault,
        *url = chart_url_normalise(fetch->arena, make_absolute(fetch->arena, base, link), &fault);
    if (url && !str_starts(url, "oci:"))
        return url;
    fetch_fail(fetch, CHART_UNREACHABLE, "%s leads to a URL that %s", host_of(fetch->arena, base),
               url ? "is no web address, which Flux does not follow" : fault);
    return NULL;
}

static bool lies_in_repository(const Fetch *fetch, const char *url) {
    return fetch->api && chart_prefix_covers(url_join(fetch->arena, fetch->api, ""), url);
}

/* An oci:// prefix also stands for the web addresses by which a registry serves it. */
static bool is_allowed_as_registry(const Fetch *fetch, const char *url) {
    Arena *arena = fetch->arena;
    if (!str_starts(url, "https:") && !str_starts(url, fetch_origin(arena, fetch->api)))
        return false;
    const char *path = url_split(arena, url, URL_STRICT).path;
    path += str_starts(path, "/v2/") ? strlen("/v2") : 0;
    return chart_prefixes_cover(&fetch->charts->allow,
                                str_format(arena, "oci://%s%s", host_of(arena, url), path));
}

/* Only the first segment of the path is shown: the rest may hold a signature. */
static const char *prefix_for(Arena *arena, const char *url) {
    const char *origin = fetch_origin(arena, url), *path = url + strlen(origin);
    size_t len = strcspn(path, "/?");
    return str_format(arena, "%s%.*s", origin, path[len] == '/' && len < NAME_MAX ? (int)len + 1 : 0, path);
}

bool fetch_is_allowed(Fetch *fetch, const char *from, const char *url) {
    if (lies_in_repository(fetch, url) || chart_prefixes_cover(&fetch->charts->allow, url) ||
        (fetch->api && is_allowed_as_registry(fetch, url)) ||
        hosts_imply(fetch->arena, str_or(fetch->repository, from), url))
        return true;
    const char *prefix = prefix_for(fetch->arena, url);
    fetch_fail(fetch, CHART_NOT_ALLOWED, "it leads to %s, which is not under charts.allow", prefix);
    fetch->failure.prefix = prefix;
    return false;
}

bool fetch_login(Fetch *fetch, const char *url, const char **authorization) {
    Arena *arena = fetch->arena;
    const ChartCredentials *best = NULL;
    vec_each_ref (entry, &fetch->charts->config->credentials)
        if (chart_prefix_covers(entry->prefix, url) &&
            (!best || strlen(entry->prefix) > strlen(best->prefix)))
            best = entry;
    *authorization = NULL;
    if (!best)
        return true;
    Failure failure = {0};
    const char *password = secret_read(arena, "password_file", best->password_file, &failure);
    if (!password)
        return fetch_fail(fetch, CHART_DENIED, "%s", failure.message);
    Bytes pair = bytes_of(str_concat(arena, WORDS(best->username, ":", password)));
    *authorization = str_concat(arena, WORDS("Basic ", base64_encode(arena, pair)));
    return true;
}

static bool exchange(Fetch *fetch, const FetchRequest *request, HttpResponse *response) {
    Arena *arena = fetch->arena;
    const char *authorization = request->authorization, *host = host_of(arena, request->url);
    if (!authorization && lies_in_repository(fetch, request->url))
        authorization = fetch->authorization;
    else if (!authorization && !fetch_login(fetch, request->url, &authorization))
        return false;
    HttpRequest http = {.url = request->url,
                        .ca_file = fetch->charts->config->ca_file,
                        .proxy = fetch->charts->config->proxy,
                        .timeout = MIN(fetch->deadline - clock_monotonic(), MINUTES(LONGEST_REQUEST_MINUTES)),
                        .largest_body = request->largest,
                        .verbatim = request->verbatim,
                        .session = fetch->session};
    if (http.timeout <= 0)
        return fetch_fail(fetch, CHART_UNREACHABLE, "there was no time left to ask %s", host);
    /* A cached answer that a version does not exist would refuse a good push. */
    vec_push(arena, &http.headers, "Cache-Control: no-cache");
    if (request->accept)
        vec_push(arena, &http.headers, str_concat(arena, WORDS("Accept: ", request->accept)));
    if (authorization && *authorization)
        vec_push(arena, &http.headers, str_concat(arena, WORDS("Authorization: ", authorization)));
    Error err = error_in(arena);
    if (http_send(arena, &http, response, &err))
        return true;
    fetch->untrusted = err.kind == ERROR_INVALID;
    return fetch_fail(fetch, CHART_UNREACHABLE, "%s", err.message);
}

static bool is_redirect(int status) {
    return status == 301 || status == 302 || status == 303 || status == 307 || status == 308;
}

bool fetch_get(Fetch *fetch, FetchRequest request, FetchResponse *response) {
    const char *from = request.url;
    for (int hops = 0; hops <= MOST_REDIRECTS; hops++) {
        if ((!request.authorization && !fetch_is_allowed(fetch, from, request.url)) ||
            !exchange(fetch, &request, &response->http))
            return false;
        response->url = from = request.url;
        const char *location = http_header(&response->http, "location");
        if (!is_redirect(response->http.status) || !location)
            return true;
        request.authorization = NULL;
        if (!(request.url = fetch_resolve(fetch, from, location)))
            return false;
    }
    return fetch_fail(fetch, CHART_UNREACHABLE, "%s redirects more than %d times",
                      host_of(fetch->arena, from), MOST_REDIRECTS);
}

bool fetch_is_ok(Fetch *fetch, const FetchResponse *response) {
    int status = response->http.status;
    bool denied = status == STATUS_UNAUTHORISED || status == STATUS_FORBIDDEN;
    return status == STATUS_OK || fetch_fail(fetch, denied ? CHART_DENIED : CHART_UNREACHABLE,
                                             "%s answers %d", host_of(fetch->arena, response->url), status);
}

bool fetch_has_already(Fetch *fetch, const ChartRef *ref, const char *digest, ChartAnswer *answer) {
    const char *store = fetch->charts->store;
    ChartAnswer known;
    Bytes archive;
    if (!chart_store_find(fetch->arena, store, ref, &known) || !str_eq(known.digest, digest) ||
        !chart_store_read(fetch->arena, store, digest, &archive))
        return false;
    answer->state = CHART_STORED;
    answer->digest = known.digest;
    answer->size = known.size;
    return true;
}

/* A login page or half an archive, once stored, would make a good push look like a broken chart. One that
 * only unpacks to too much is for the renderer to refuse. */
static bool is_whole_gzip(Bytes data) {
    enum { GZIP_ONLY = 16 };
    z_stream stream = {.next_in = (const Bytef *)data.data, .avail_in = (uInt)data.len};
    int status = inflateInit2(&stream, MAX_WBITS + GZIP_ONLY);
    while (status == Z_OK && stream.total_out <= LARGEST_UNPACKED) {
        Bytef chunk[1 << 15];
        stream.next_out = chunk;
        stream.avail_out = sizeof chunk;
        status = inflate(&stream, Z_NO_FLUSH);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END || status == Z_OK;
}

bool fetch_store(Fetch *fetch, const FetchResponse *response, ChartAnswer *answer) {
    Error err = error_in(fetch->arena);
    if (!is_whole_gzip(response->http.body))
        return fetch_fail(fetch, CHART_UNREACHABLE, "what %s sent is no archive, or is cut short",
                          host_of(fetch->arena, response->url));
    return chart_store_put_archive(fetch->charts->store, response->http.body, answer, &err) ||
           fetch_fail(fetch, CHART_UNREACHABLE, "%s", err.message);
}
