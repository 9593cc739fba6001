/* An OCI registry: tokens, tags, a manifest, and the layer that is the chart. */
#include <ctype.h>
#include <strings.h>

#include "base/url.h"
#include "charts/store.h"
#include "fetcher/fetcher.h"
#include "fetcher/hosts.h"

#define MANIFEST_TYPES                                                                                       \
    "application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json, "     \
    "application/vnd.oci.image.index.v1+json"
#define CHART_LAYER "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
#define OLD_CHART_LAYER "application/tar+gzip"

enum { LARGEST_JSON = 4 << 20, MOST_PAGES = 200, TAGS_PER_PAGE = 1000 };

const char *challenge_parameter(Arena *arena, const char *challenge, const char *name) {
    for (const char *at = challenge + strcspn(challenge, " "); *(at += strspn(at, " ,\t"));) {
        size_t len = strcspn(at, "=");
        bool is_wanted = len == strlen(name) && strncasecmp(at, name, len) == 0;
        if (!at[len])
            return NULL;
        at += len + 1;
        bool quoted = *at == '"';
        Buf value = buf_new(arena);
        for (at += quoted; *at && *at != (quoted ? '"' : ','); at++) {
            at += quoted && *at == '\\' && at[1];
            buf_add_char(&value, *at);
        }
        at += *at != '\0';
        if (is_wanted)
            return value.data;
    }
    return NULL;
}

static void add_to_query(Buf *url, const char *name, const char *value) {
    buf_printf(url, "%c%s=", strchr(url->data, '?') ? '&' : '?', name);
    for (; *value; value++)
        buf_printf(url, isalnum((unsigned char)*value) || strchr("-._~", *value) ? "%c" : "%%%02X",
                   (unsigned char)*value);
}

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static const json_t *read_json(Fetch *fetch, const FetchResponse *response, const char *what) {
    Bytes body = response->http.body;
    const json_t *json = json_owned(fetch->arena, json_loadb(body.data, body.len, 0, NULL));
    if (json_is_object(json))
        return json;
    fetch_fail(fetch, CHART_UNREACHABLE, "the registry's %s is no JSON, or is cut short", what);
    return NULL;
}

/* The registry's own host may issue tokens from any path. */
static bool get_token(Fetch *fetch, const char *challenge, const char *login) {
    Arena *arena = fetch->arena;
    const char *realm =
        fetch_resolve(fetch, fetch->api, str_or(challenge_parameter(arena, challenge, "realm"), "/"));
    const char *origin = fetch_origin(arena, fetch->api);
    if (!realm || (!str_starts(realm, origin) && !fetch_is_allowed(fetch, fetch->api, realm)))
        return false;
    if (login && str_starts(realm, "http:") && str_starts(origin, "https:"))
        return fetch_fail(fetch, CHART_DENIED, "the registry asks for the password over plain HTTP");
    Buf url = buf_new(arena);
    buf_add_str(&url, realm);
    const char *service = challenge_parameter(arena, challenge, "service");
    if (service)
        add_to_query(&url, "service", service);
    const char *own_scope =
        str_format(arena, "repository:%s:pull", fetch->api + strlen(origin) + strlen("v2/"));
    add_to_query(&url, "scope", str_or(challenge_parameter(arena, challenge, "scope"), own_scope));
    FetchRequest request = {url.data, .largest = LARGEST_JSON, .authorization = str_or(login, "")};
    FetchResponse response;
    const json_t *reply = NULL;
    if (!fetch_get(fetch, request, &response) || !fetch_is_ok(fetch, &response) ||
        !(reply = read_json(fetch, &response, "token")))
        return false;
    const char *token = str_or(text_at(reply, "token"), text_at(reply, "access_token"));
    if (str_empty(token))
        return fetch_fail(fetch, CHART_DENIED, "the registry gives no token");
    fetch->authorization = str_concat(arena, WORDS("Bearer ", token));
    return true;
}

/* Answers a challenge once, and only the registry's own. */
static bool get_logged_in(Fetch *fetch, FetchRequest request, FetchResponse *response) {
    if (!fetch_get(fetch, request, response))
        return false;
    const char *challenge = http_header(&response->http, "www-authenticate"), *login;
    if (response->http.status != STATUS_UNAUTHORISED || !challenge ||
        !str_starts(response->url, fetch_origin(fetch->arena, fetch->api)))
        return true;
    if (!fetch_login(fetch, fetch->repository, &login))
        return false;
    if (strncasecmp(challenge, "Bearer ", strlen("Bearer ")) == 0)
        return get_token(fetch, challenge, login) && fetch_get(fetch, request, response);
    fetch->authorization = login;
    return !login || fetch_get(fetch, request, response);
}

static bool may_use_plain_http(const Fetch *fetch, const char *api) {
    return words_contain(WORDS("localhost", "127.0.0.1", "[::1]"),
                         url_split(fetch->arena, api, URL_STRICT).host) ||
           chart_prefixes_cover(&fetch->charts->allow, api);
}

static bool ask(Fetch *fetch, const char *path, FetchRequest request, FetchResponse *response) {
    request.url = str_concat(fetch->arena, WORDS(fetch->api, path));
    return get_logged_in(fetch, request, response);
}

