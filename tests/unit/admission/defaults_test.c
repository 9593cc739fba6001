#include "admission/defaults.h"
#include "openapi/object_view.h"
#include "syntax/quantity.h"
#include "tests/support/schemas.h"

/* "true", "false", "unknown" or "error". */
static const char *outcome(Catalog *catalog, const char *text, bool is_live, const char *expression) {
    Node *manifest = node_clone(arena, yaml(text));
    Identity id = identity_of(arena, manifest);
    admission_apply_defaults(arena, catalog_find_for(catalog, manifest), id, is_live, manifest);
    const CelProgram *program = cel_compile(arena, expression, WORDS("o"), CEL_BOOL, NOWHERE, &err);
    assert_non_null(program);
    ObjectView view = object_view(VALIDATE_VARIABLES, id);
    CelValue result = cel_eval(arena, program, (CelValue[]){object_view_value(&view, manifest)});
    const char *name = result.kind == CEL_UNKNOWN ? "unknown"
                       : result.kind == CEL_ERROR ? "error"
                       : result.truth             ? "true"
                                                  : "false";
    return str_format(arena, "%s: %s", name, expression);
}

static void expect(Catalog *catalog, const char *text, const char *wanted, const char *expression) {
    assert_string_equal(outcome(catalog, text, false, expression),
                        str_format(arena, "%s: %s", wanted, expression));
}

#define POD "o.spec.template.spec"
#define CONTAINER POD ".containers[0]"

