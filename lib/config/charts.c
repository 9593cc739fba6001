#include "config/charts.h"

#include <ctype.h>

#include "base/buf.h"
#include "base/url.h"

enum { DEFAULT_WAIT_SECONDS = 20, LONGEST_URL = 8192, HIGHEST_PORT = 65535 };

static bool only_of(const char *text, const char *characters) {
    return text[strspn(text, characters)] == '\0';
}

static bool is_host(Arena *arena, const char *host) {
    if (*host == '[' && str_ends(host, "]"))
        return only_of(str_copy_n(arena, host + 1, strlen(host) - 2), "0123456789abcdef:.");
    return *host && only_of(host, "0123456789abcdefghijklmnopqrstuvwxyz._-");
}

/* Returns ":PORT", "" for the scheme's own, or NULL. */
static const char *normal_port(Arena *arena, const Url *url) {
    int64_t port;
    if (!*url->port)
        return "";
    if (*url->port != ':' || !isdigit((unsigned char)url->port[1]) || !str_to_int(url->port + 1, &port) ||
        port < 1 || port > HIGHEST_PORT)
        return NULL;
    return port == (str_eq(url->scheme, "http") ? 80 : 443) ? "" : str_format(arena, ":%d", (int)port);
}

/* Returns the byte that "%XX" at `text` stands for, or -1. */
static int escaped_byte(const char *text) {
    if (*text != '%' || !isxdigit((unsigned char)text[1]) || !isxdigit((unsigned char)text[2]))
        return -1;
    return (int)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
}

static const char *normal_escapes(Arena *arena, const char *text) {
    Buf out = buf_new(arena);
    for (; *text; text++) {
        int escaped = escaped_byte(text), c = escaped < 0 ? (unsigned char)*text : escaped;
        text += escaped < 0 ? 0 : 2;
        if (isalnum(c) || (c && strchr(escaped < 0 ? "-._~!$&'()*+,;=:@" : "-._~", c)))
            buf_add_char(&out, (char)c);
        else
            buf_printf(&out, "%%%02X", c);
    }
    return out.data;
}

/* Some servers undo escapes, even twice, or drop what follows a semicolon, and only then resolve "..". */
static bool hides_dots(const char *segment) {
    return strstr(segment, "..") && strpbrk(segment, "%;");
}

/* Returns NULL if a segment hides dots. */
static const char *normal_path(Arena *arena, const char *path) {
    Strings written = str_split(arena, path + (*path == '/'), '/'), kept = {0};
    vec_each (text, &written) {
        const char *segment = normal_escapes(arena, text);
        bool is_dots = str_eq(segment, ".") || str_eq(segment, "..");
        if (hides_dots(segment) || strstr(str_lower(arena, segment), "%252e"))
            return NULL;
        if (str_eq(segment, "..") && kept.len)
            kept.len--;
        if (!is_dots || text_index + 1 == written.len)
            vec_push(arena, &kept, is_dots ? "" : segment);
    }
    return str_join(arena, &kept, "/");
}

static bool has_control_character(const char *text) {
    for (; *text; text++)
        if (iscntrl((unsigned char)*text))
            return true;
    return false;
}

const char *chart_url_normalise(Arena *arena, const char *text, const char **fault) {
    Url url = url_split(arena, str_copy_n(arena, text, strcspn(text, "#")), URL_STRICT);
    const char *host = str_lower(arena, url.host), *port = normal_port(arena, &url);
    const char *query = strchrnul(url.path, '?');
    const char *path = normal_path(arena, str_copy_n(arena, url.path, query - url.path));
    *fault = !url_is_web(&url) && !str_eq(url.scheme, "oci") ? "must start with https://, http:// or oci://"
             : url.user                                      ? "must hold no user name or password"
             : !is_host(arena, host)                         ? "has no valid host"
             : !port                                         ? "has no valid port"
             : !path                                         ? "has an escaped '..' in its path"
             : has_control_character(text)                   ? "holds a control character"
             : strlen(text) > LONGEST_URL                    ? "is too long"
                                                             : NULL;
    if (*fault)
        return NULL;
    return str_concat(arena, WORDS(url.scheme, "://", host, port, "/", path, query));
}

const char *chart_prefix_normalise(Arena *arena, const char *text, const char **fault) {
    const char *url = chart_url_normalise(arena, text, fault);
    if (url && strpbrk(url, "?*")) {
        *fault = "must be a plain prefix, with no query or wildcard";
        return NULL;
    }
    return url ? url_join(arena, url, "") : NULL;
}

bool chart_prefix_covers(const char *prefix, const char *url) {
    size_t len = strlen(prefix) - 1;
    return strncmp(prefix, url, len) == 0 && strchr("/?", url[len]);
}

bool chart_prefixes_cover(const Strings *prefixes, const char *url) {
    vec_each (prefix, prefixes)
        if (chart_prefix_covers(prefix, url))
            return true;
    return false;
}

static const char *read_prefix(ConfigReader *reader, const Node *at, const char *what, const char *text) {
    const char *fault, *prefix = chart_prefix_normalise(reader->arena, text, &fault);
    if (!prefix)
        reader_fail(reader, at, "%s %s", what, fault);
    return prefix;
}

static ChartCredentials read_credentials(ConfigReader *reader, const Node *entry) {
    reader_keys(reader, entry, "a chart repository's credentials", WORDS("url", "username", "password_file"));
    const char *prefix = read_prefix(reader, entry, "'url'", reader_required(reader, entry, "url"));
    const char *username = reader_required(reader, entry, "username");
    reader_required(reader, entry, "password_file");
    return (ChartCredentials){prefix, username, reader_path(reader, entry, "password_file")};
}

const ChartsConfig *charts_config_read(ConfigReader *reader, const Node *section) {
    reader_keys(reader, section, "charts",
                WORDS("allow", "store", "wait", "credentials", "ca_file", "proxy"));
    ChartsConfig *config = NEW(reader->arena, ChartsConfig);
    const Node *allow = node_get(section, "allow");
    config->allow = reader_strings(reader, section, "allow");
    vec_each_ref (prefix, &config->allow) {
        size_t position = prefix - config->allow.items;
        const Node *at = position < node_items(allow)->len ? allow->list.items[position] : allow;
        *prefix = read_prefix(reader, at, "each entry of 'allow'", *prefix);
    }
    config->store = reader_path(reader, section, "store");
    config->ca_file = reader_path(reader, section, "ca_file");
    const char *proxy = reader_text(reader, section, "proxy");
    config->proxy = str_eq(proxy, "none") ? "" : proxy;
    config->wait = reader_duration(reader, section, "wait", SECONDS(DEFAULT_WAIT_SECONDS));
    vec_each (entry, reader_list(reader, section, "credentials"))
        vec_push(reader->arena, &config->credentials, read_credentials(reader, entry));
    return config;
}
