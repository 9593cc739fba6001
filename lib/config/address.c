#include "config/address.h"

#include <ctype.h>

#include "base/url.h"

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static bool made_of(const char *text, const char *allowed) {
    return *text && !text[strspn(text, allowed)];
}

static const char *parse_host(Arena *arena, const Url *url, Address *address) {
    size_t bracketed = url->host[0] == '[' && str_ends(url->host, "]");
    address->host =
        str_lower(arena, str_copy_n(arena, url->host + bracketed, strlen(url->host) - 2 * bracketed));
    /* ssh would take a leading dash for an option. */
    if (!made_of(address->host, ALPHANUMERIC ".-_:") || address->host[0] == '-')
        return "has no valid host";
    int64_t port = 0;
    if (*url->port && (*url->port != ':' || !str_to_int(url->port + 1, &port) || port < 1 || port > 65535))
        return "has no valid port";
    address->port = (int)port;
    return NULL;
}

static const char *parse_authority(Arena *arena, const Url *url, Address *address) {
    address->user = url->user;
    /* On the web a lone user name is often a token. In user:password@host, the password reads as a path. */
    if ((url->user && (url_is_web(url) || strchr(url->user, ':'))) ||
        (url->scp_form && memchr(url->path, '@', strcspn(url->path, "/"))))
        return "holds a user name or a password, which would show in logs";
    if (url->user && (!made_of(url->user, ALPHANUMERIC ".-_+@") || url->user[0] == '-'))
        return "has no valid user name";
    return parse_host(arena, url, address);
}

static const char *parse_codecommit(const Url *url, Address *address) {
    *address = (Address){.scheme = SCHEME_CODECOMMIT,
                         .user = url->user,
                         .path = url->host,
                         .region = str_after(url->scheme, "codecommit::")};
    bool valid = made_of(url->host, ALPHANUMERIC ".-_") && !*url->port && !*url->path &&
                 (!address->region || made_of(address->region, ALPHANUMERIC "-")) &&
                 (!url->user || made_of(url->user, ALPHANUMERIC ".-_+@"));
    return valid ? NULL : "is not of the form codecommit::REGION://[PROFILE@]REPOSITORY";
}

static const char *parse_by_scheme(Arena *arena, const char *text, Address *address) {
    Url url = url_split(arena, text, URL_STRICT);
    if (!url.scheme && !url.scp_form) {
        address->path = text;
        return NULL;
    }
    const char *scheme = url.scp_form ? "ssh" : url.scheme;
    if (str_eq(scheme, "codecommit") || str_starts(scheme, "codecommit::"))
        return parse_codecommit(&url, address);
    int known = str_index(scheme, WORDS("file", "ssh", "http", "https"));
    if (known < 0)
        return "must start with ssh://, https://, http://, file:// or codecommit::";
    address->scheme = known;
    address->path = url.path;
    if (address->scheme == SCHEME_FILE) {
        address->path = url_unescape(arena, url.path);
        bool absolute = !url.user && !*url.host && !*url.port && *url.path;
        return absolute ? NULL : "needs an absolute path, as in file:///srv/git/fleet.git";
    }
    if (str_eq(url.scheme, "ssh"))
        address->path = url_unescape(arena, url.path + str_starts(url.path, "/~"));
    return parse_authority(arena, &url, address);
}

const char *address_parse(Arena *arena, const char *url, Address *address) {
    *address = (Address){.scheme = SCHEME_FILE, .path = ""};
    for (const char *c = url; *c; c++)
        if (iscntrl((unsigned char)*c))
            return "holds a control character";
    const char *fault = parse_by_scheme(arena, url, address);
    if (fault || address_is_web(address))
        return fault ? fault : strchr(url, ' ') ? "holds a space" : NULL;
    return !*address->path || address->path[0] == '-' ? "has no valid path" : NULL;
}

const char *address_authority(Arena *arena, const Address *address) {
    const char *host = strchr(address->host, ':') ? str_format(arena, "[%s]", address->host) : address->host;
    return address->port ? str_format(arena, "%s:%d", host, address->port) : host;
}

bool address_is_loopback(const Address *address) {
    const char *host = address->host;
    return str_eq(host, "localhost") || str_eq(host, "::1") ||
           (str_starts(host, "127.") && !host[strspn(host, "0123456789.")]);
}
