#include "config/address.h"

#include <ctype.h>

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static bool made_of(const char *text, const char *allowed) {
    return *text && !text[strspn(text, allowed)];
}

static const char *percent_decode(Arena *arena, const char *text) {
    char *decoded = str_copy(arena, text), *out = decoded;
    while (*text) {
        bool escape = text[0] == '%' && isxdigit((unsigned char)text[1]) &&
                      isxdigit((unsigned char)text[2]) && !str_starts(text, "%00");
        *out++ = escape ? (char)strtol((char[]){text[1], text[2], 0}, NULL, 16) : *text;
        text += escape ? 3 : 1;
    }
    *out = 0;
    return decoded;
}

/* Takes "user@" off the front of `authority`. */
static const char *take_user(Arena *arena, const char *authority, Address *address) {
    const char *at = strrchr(authority, '@');
    if (!at)
        return authority;
    address->user = str_copy_n(arena, authority, at - authority);
    return at + 1;
}

static const char *parse_host(Arena *arena, const char *text, Address *address) {
    bool bracketed = text[0] == '[' && strchr(text, ']');
    size_t len = strcspn(text + bracketed, bracketed ? "]" : ":");
    const char *rest = text + len + (bracketed ? 2 : 0);
    address->host = str_lower(arena, str_copy_n(arena, text + bracketed, len));
    /* ssh would take a leading dash for an option. */
    if (!made_of(address->host, ALPHANUMERIC ".-_:") || address->host[0] == '-')
        return "has no valid host";
    int64_t port = 0;
    if (*rest && (*rest != ':' || !str_to_int(rest + 1, &port) || port < 1 || port > 65535))
        return "has no valid port";
    address->port = (int)port;
    return NULL;
}

static const char *parse_authority(Arena *arena, const char *authority, Address *address) {
    const char *host = take_user(arena, authority, address);
    /* On the web a lone user name is often a token. */
    if (address->user && (address_is_web(address) || strchr(address->user, ':')))
        return "holds a user name or a password, which would show in logs";
    if (address->user && (!made_of(address->user, ALPHANUMERIC ".-_+@") || address->user[0] == '-'))
        return "has no valid user name";
    return parse_host(arena, host, address);
}

static const char *parse_network(Arena *arena, const char *rest, Address *address) {
    size_t len = strcspn(rest, address_is_web(address) ? "/?#" : "/");
    address->path = rest + len;
    if (address->scheme == SCHEME_SSH)
        address->path = percent_decode(arena, address->path + str_starts(address->path, "/~"));
    return parse_authority(arena, str_copy_n(arena, rest, len), address);
}

static const char *parse_codecommit(Arena *arena, const char *scheme, const char *rest, Address *address) {
    address->scheme = SCHEME_CODECOMMIT;
    address->region = str_after(scheme, "codecommit::");
    address->path = take_user(arena, rest, address);
    bool valid = made_of(address->path, ALPHANUMERIC ".-_") &&
                 (!address->region || made_of(address->region, ALPHANUMERIC "-")) &&
                 (!address->user || made_of(address->user, ALPHANUMERIC ".-_+@"));
    return valid ? NULL : "is not of the form codecommit::REGION://[PROFILE@]REPOSITORY";
}

/* As in git, a colon before any slash makes it user@host:path. */
static const char *parse_short_form(Arena *arena, const char *url, Address *address) {
    const char *bracket = memchr(url, ']', strcspn(url, "/"));
    const char *colon = strpbrk(bracket ? bracket : url, ":/");
    address->path = url;
    if (!colon || *colon == '/')
        return NULL;
    address->scheme = SCHEME_SSH;
    address->path = colon + 1;
    if (memchr(colon, '@', strcspn(colon, "/")))
        return "holds a user name or a password, which would show in logs";
    return parse_authority(arena, str_copy_n(arena, url, colon - url), address);
}

static const char *parse_by_scheme(Arena *arena, const char *url, Address *address) {
    const char *separator = strstr(url, "://");
    if (!separator)
        return parse_short_form(arena, url, address);
    const char *scheme = str_lower(arena, str_copy_n(arena, url, separator - url)), *rest = separator + 3;
    if (str_eq(scheme, "codecommit") || str_starts(scheme, "codecommit::"))
        return parse_codecommit(arena, scheme, rest, address);
    int known = str_index(scheme, WORDS("file", "ssh", "http", "https"));
    if (known < 0)
        return "must start with ssh://, https://, http://, file:// or codecommit::";
    address->scheme = known;
    if (address->scheme != SCHEME_FILE)
        return parse_network(arena, rest, address);
    address->path = percent_decode(arena, rest);
    return rest[0] == '/' ? NULL : "needs an absolute path, as in file:///srv/git/fleet.git";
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

const char *codecommit_host(Arena *arena, const char *region) {
    const char *domain = str_starts(region, "cn-")     ? "amazonaws.com.cn"
                         : str_starts(region, "eusc-") ? "amazonaws.eu"
                                                       : "amazonaws.com";
    return str_format(arena, "git-codecommit.%s.%s", region, domain);
}
