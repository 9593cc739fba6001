#include "git/url.h"

#include "base/path.h"

/* codecommit::REGION://[PROFILE@]REPOSITORY stands for an HTTPS URL. */
static const char *expand_codecommit(Arena *arena, const char *url) {
    const char *region = str_after(url, "codecommit::");
    const char *end = region ? strstr(region, "://") : NULL;
    if (!end)
        return url;
    const char *at = strrchr(end, '@');
    return str_format(arena, "https://git-codecommit.%.*s.amazonaws.com%s/v1/repos/%s", (int)(end - region),
                      region, str_starts(region, "cn-") ? ".cn" : "", at ? at + 1 : end + 3);
}

const char *url_identity(Arena *arena, const char *url) {
    url = expand_codecommit(arena, str_lower(arena, str_trim(arena, url)));
    const char *scheme_end = strstr(url, "://");
    const char *host = scheme_end ? scheme_end + 3 : url;
    /* Without a scheme, a colon before any slash starts the path, as in git@host:path. */
    const char *path = host + strcspn(host, scheme_end ? "/" : ":/");
    const char *at = memrchr(host, '@', (size_t)(path - host));
    host = at ? at + 1 : host;
    const char *port = memrchr(host, ':', (size_t)(path - host));
    const char *host_end = port && path[-1] != ']' ? port : path;
    char *clean = path_confine(arena, path + (*path == ':'));
    if (str_ends(clean, ".git"))
        clean[strlen(clean) - strlen(".git")] = '\0';
    return str_format(arena, "%.*s/%s", (int)(host_end - host), host, path_confine(arena, clean));
}

const char *url_without_credentials(Arena *arena, const char *url) {
    const char *scheme_end = strstr(url, "://");
    if (!scheme_end)
        return url;
    const char *host = scheme_end + strlen("://");
    const char *at = memrchr(host, '@', strcspn(host, "/"));
    const char *rest = at ? at + 1 : host;
    const char *query = strchrnul(rest, '?');
    const char *ref = strstr(query, "ref=");
    return str_format(arena, "%.*s%.*s%s%.*s", (int)(host - url), url, (int)(query - rest), rest,
                      ref ? "?" : "", ref ? (int)strcspn(ref, "&") : 0, ref ? ref : "");
}