TEST(a_workload_is_seen_as_go_writes_it) {
    static const char *const cases[][4] = {
        {"", "", "true", "o.spec.replicas == 1 && o.spec.strategy.rollingUpdate.maxSurge == '25%'"},
        {"", "", "true", CONTAINER ".resources == {} && " POD ".securityContext == {}"},
        {"", "", "false", "has(" CONTAINER ".securityContext) || has(" POD ".serviceAccountName)"},
        {"", "hostNetwork: false, volumes: []", "false", "has(" POD ".hostNetwork) || has(" POD ".volumes)"},
        {"securityContext: {privileged: false, runAsUser: 0}", "", "true",
         CONTAINER ".securityContext == {'privileged': false, 'runAsUser': 0}"},
        {"", "hostname: ''", "unknown", "has(" POD ".hostname)"},
        {"resources: {limits: {cpu: 0.5, memory: 1024Mi}}", "", "true",
         CONTAINER ".resources == {'limits': {'cpu': '500m', 'memory': '1Gi'}}"},
        {"ports: [{containerPort: 80}]", "", "true", CONTAINER ".ports[0].protocol == 'TCP'"},
        {"", "tolerations: [{key: a}]", "false", "has(" POD ".tolerations[0].operator)"},
        {"", "", "true", "o.spec.strategy.type == 'RollingUpdate'"},
        {"", "", "unknown", "o.status.replicas > 0 || o.metadata.generation > 1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect(catalog_new(arena, ANY_VERSION, ANY_VERSION), deployment_text(cases[i][0], cases[i][1]),
               cases[i][2], cases[i][3]);
}

static const char *pod_with(const char *container) {
    return str_format(arena, "spec: {containers: [{name: c, %s}], volumes: [{name: v, hostPath: {path: /}}]}",
                      container);
}

TEST(other_kinds_get_what_the_server_and_its_plugins_add) {
    const char *const cases[][5] = {
        {"v1", "Pod", pod_with("image: 'r:5000/a'"), "true",
         "o.spec.containers[0].imagePullPolicy == 'Always'"},
        {"v1", "Pod", pod_with("image: 'A:latest'"), "unknown",
         "o.spec.containers[0].imagePullPolicy == 'Always'"},
        {"v1", "Pod", pod_with("image: 'a:latest2'"), "false",
         "o.spec.containers[0].imagePullPolicy == 'Always'"},
        {"v1", "Pod", pod_with("image: 'a@sha256:0'"), "false",
         "o.spec.containers[0].imagePullPolicy == 'Always'"},
        {"v1", "Pod", pod_with("image: 'a:${TAG}'"), "unknown",
         "o.spec.containers[0].imagePullPolicy == 'Always'"},
        {"v1", "Pod", pod_with("resources: {limits: {cpu: 1}}"), "true",
         "o.spec.containers[0].resources.requests.cpu == '1'"},
        {"v1", "Pod", pod_with(""), "false", "o.spec.volumes.all(v, !has(v.hostPath))"},
        {"v1", "Pod", pod_with(""), "unknown", "o.spec.volumes.exists(v, has(v.projected))"},
        {"v1", "Pod", pod_with(""), "unknown", "o.spec.volumes.size() == 1"},
        {"v1", "Service", "spec: {ports: [{port: 80}]}", "true",
         "o.spec.type == 'ClusterIP' && o.spec.ports[0].targetPort == 80"},
        {"v1", "Service", "spec: {}", "unknown", "has(o.spec.clusterIP)"},
        {"v1", "Secret", "stringData: {a: b}", "true", "o.data.a == 'Yg==' && !has(o.stringData)"},
        {"v1", "PersistentVolumeClaim", "spec: {}", "unknown", "has(o.spec.storageClassName)"},
        {"rbac.authorization.k8s.io/v1", "Role", "rules: []", "unknown", "o.rules.all(r, has(r.verbs))"},
        {"v1", "LimitRange", "spec: {limits: [{type: Container}]}", "unknown",
         "has(o.spec.limits[0].default)"},
        {"example.org/v1", "Unseen", "spec: {a: 1}", "unknown", "has(o.spec.b)"},
        {"example.org/v1", "Unseen", "spec: {a: 1}", "false", "o.spec.a == 2 || has(o.metadata.labels)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect(catalog_new(arena, ANY_VERSION, ANY_VERSION),
               object_text(cases[i][0], cases[i][1], cases[i][2]), cases[i][3], cases[i][4]);
}

TEST(a_custom_object_gets_the_defaults_of_its_definition) {
    Catalog *catalog =
        catalog_with_thing("{type: object, properties: {c: {type: boolean}, d: {type: string}, "
                           "a: {type: object, default: {}, properties: {b: {type: integer, default: 3}}}}}");
    expect(catalog, thing_text("{c: false, d: null}"), "true", "o.spec == {'a': {'b': 3}, 'c': false}");
}

TEST(controllers_may_have_changed_a_live_object) {
    Catalog *catalog = catalog_new(arena, ANY_VERSION, ANY_VERSION);
    const char *deployment = deployment_text("", "");
    assert_string_equal(outcome(catalog, deployment, true, "o.spec.replicas == 1"),
                        "unknown: o.spec.replicas == 1");
    assert_string_equal(outcome(catalog, deployment, true, "'a' in o.metadata.annotations"),
                        "false: 'a' in o.metadata.annotations");
}

TEST(quantities_are_respelt_as_kubernetes_stores_them) {
    static const char *const cases[][2] = {
        {"0", "0"},           {"0Gi", "0"},        {"1000m", "1"},   {"1.5", "1500m"},  {"2000", "2k"},
        {"1536Mi", "1536Mi"}, {"1.5Gi", "1536Mi"}, {"0.5Ki", "512"}, {"1.5Ki", "1536"}, {"2048Ki", "2Mi"},
        {"100M", "100M"},     {"1e3", "?"},        {"1u", "?"},      {"1.500", "?"},    {"x", "?"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(str_or(quantity_canonical(arena, cases[i][0]), "?"), cases[i][1]);
}

RUN_TESTS(UNIT_TEST(a_workload_is_seen_as_go_writes_it),
          UNIT_TEST(other_kinds_get_what_the_server_and_its_plugins_add),
          UNIT_TEST(a_custom_object_gets_the_defaults_of_its_definition),
          UNIT_TEST(controllers_may_have_changed_a_live_object),
          UNIT_TEST(quantities_are_respelt_as_kubernetes_stores_them))
