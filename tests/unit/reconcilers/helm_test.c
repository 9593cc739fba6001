#include "reconcilers/helm/release.h"
#include "tests/support/unit.h"

static const Object *object_of(const char *kind, const char *spec) {
    const Node *manifest = yaml(
        str_format(arena, "{apiVersion: %s/v2, kind: %s, metadata: {name: app, namespace: web}, spec: %s}",
                   GROUP_FLUX_HELM, kind, spec));
    return object_new(arena, identity_of(arena, manifest), manifest);
}

static const char *claims_in(const char *values) {
    HelmClaims claims = helm_claims(
        arena,
        node_at(object_manifest(object_of("HelmRelease", str_format(arena, "{values: %s}", values))),
                "spec.values"),
        false);
    Strings paths = {0};
    vec_each (claim, &claims)
        vec_push(arena, &paths, claim.path);
    return str_join(arena, &paths, " ");
}

TEST(values_show_the_claims_that_helm_would_delete) {
    static const char *const cases[][2] = {
        {"{persistence: {enabled: true}}", "persistence"},
        {"{server: {persistentVolume: {size: 8Gi}}}", "server.persistentVolume"},
        {"{persistence: {config: {size: 1Gi}, tmp: {type: emptyDir}, media: {existingClaim: media}}}",
         "persistence.config"},
        {"{persistence: {enabled: true, existingClaim: ''}}", "persistence"},
        {"{db: {storage: {storageClassName: fast}}}", "db.storage"},
        {"{persistence: {enabled: false, size: 1Gi}}", ""},
        {"{redis: {enabled: false, persistence: {enabled: true}}}", ""},
        {"{persistence: {enabled: true, existingClaim: data}}", ""},
        {"{persistence: {config: {size: 1Gi, retain: true}}}", ""},
        {"{persistence: {enabled: true, annotations: {helm.sh/resource-policy: keep}}}", ""},
        {"{storageSpec: {volumeClaimTemplate: {spec: {storageClassName: fast}}}}", ""},
        {"{storage: {type: s3}, cache: {size: 1Gi}}", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(claims_in(cases[i][0]), cases[i][1]);
}

static const char *summary(const Reinstall *reinstall) {
    if (!reinstall)
        return "";
    return str_format(arena, "%s: %s > %s%s", reinstall->what, reinstall->before, reinstall->after,
                      reinstall->inferred ? "?" : "");
}

#define CHART(name, kind) "chart: {spec: {chart: " name ", sourceRef: {kind: " kind "}}}"

TEST(only_a_change_of_the_effective_target_reinstalls) {
    static const char *const cases[][3] = {
        {"{}", "{releaseName: app, storageNamespace: web}", ""},
        {"{}", "{releaseName: blog}", "release name: app > blog"},
        {"{}", "{targetNamespace: web}", "release name: app > web-app"},
        {"{releaseName: app}", "{releaseName: app, targetNamespace: db}", "target namespace: web > db"},
        {"{}", "{storageNamespace: db}", "storage namespace: web > db"},
        {"{}", "{releaseName: '${APP}'}", "release name: app > ${APP}?"},
        {"{" CHART("a", "HelmRepository") "}", "{" CHART("b", "HelmRepository") "}", "chart: a > b"},
        {"{" CHART("a", "HelmRepository") "}", "{" CHART("mirror/a", "HelmRepository") "}", ""},
        {"{" CHART("./a", "GitRepository") "}", "{" CHART("./b", "GitRepository") "}", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        HelmSide before = {.release = object_of("HelmRelease", cases[i][0])},
                 after = {.release = object_of("HelmRelease", cases[i][1])};
        assert_string_equal(summary(helm_reinstall(arena, before, after)), cases[i][2]);
    }
}

TEST(a_published_chart_is_known_by_its_url) {
    HelmSide before = {object_of("HelmRelease", "{" CHART("blog", "HelmRepository") "}"), NULL, NULL};
    HelmSide after = {object_of("HelmRelease", "{chartRef: {kind: OCIRepository, name: app}}"),
                      object_of("OCIRepository", "{url: 'oci://registry.example.org/charts/blog'}"), NULL};
    assert_string_equal(summary(helm_reinstall(arena, before, after)), "");
    after.chart_source = object_of("OCIRepository", "{url: 'oci://registry.example.org/charts/ghost'}");
    assert_string_equal(summary(helm_reinstall(arena, before, after)), "chart: blog > ghost?");
}

TEST(a_long_release_name_is_shortened_as_flux_does) {
    const char *name = "a-release-whose-name-runs-on-for-more-than-helm-will-ever-store";
    HelmTarget target =
        helm_target(arena, object_of("HelmRelease", str_format(arena, "{releaseName: %s}", name)));
    assert_string_equal(target.name, "a-release-whose-name-runs-on-for-more-th-e200281a40aa");
}

RUN_TESTS(UNIT_TEST(values_show_the_claims_that_helm_would_delete),
          UNIT_TEST(only_a_change_of_the_effective_target_reinstalls),
          UNIT_TEST(a_published_chart_is_known_by_its_url),
          UNIT_TEST(a_long_release_name_is_shortened_as_flux_does))
