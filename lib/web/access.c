#include "web/access.h"

#include <crypt.h>
#include <openssl/crypto.h>

#include "base/text_file.h"
#include "base/url.h"

/* Returns the host in lower case, without its port or brackets. */
static const char *host_of(Arena *arena, const char *authority) {
    bool bracketed = *authority == '[';
    return str_lower(arena, str_copy_n(arena, authority + bracketed,
                                       strcspn(authority + bracketed, bracketed ? "]" : ":")));
}

static bool is_in(Arena *arena, const char *address, const Network *network) {
    Network host;
    return !strchr(address, '/') && network_parse(arena, address, &host) && network_contains(network, &host);
}

static bool is_within(Arena *arena, const char *address, const char *text) {
    Network network;
    return network_parse(arena, text, &network) && is_in(arena, address, &network);
}

bool host_is_loopback(Arena *arena, const char *authority) {
    const char *host = host_of(arena, authority);
    return str_eq(host, "localhost") || is_within(arena, host, "127.0.0.0/8") ||
           is_within(arena, host, "::1");
}

/* Another site can point its own name at this address, and its scripts could then read the pages. The port
 * does not count, as a tunnel may change it. */
static bool is_own_host(Arena *arena, const Site *site, const WebRequest *request, const char *authority) {
    const char *url = site->config->web->url, *host = host_of(arena, authority);
    return host_is_loopback(arena, authority) || is_within(arena, host, host_of(arena, request->local)) ||
           (url && str_eq(host, host_of(arena, url_split(arena, url, URL_STRICT).host)));
}

static bool is_usable_hash(const char *hash) {
    int verdict = crypt_checksalt(hash);
    return *hash == '$' && (verdict == CRYPT_SALT_OK || verdict == CRYPT_SALT_METHOD_LEGACY);
}

static bool read_passwords(Arena *arena, const char *path, Map *hashes, Error *err) {
    Bytes text;
    if (!text_file_read_settings(arena, path, &text, err))
        return false;
    Strings lines = str_split(arena, str_or(str_after(text.data, "\xef\xbb\xbf"), text.data), '\n');
    vec_each (raw, &lines) {
        const char *line = str_trim(arena, raw), *colon = strchr(line, ':');
        if (!*line || *line == '#')
            continue;
        if (!colon || colon == line || !is_usable_hash(colon + 1))
            return fail_at(err, ((Location){path, (int)raw_index + 1}),
                           "write USER:HASH, with a hash from `htpasswd -nB USER` or `openssl passwd -6`");
        map_put(arena, hashes, str_copy_n(arena, line, (size_t)(colon - line)), colon + 1);
    }
    return hashes->len || fail(err, "the password file %s names no user", path);
}

bool passwords_check(Arena *arena, const char *path, Error *err) {
    return read_passwords(arena, path, &(Map){0}, err);
}

/* Returns the user whose password the header has, or NULL. */
static const char *password_holder(Arena *arena, const Map *hashes, const char *header) {
    Bytes login;
    if (!header || strncasecmp(header, "Basic ", strlen("Basic ")) != 0 ||
        !base64_decode(arena, str_trim(arena, header + strlen("Basic ")), &login) ||
        strlen(login.data) != login.len || !strchr(login.data, ':'))
        return NULL;
    const char *user = str_copy_n(arena, login.data, strcspn(login.data, ":"));
    /* An unknown user costs as much time as a known one. */
    const char *own = map_get(hashes, user), *hash = own ? own : hashes->items[0].value;
    const char *made = crypt_rn(login.data + strlen(user) + 1, hash, NEW(arena, struct crypt_data),
                                sizeof(struct crypt_data));
    return made && strlen(made) == strlen(hash) && CRYPTO_memcmp(made, hash, strlen(hash)) == 0 && own ? user
                                                                                                       : NULL;
}

#define REFUSE(status, ...) (error_set(err, ERROR_INVALID, NOWHERE, __VA_ARGS__), (status))

/* The file is read for each request, so removing a line takes effect at once. */
static WebStatus check_password(Arena *arena, const WebConfig *web, const WebRequest *request,
                                const char **user, Error *err) {
    Map hashes = {0};
    if (!read_passwords(arena, web->password_file, &hashes, err))
        return REFUSE(HTTP_SERVER_ERROR,
                      "the password file cannot be used; `custody web` says why when it starts");
    *user = password_holder(arena, &hashes, request_header(request, "authorization"));
    return *user ? HTTP_OK
                 : REFUSE(HTTP_UNAUTHORIZED,
                          "log in with a name and a password from the server's password file");
}

static WebStatus check_proxy(Arena *arena, const WebConfig *web, const WebRequest *request, const char **user,
                             Error *err) {
    bool is_proxy = false;
    vec_each_ref (network, &web->proxies)
        is_proxy |= is_in(arena, request->peer, network);
    if (!is_proxy)
        return REFUSE(HTTP_FORBIDDEN, "%s is not among web.auth.proxies; come by way of the proxy",
                      request->peer);
    *user = str_or(request_header(request, str_lower(arena, web->header)), NULL);
    return *user ? HTTP_OK
                 : REFUSE(HTTP_FORBIDDEN, "the proxy named no user, or more than one; log in there");
}

WebStatus access_check(Arena *arena, const Site *site, const WebRequest *request, const char **user,
                       Error *err) {
    const WebConfig *web = site->config->web;
    const char *host = request_header(request, "host");
    *user = NULL;
    if (!host)
        return REFUSE(HTTP_BAD_REQUEST, "a request needs exactly one Host header");
    if (!is_own_host(arena, site, request, host))
        return REFUSE(HTTP_MISDIRECTED,
                      "this server does not go by the name %s; if it should, set web.url in its config",
                      host);
    if (web_has_auth(web))
        return (web->password_file ? check_password : check_proxy)(arena, web, request, user, err);
    for (const char *const *name = WORDS("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip");
         *name; name++)
        if (map_has(&request->headers, *name))
            return REFUSE(HTTP_FORBIDDEN,
                          "this request came through a proxy, which needs web.auth in the server's config");
    return HTTP_OK;
}
