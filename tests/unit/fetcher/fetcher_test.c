#include "fetcher/fetcher.h"
#include "fetcher/hosts.h"
#include "tests/support/unit.h"

static const char *or_none(const char *text) {
    return text ? text : "none";
}

TEST(an_entry_implies_only_the_hosts_of_its_own_registry) {
    static const struct {
        const char *from, *url;
        bool implied;
    } rows[] = {
        {"oci://ghcr.io/acme/web", "https://pkg-containers.githubusercontent.com/ghcr1/blobs/x", true},
        {"oci://ghcr.io/acme/web", "http://pkg-containers.githubusercontent.com/x", false},
        {"oci://ghcr.io/acme/web", "https://pkg-containers.githubusercontent.com:8443/x", false},
        {"oci://ghcr.io/acme/web", "https://pkg-containers.githubusercontent.com.example.org/x", false},
        {"oci://ghcr.io/acme/web", "https://auth.docker.io/token", false},
        {"oci://ghcr.io/acme/web", "https://ghcr.io/v2/other/web/blobs/x", false},
        {"oci://ghcr.io:5000/acme/web", "https://pkg-containers.githubusercontent.com/x", false},
        {"oci://docker.io/acme/web", "https://auth.docker.io/token", true},
        {"oci://quay.io/acme/web", "https://cdn03.quay.io/x", true},
        {"oci://registry.k8s.io/web", "https://europe-west3-docker.pkg.dev/v2/x", true},
        {"oci://mirror.gcr.io/acme/web", "https://mirror.gcr.io/artifacts-downloads/x", true},
        {"https://github.com/acme/x/releases/download/a.tgz",
         "https://release-assets.githubusercontent.com/x", true},
        {"https://acme.github.io/index.yaml", "https://release-assets.githubusercontent.com/x", false},
        {"https://acme.github.io/index.yaml", "https://github.com/acme/x", false},
        {"oci://quay.io/acme/web", "https://cdn07.quay.io/x", false},
        {"oci://eu.gcr.io/acme/web", "https://us.gcr.io/x", false},
        {"oci://notgcr.io/acme/web", "https://storage.googleapis.com/x", false},
        {"oci://registry.k8s.io/web", "https://prod-registry-k8s-io-a.s3.dualstack.b.elb.amazonaws.com/x",
         false},
        {"http://github.com/acme/x", "https://objects.githubusercontent.com/x", false},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (hosts_imply(arena, rows[i].from, rows[i].url) != rows[i].implied)
            fail_test("%s from %s", rows[i].url, rows[i].from);
}

/* Each entry of the table in docs/charts.md. */
TEST(each_implied_host_is_taken_whole_and_only_from_its_registry) {
    static const char *const rows[][2] = {
        {"github.com", "objects.githubusercontent.com"},
        {"github.com", "release-assets.githubusercontent.com"},
        {"ghcr.io", "pkg-containers.githubusercontent.com"},
        {"docker.io", "auth.docker.io"},
        {"docker.io", "production.cloudfront.docker.com"},
        {"index.docker.io", "production.cloudflare.docker.com"},
        {"registry-1.docker.io",
         "docker-images-prod.6aa30f8b08e16409b46e0173d6de2f56.r2.cloudflarestorage.com"},
        {"quay.io", "cdn.quay.io"},
        {"quay.io", "cdn06.quay.io"},
        {"public.ecr.aws", "d2glxqk2uabbnd.cloudfront.net"},
        {"public.ecr.aws", "d5l0dvt14r5h8.cloudfront.net"},
        {"registry.gitlab.com", "gitlab.com"},
        {"registry.gitlab.com", "cdn.registry.gitlab-static.net"},
        {"registry.gitlab.com", "storage.googleapis.com"},
        {"mcr.microsoft.com", "westeurope.data.mcr.microsoft.com"},
        {"registry.k8s.io", "cdn.registry.k8s.io"},
        {"registry.k8s.io", "us-east4-docker.pkg.dev"},
        {"registry.k8s.io", "prod-registry-k8s-io-eu-west-1.s3.dualstack.eu-west-1.amazonaws.com"},
        {"registry.k8s.io", "storage.googleapis.com"},
        {"gcr.io", "gcr.io"},
        {"eu.gcr.io", "storage.googleapis.com"},
        {"us-docker.pkg.dev", "us-docker.pkg.dev"},
        {"us-docker.pkg.dev", "storage.googleapis.com"},
    };
    static const struct {
        const char *from_start, *from_end, *to_start, *to_end;
        bool implied;
    } spellings[] = {
        {"oci://", "/a/b", "https://", "/x", true},
        {"http://", "/a/b", "https://", "/x", false},
        {"oci://", ":5000/a/b", "https://", "/x", false},
        {"oci://", ".example.org/a/b", "https://", "/x", false},
        {"oci://example.org/", "", "https://", "/x", false},
        {"oci://", "/a/b", "http://", "/x", false},
        {"oci://", "/a/b", "https://", ":8443/x", false},
        {"oci://", "/a/b", "https://", ".example.org/x", false},
        {"oci://", "/a/b", "https://", "@example.org/x", false},
        {"oci://", "/a/b", "https://example.org/", "", false},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        for (size_t j = 0; j < COUNT_OF(spellings); j++) {
            const char *from =
                str_concat(arena, WORDS(spellings[j].from_start, rows[i][0], spellings[j].from_end));
            const char *url =
                str_concat(arena, WORDS(spellings[j].to_start, rows[i][1], spellings[j].to_end));
            if (hosts_imply(arena, from, url) != spellings[j].implied)
                fail_test("%s from %s", url, from);
        }
}

TEST(docker_hub_is_asked_at_its_own_host) {
    assert_string_equal(hosts_registry_api(arena, "oci://docker.io/web", "https"),
                        "https://registry-1.docker.io/v2/library/web");
    assert_string_equal(hosts_registry_api(arena, "oci://index.docker.io/acme/web", "https"),
                        "https://registry-1.docker.io/v2/acme/web");
    assert_string_equal(hosts_registry_api(arena, "oci://example.org:5000/web", "http"),
                        "http://example.org:5000/v2/web");
}

TEST(links_resolve_as_in_a_browser) {
    static const char *const rows[][2] = {
        {"c.tgz", "https://h.example/a/c.tgz"},
        {"../../../c.tgz?x=http://y", "https://h.example/c.tgz?x=http://y"},
        {"/c", "https://h.example/c"},
        {"//Other.example:443/c#d", "https://other.example/c"},
        {"?last=2", "https://h.example/a/b?last=2"},
        {"http://o.example", "http://o.example/"},
        {"https://u:p@o.example/", "none"},
        {"file:///etc/passwd", "none"},
        {"oci://o.example/web", "none"},
        {"c\r\nHost: x", "none"},
    };
    Fetch fetch = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(or_none(fetch_resolve(&fetch, "https://h.example/a/b?q=/", rows[i][0])),
                            rows[i][1]);
}

TEST(a_challenge_gives_its_parameters) {
    const char *challenge =
        "Bearer Realm=\"https://x/t?a=b,c\", service=x.example,scope=\"a:\\\"b\\\":pull,push\"";
    assert_string_equal(challenge_parameter(arena, challenge, "realm"), "https://x/t?a=b,c");
    assert_string_equal(challenge_parameter(arena, challenge, "service"), "x.example");
    assert_string_equal(challenge_parameter(arena, challenge, "scope"), "a:\"b\":pull,push");
    for (const char *const *text = WORDS("", "Bearer", "Bearer a", "Bearer a=\"realm=x", "Bearer a=\"\\");
         *text; text++)
        assert_null(challenge_parameter(arena, *text, "realm"));
}

/* Returns "VERSION=URL ..." for the chart `web`, and "?" if the index may lack some; or the error. */
static const char *listed(const char *text) {
    ChartIndex index;
    if (!index_read(arena, bytes_of(text), &(Strings){(const char *[]){"web"}, 1, 1}, &index, &err))
        return error_format(&err);
    Buf out = buf_new(arena);
    vec_each (entry, (const IndexEntries *)map_get(&index.charts, "web"))
        buf_printf(&out, "%s=%s ", entry.version, entry.url);
    return str_format(arena, "%s%s", out.data, index.is_whole ? "" : "?");
}

TEST(an_index_is_read_for_the_charts_that_are_wanted) {
    static const char *const rows[][2] = {
        {"entries:\n  db: [{version: 9, urls: [x]}]\n  web:\n  - dependencies: [{version: 7, urls: [y]}]\n"
         "    urls: [a, b]\n    version: 1.10\n  - null\n  - {version: 2.0.0}\ngenerated: x\n",
         "1.10=a 2.0.0= "},
        {"{\"entries\": {\"web\": [{\"version\": \"1.0.0\", \"urls\": [\"a\\/b\"]}]}}", "1.0.0=a/b "},
        {"entries:\n  web:\n  - {version: 1.0.0, urls: [a]}\n", "1.0.0=a ?"},
        {"entries:\n  db: &all [{version: 1.0.0}]\n  web: *all\ngenerated: x\n", "?"},
        {"entries:\ngenerated: x\n", ""},
        {"<html>Sign in</html>", "index.yaml: it is no index of charts"},
        {"", "index.yaml: it is no index of charts"},
        {"entries:\n  web:\n  - urls: \"a", "index.yaml:3: found unexpected end of stream"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(listed(rows[i][0]), rows[i][1]);
    Buf deep = buf_new(arena);
    buf_add_str(&deep, "entries: ");
    buf_repeat(&deep, '[', 1 << 20);
    assert_contains(listed(deep.data), "nests too deeply");
}

RUN_TESTS(UNIT_TEST(an_entry_implies_only_the_hosts_of_its_own_registry),
          UNIT_TEST(each_implied_host_is_taken_whole_and_only_from_its_registry),
          UNIT_TEST(docker_hub_is_asked_at_its_own_host), UNIT_TEST(links_resolve_as_in_a_browser),
          UNIT_TEST(a_challenge_gives_its_parameters),
          UNIT_TEST(an_index_is_read_for_the_charts_that_are_wanted))
