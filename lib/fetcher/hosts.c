#include "fetcher/hosts.h"

#include "base/glob.h"
#include "base/url.h"

#define DOCKER_HUB "docker.io", "index.docker.io", "registry-1.docker.io"

/* Globs for hosts, which are reached only over HTTPS on its own port. */
static const struct {
    const char *const *from, *const *to;
} implied[] = {
    {WORDS("github.com"), WORDS("objects.githubusercontent.com", "release-assets.githubusercontent.com")},
    {WORDS("ghcr.io"), WORDS("pkg-containers.githubusercontent.com")},
    {WORDS(DOCKER_HUB),
     WORDS("auth.docker.io", "production.cloudflare.docker.com", "production.cloudfront.docker.com",
           "docker-images-prod.6aa30f8b08e16409b46e0173d6de2f56.r2.cloudflarestorage.com")},
    {WORDS("quay.io"), WORDS("cdn.quay.io", "cdn0[1-6].quay.io")},
    {WORDS("public.ecr.aws"), WORDS("d2glxqk2uabbnd.cloudfront.net", "d5l0dvt14r5h8.cloudfront.net")},
    {WORDS("registry.gitlab.com"), WORDS("gitlab.com", "cdn.registry.gitlab-static.net")},
    {WORDS("mcr.microsoft.com"), WORDS("*.data.mcr.microsoft.com")},
    {WORDS("registry.k8s.io"),
     WORDS("cdn.registry.k8s.io", "*-docker.pkg.dev", "prod-registry-k8s-io-*.s3.dualstack.*.amazonaws.com")},
    {WORDS("gcr.io", "*.gcr.io", "*-docker.pkg.dev", "registry.k8s.io", "registry.gitlab.com"),
     WORDS("storage.googleapis.com")},
};

/* These serve blobs themselves, from paths outside the repository's. */
static const char *const *const own_downloads = WORDS("gcr.io", "*.gcr.io", "*-docker.pkg.dev");

static size_t count_dots(const char *text) {
    size_t dots = 0;
    for (; *text; text++)
        dots += *text == '.';
    return dots;
}

/* A star stands within one label. Across several, it would take in names that anyone can get. */
static bool matches_any(const char *const *patterns, const Url *url) {
    for (; *patterns && !*url->port; patterns++)
        if (count_dots(*patterns) == count_dots(url->host) && glob_matches(*patterns, url->host))
            return true;
    return false;
}

bool hosts_imply(Arena *arena, const char *from, const char *url) {
    Url source = url_split(arena, from, URL_STRICT), target = url_split(arena, url, URL_STRICT);
    if (str_eq(source.scheme, "http") || !str_eq(target.scheme, "https"))
        return false;
    for (size_t i = 0; i < COUNT_OF(implied); i++)
        if (matches_any(implied[i].from, &source) && matches_any(implied[i].to, &target))
            return true;
    return matches_any(own_downloads, &source) && matches_any(WORDS(source.host), &target);
}

const char *hosts_registry_api(Arena *arena, const char *repository, const char *scheme) {
    Url url = url_split(arena, repository, URL_STRICT);
    if (!matches_any(WORDS(DOCKER_HUB), &url))
        return str_format(arena, "%s://%s%s/v2%s", scheme, url.host, url.port, url.path);
    return str_format(arena, "%s://registry-1.docker.io/v2%s%s", scheme,
                      strchr(url.path + 1, '/') ? "" : "/library", url.path);
}
