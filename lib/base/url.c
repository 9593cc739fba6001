#include "base/url.h"

#include <ctype.h>

#include "base/buf.h"
#include "base/path.h"

bool url_is_web(const Url *url) {
    return str_eq(url->scheme, "http") || str_eq(url->scheme, "https");
}

static void split_authority(Arena *arena, const char *authority, Url *url) {
    const char *at = strrchr(authority, '@'), *host = at ? at + 1 : authority;
    const char *bracket = *host == '[' ? strchr(host, ']') : NULL;
    url->user = at ? str_copy_n(arena, authority, at - authority) : NULL;
    url->port = bracket ? bracket + 1 : strchrnul(host, ':');
    url->host = str_copy_n(arena, host, url->port - host);
}

Url url_split(Arena *arena, const char *text, UrlSyntax syntax) {
    Url url = {0};
    const char *separator = strstr(text, "://"), *start = text, *end;
    if (separator) {
        url.scheme = str_lower(arena, str_copy_n(arena, text, separator - text));
        start = separator + strlen("://");
        end = start + strcspn(start, syntax == URL_STRICT && url_is_web(&url) ? "/?#" : "/");
    } else {
        /* As in git, a colon before any slash starts the path, unless it is in brackets. */
        const char *bracket = memchr(text, ']', strcspn(text, "/"));
        end = bracket ? bracket : text;
        end += strcspn(end, ":/");
        url.scp_form = *end == ':';
    }
    split_authority(arena, str_copy_n(arena, start, end - start), &url);
    url.path = end + url.scp_form;
    return url;
}

const char *url_escape(Arena *arena, const char *text, const char *kept) {
    Buf out = buf_new(arena);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if ((*c < 0x80 && isalnum(*c)) || strchr("-._~", *c) || strchr(kept, *c))
            buf_add_char(&out, (char)*c);
        else
            buf_printf(&out, "%%%02X", *c);
    }
    return out.data;
}

const char *url_unescape(Arena *arena, const char *text) {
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

const char *aws_host(Arena *arena, const char *service, const char *region) {
    const char *domain = str_starts(region, "cn-")     ? "amazonaws.com.cn"
                         : str_starts(region, "eusc-") ? "amazonaws.eu"
                                                       : "amazonaws.com";
    return str_format(arena, "%s.%s.%s", service, region, domain);
}

const char *codecommit_host(Arena *arena, const char *region) {
    return aws_host(arena, "git-codecommit", region);
}

const char *url_identity(Arena *arena, const char *text) {
    Url url = url_split(arena, str_lower(arena, str_trim(arena, text)), URL_LENIENT);
    /* codecommit::REGION://[PROFILE@]REPOSITORY stands for an HTTPS URL. */
    const char *region = url.scheme ? str_after(url.scheme, "codecommit::") : NULL;
    if (region) {
        url.path = str_format(arena, "v1/repos/%s%s%s", url.host, url.port, url.path);
        url.host = codecommit_host(arena, region);
    }
    char *path = path_confine(arena, url.path);
    if (str_ends(path, ".git"))
        path[strlen(path) - strlen(".git")] = '\0';
    return str_format(arena, "%s/%s", url.host, path_confine(arena, path));
}

const char *url_without_credentials(Arena *arena, const char *text) {
    Url url = url_split(arena, text, URL_LENIENT);
    if (!url.scheme)
        return text;
    const char *rest = str_concat(arena, WORDS(url.host, url.port, url.path));
    const char *query = strchrnul(rest, '?');
    const char *ref = strstr(query, "ref=");
    return str_format(arena, "%.*s://%.*s%s%.*s", (int)strlen(url.scheme), text, (int)(query - rest), rest,
                      ref ? "?" : "", ref ? (int)strcspn(ref, "&") : 0, ref ? ref : "");
}

const char *url_join(Arena *arena, const char *base, const char *path) {
    return str_format(arena, "%s%s%s", base, str_ends(base, "/") ? "" : "/", path);
}

bool url_same_repository(Arena *arena, const char *a, const char *b) {
    return *a && *b && str_eq(url_identity(arena, a), url_identity(arena, b));
}