/* The first request finds out whether the registry speaks TLS. */
static bool get(Fetch *fetch, const char *path, FetchRequest request, FetchResponse *response) {
    *response = (FetchResponse){0};
    if (fetch->api)
        return ask(fetch, path, request, response);
    const char *plain = hosts_registry_api(fetch->arena, fetch->repository, "http");
    fetch->api = hosts_registry_api(fetch->arena, fetch->repository, "https");
    bool answered = ask(fetch, path, request, response);
    if (response->url || fetch->untrusted || clock_monotonic() >= fetch->deadline ||
        !may_use_plain_http(fetch, plain))
        return answered;
    fetch->api = plain;
    return ask(fetch, path, request, response);
}

/* A web page with the status 404 comes from a proxy, or from a server that is no registry. */
static bool is_found(Fetch *fetch, const FetchResponse *response, const char *what) {
    const char *body = response->http.body.data;
    if (response->http.status == STATUS_NOT_FOUND && body[strspn(body, " \r\n")] != '<')
        return fetch_fail(fetch, CHART_ABSENT, "the registry has no such %s", what);
    return fetch_is_ok(fetch, response);
}

/* Returns the target of the link whose relation is "next", or NULL. */
static const char *next_link(Arena *arena, const FetchResponse *response) {
    Strings links = str_split(arena, str_or(http_header(&response->http, "link"), ""), '<');
    vec_each (link, &links) {
        const char *end = strchr(link, '>');
        if (end && strstr(end, "next"))
            return str_copy_n(arena, link, end - link);
    }
    return NULL;
}

static bool list_tags(Fetch *fetch, Strings *tags) {
    FetchRequest request = {.largest = LARGEST_JSON};
    FetchResponse response;
    if (!get(fetch, str_format(fetch->arena, "/tags/list?n=%d", TAGS_PER_PAGE), request, &response) ||
        !is_found(fetch, &response, "repository"))
        return false;
    for (int pages = 0; pages < MOST_PAGES; pages++) {
        const json_t *page = read_json(fetch, &response, "list of tags"),
                     *list = json_object_get(page, "tags");
        if (!page)
            return false;
        if (!list)
            return fetch_fail(fetch, CHART_UNREACHABLE, "the registry's answer is no list of tags");
        for (size_t i = 0; i < json_array_size(list); i++)
            vec_push(fetch->arena, tags, str_or(json_string_value(json_array_get(list, i)), ""));
        const char *next = next_link(fetch->arena, &response);
        if (!next)
            return true;
        if (!(request.url = fetch_resolve(fetch, response.url, next)) ||
            !get_logged_in(fetch, request, &response) || !fetch_is_ok(fetch, &response))
            return false;
    }
    return fetch_fail(fetch, CHART_UNREACHABLE, "the registry lists more than %d pages of tags", MOST_PAGES);
}

static bool choose_tag(Fetch *fetch, const ChartRef *ref, const char **tag) {
    Strings tags = {0};
    *tag = ref->tag;
    return !ref->version || (list_tags(fetch, &tags) &&
                             ((*tag = chart_ref_select(fetch->arena, ref, &tags)) ||
                              fetch_fail(fetch, CHART_ABSENT, "the registry has no tag in that range")));
}

static const json_t *layer_of_type(const json_t *layers, const char *type) {
    for (size_t i = 0; i < json_array_size(layers); i++)
        if (str_eq(text_at(json_array_get(layers, i), "mediaType"), type))
            return json_array_get(layers, i);
    return NULL;
}

/* Returns the digest of the layer that holds the chart, or NULL. */
static const char *choose_layer(const json_t *manifest, const ChartRef *ref) {
    const json_t *layers = json_object_get(manifest, "layers");
    const json_t *layer = layer_of_type(layers, str_or(ref->media_type, CHART_LAYER));
    if (!layer && !ref->media_type && !(layer = layer_of_type(layers, OLD_CHART_LAYER)))
        layer = json_array_get(layers, 0);
    return chart_is_digest(text_at(layer, "digest")) ? text_at(layer, "digest") : NULL;
}

static bool has_digest(Fetch *fetch, const FetchResponse *response, const char *digest, const char *what) {
    return !digest || str_eq(chart_digest(fetch->arena, response->http.body), digest) ||
           fetch_fail(fetch, CHART_UNREACHABLE, "the registry's %s does not have the digest %s", what,
                      digest);
}

bool registry_fetch(Fetch *fetch, const ChartRef *ref, ChartAnswer *answer) {
    Arena *arena = fetch->arena;
    fetch->repository = ref->url;
    FetchResponse response;
    const json_t *manifest = NULL;
    if (!choose_tag(fetch, ref, &answer->version) ||
        !get(fetch, str_format(arena, "/manifests/%s", str_or(ref->digest, answer->version)),
             (FetchRequest){.accept = MANIFEST_TYPES, .largest = LARGEST_JSON}, &response) ||
        !is_found(fetch, &response, ref->digest ? "digest" : "tag") ||
        !has_digest(fetch, &response, ref->digest, "manifest") ||
        !(manifest = read_json(fetch, &response, "manifest")))
        return false;
    answer->manifest = chart_digest(arena, response.http.body);
    const char *layer = choose_layer(manifest, ref);
    if (!layer)
        return fetch_fail(fetch, CHART_UNREACHABLE, "its manifest has no layer of the type %s",
                          str_or(ref->media_type, CHART_LAYER));
    return fetch_has_already(fetch, ref, layer, answer) ||
           (get(fetch, str_format(arena, "/blobs/%s", layer),
                (FetchRequest){.largest = CHART_LARGEST_ARCHIVE, .verbatim = true}, &response) &&
            fetch_is_ok(fetch, &response) && has_digest(fetch, &response, layer, "archive") &&
            fetch_store(fetch, &response, answer));
}
