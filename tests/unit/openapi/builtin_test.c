#include "syntax/format.h"
#include "tests/support/schemas.h"

#define POD "spec.template.spec."
#define CONTAINER POD "containers[0]."

static const char *on(Version kubernetes, Version flux, const char *manifest) {
    return problems_of(catalog_new(arena, kubernetes, flux), manifest, VALIDATE_VARIABLES | VALIDATE_FLUX);
}

static const char *verdict(const char *manifest) {
    return on(ANY_VERSION, ANY_VERSION, manifest);
}

static SchemaProblem only_problem(const char *manifest) {
    SchemaProblems problems =
        validation_of(catalog_new(arena, ANY_VERSION, ANY_VERSION), manifest, 0).problems;
    assert_int_equal(problems.len, 1);
    return problems.items[0];
}

TEST(pods_are_held_to_the_rules_of_the_server) {
    static const char *const cases[][3] = {
        {"", "", ""},
        {"env: [{name: A, value: 1}]", "", CONTAINER "env[0].value must be a string, not an integer"},
        {"env: [{name: A}, {name: A}]", "", CONTAINER "env[1] repeats the name \"A\" of an earlier entry"},
        {"env: [{name: A, value: '', valueFrom: {fieldRef: {fieldPath: status.podIP}}}]", "", ""},
        {"env: [{name: A, value: a, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]", "",
         CONTAINER "env[0].valueFrom may not be set when value is set"},
        {"env: [null]", "", CONTAINER "env[0].name is required"},
        {"ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]", "", ""},
        {"ports: [{containerPort: 53}, {containerPort: 53, protocol: TCP}]", "",
         CONTAINER "ports[1] repeats the containerPort \"53\" and protocol \"TCP\" of an earlier entry"},
        {"ports: [{containerPort: 70000}]", "",
         CONTAINER "ports[0].containerPort must be at most 65535, not 70000"},
        {"ports: [{containerPort: 80.0, hostPort: 0, name: ''}]", "", ""},
        {"imagePullPolicy: always", "",
         CONTAINER "imagePullPolicy must be Always, IfNotPresent or Never, not \"always\""},
        {"resources: {limits: {memory: 1GB}}", "",
         CONTAINER "resources.limits.memory must be a quantity, not \"1GB\""},
        {"resources: {limits: {cpu: 0.1}, requests: {cpu: 100m}}", "", ""},
        {"resources: {limits: {memory: 1G}, requests: {memory: 1Gi}}", "",
         CONTAINER "resources.limits.memory is 1G, less than requests.memory, which is 1Gi"},
        {"livenessProbe: {periodSeconds: 1}", "",
         CONTAINER "livenessProbe needs exec, grpc, httpGet or tcpSocket"},
        {"volumeMounts: [{name: v, mountPath: /v}]", "volumes: [{name: v}]", ""},
        {"volumeMounts: [{name: v, mountPath: /v}]", "",
         CONTAINER "volumeMounts[0].name names no volume of the pod: \"v\""},
        {"", "volumes: [{name: v, emptyDir: {}, secret: {secretName: s}}]",
         POD "volumes[0].secret may not be set together with emptyDir"},
        {"", "initContainers: [{name: c, image: i}]",
         POD "initContainers[0].name is also a container's name: \"c\""},
        {"", "restartPolicy: Never", POD "restartPolicy must be Always, not \"Never\""},
        {"", "tolerations: [{operator: Exists}], nodeSelector: null", ""},
        {"", "priority: 4294967297", "?" POD "priority is too large"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(verdict(deployment_text(cases[i][0], cases[i][1])), cases[i][2]);
}

TEST(other_kinds_are_held_to_theirs) {
    static const char *const cases[][4] = {
        {"autoscaling/v2", "HorizontalPodAutoscaler",
         "spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, metrics: "
         "[{type: Pods, pods: "
         "{metric: {name: m, selector: {matchLabels: {job: a/b}}}, target: {type: AverageValue, "
         "averageValue: 1}}}]}",
         "?spec.metrics[0].pods.metric.selector.matchLabels.job is not a valid label value: \"a/b\""},
        {"v1", "Service", "spec: {clusterIP: None}", ""},
        {"v1", "Service", "spec: {type: NodePort}", "spec.ports is required"},
        {"v1", "Service", "spec: {ports: [{port: 1, name: a}, {port: 2}]}",
         "spec.ports[1].name is required in a Service with several ports"},
        {"v1", "Service", "spec: {ports: [{port: 1, nodePort: 30000}]}",
         "spec.ports[0].nodePort may not be set when type is ClusterIP"},
        {"v1", "Service", "spec: {ports: [{port: 1, targetPort: '80'}]}",
         "spec.ports[0].targetPort is not a port's name: \"80\""},
        {"v1", "ConfigMap", "data: {a: yes, b: 2026-01-02}, status: {}", ""},
        {"v1", "ConfigMap", "data: {a/b: c}", "data has a key that is not a valid data key: \"a/b\""},
        {"v1", "Secret", "type: kubernetes.io/tls, stringData: {tls.crt: a}",
         "type kubernetes.io/tls needs the key tls.key"},
        {"v1", "PersistentVolumeClaim",
         "spec: {accessModes: [ReadWriteOnce], resources: {requests: {size: 1}}}, status: {a: b}",
         "spec.resources.requests.storage is required"},
        {"batch/v1", "Job", "spec: {template: {spec: {containers: [{name: c, image: i}]}}}",
         POD "restartPolicy must be Never or OnFailure, not \"Always\""},
        {"apps/v1", "StatefulSet",
         "spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: c}}, spec: {containers: "
         "[{name: c, image: i, "
         "volumeMounts: [{name: v, mountPath: /v}]}]}}, volumeClaimTemplates: [{metadata: {name: v}, spec: "
         "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}}]}",
         "spec.selector.matchLabels.a does not match the template's labels, which have \"c\""},
        {"networking.k8s.io/v1", "Ingress",
         "spec: {rules: [{http: {paths: [{path: /, backend: {service: {name: s, port: {number: 1}}}}]}}]}",
         "spec.rules[0].http.paths[0].pathType is required"},
        {"rbac.authorization.k8s.io/v1", "ClusterRoleBinding",
         "roleRef: {kind: ClusterRole, name: r}, subjects: [{kind: ServiceAccount, name: s}]",
         "subjects[0].namespace is required"},
        {"source.toolkit.fluxcd.io/v1", "GitRepository", "spec: {interval: 1d, url: 'ssh://h/r'}",
         "spec.interval may not be \"1d\""},
        {"helm.toolkit.fluxcd.io/v2", "HelmRelease", "spec: {interval: 1h, values: null}",
         "spec breaks a rule of its kind: either chart or chartRef must be set"},
        {"notification.toolkit.fluxcd.io/v1beta3", "Alert",
         "spec: {providerRef: {name: p}, eventSources: [{kind: FluxInstance, name: f}]}", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(verdict(object_text(cases[i][0], cases[i][1], cases[i][2])), cases[i][3]);
}

TEST(names_follow_their_kind) {
    assert_string_equal(verdict("{apiVersion: v1, kind: ConfigMap, metadata: {name: a.b, namespace: n}}"),
                        "");
    assert_string_equal(verdict("{apiVersion: v1, kind: Namespace, metadata: {name: a.b}}"),
                        "metadata.name is not a DNS label: \"a.b\"");
    assert_string_equal(verdict("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: "
                                "{name: 'A:b', namespace: _}}"),
                        "");
    assert_contains(verdict("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"),
                    "metadata.namespace is required");
    const char *service =
        "{apiVersion: v1, kind: Service, metadata: {name: 2fa, namespace: n}, spec: {clusterIP: None}}";
    assert_contains(on((Version){1, 35}, ANY_VERSION, service), "metadata.name is not a DNS label");
    assert_string_equal(on((Version){1, 36}, ANY_VERSION, service), "");
}

TEST(a_misplaced_field_is_one_problem_with_its_line_and_its_home) {
    SchemaProblem problem =
        only_problem("apiVersion: batch/v1\nkind: Job\nmetadata: {name: x}\nspec:\n  template:\n"
                     "    spec:\n      restartPolicy: Never\n    containers:\n    - {name: c, image: i}\n");
    assert_null(problem.doubt);
    assert_int_equal(problem.at.line, 8);
    assert_string_equal(problem.fix, "check its indentation: containers belongs under spec.template.spec");
    assert_string_equal(only_problem(deployment_text("", "ports: []")).fix,
                        "check its indentation: ports belongs under spec.template.spec.containers[]");
    assert_string_equal(only_problem(deployment_text("imagePulPolicy: Never", "")).fix,
                        "spell it imagePullPolicy");
}

TEST(an_unknown_field_is_certain_only_if_no_newer_release_could_have_it) {
    const Version covered = {1, 30}, newer = {1, 99};
    const char *novel = deployment_text("", "quantumTunnel: true"),
               *typo = deployment_text("", "volumse: []");
    assert_string_equal(on(covered, ANY_VERSION, novel), POD "quantumTunnel is an unknown field");
    assert_string_equal(verdict(novel), "?" POD "quantumTunnel is an unknown field");
    assert_string_equal(on(newer, ANY_VERSION, novel), "?" POD "quantumTunnel is an unknown field");
    assert_string_equal(on(newer, ANY_VERSION, typo), POD "volumse is an unknown field");
    assert_string_equal(on(newer, ANY_VERSION, deployment_text("", "workingDir: /")),
                        "?" POD "workingDir is an unknown field");
    assert_string_equal(verdict(deployment_text("", "quantum_tunnel: true")),
                        POD "quantum_tunnel is an unknown field");
    const char *recent = deployment_text("", "schedulingGroup: {}");
    assert_string_equal(verdict(recent), "");
    assert_string_equal(on((Version){1, 34}, ANY_VERSION, recent), POD "schedulingGroup is an unknown field");
}

TEST(api_versions_are_judged_by_the_clusters_release) {
    const char *cron = object_text("batch/v1beta1", "CronJob", "");
    assert_string_equal(on((Version){1, 24}, ANY_VERSION, cron), "");
    assert_string_equal(on((Version){1, 25}, ANY_VERSION, cron),
                        "apiVersion batch/v1beta1 is not served since Kubernetes 1.25");
    assert_string_equal(verdict(cron), "?apiVersion batch/v1beta1 is not served since Kubernetes 1.25");
    const char *release = object_text("helm.toolkit.fluxcd.io/v2beta2", "HelmRelease", "");
    assert_string_equal(on(ANY_VERSION, (Version){2, 7}, release), "");
    assert_string_equal(on(ANY_VERSION, (Version){2, 8}, release),
                        "apiVersion helm.toolkit.fluxcd.io/v2beta2 is not served since Flux 2.8");
    assert_contains(on(ANY_VERSION, (Version){2, 1}, release), "is not served before Flux 2.2");
}

TEST(a_kind_that_its_group_cannot_have_is_refused) {
    assert_string_equal(only_problem(object_text("v1", "Deployment", "")).fix, "use apiVersion apps/v1");
    assert_string_equal(only_problem(object_text("app/v1", "Deployment", "")).fix, "use apiVersion apps/v1");
    assert_string_equal(only_problem(object_text("v1", "Configmap", "")).fix, "spell it ConfigMap");
    assert_string_equal(verdict(object_text("serving.knative.dev/v1", "Service", "spec: 1")), "");
    assert_string_equal(verdict(object_text("resource.k8s.io/v1beta1", "ResourceClaim", "")), "");
}

TEST(what_git_does_not_know_fits_any_field) {
    const char *manifest =
        deployment_text("ports: [{containerPort: '${P}'}, {containerPort: '${P}'}], resources: '${R}', "
                        "volumeMounts: [{name: v, mountPath: /v}]",
                        "volumes: [{name: '${V}'}], nodeSelector: {'${K}': 'x-${V}'}");
    assert_string_equal(verdict(manifest), "");
    assert_contains(problems_of(catalog_new(arena, ANY_VERSION, ANY_VERSION), manifest, 0),
                    "resources must be a map");
    assert_string_equal(problems_of(catalog_new(arena, ANY_VERSION, ANY_VERSION),
                                    deployment_text("envFrom: [{secretRef: {name: 's-${SOPS_HASH}'}}]", ""),
                                    0),
                        "");
    assert_string_equal(
        verdict(object_text("v1", "Secret", "data: {a: 'ENC[AES256_GCM,data:x]'}, sops: {mac: x}")), "");
}

TEST(a_patch_of_a_live_object_may_lack_required_fields) {
    const char *patch =
        "{apiVersion: apps/v1, kind: Deployment, spec: {replicas: 3}, metadata: {name: coredns, namespace: "
        "kube-system, creationTimestamp: 'null', annotations: {kustomize.toolkit.fluxcd.io/ssa: merge}}}";
    assert_string_equal(verdict(patch), "");
    assert_string_equal(verdict(str_replace(arena, patch, "replicas", "replica")),
                        "spec.replica is an unknown field");
    assert_contains(verdict(str_replace(arena, patch, "merge", "override")), "spec.selector is required");
}

TEST(a_secrets_values_are_never_shown) {
    const char *said = verdict(
        object_text("v1", "Secret", "data: {a: hunter2!}, stringData: {b: 31337}, immutable: hunter3"));
    assert_string_equal(said, "data.a is not base64\nstringData.b must be a string, not an "
                              "integer\nimmutable must be true or false, not a string");
}

TEST(a_problems_key_outlives_its_position) {
    assert_string_equal(only_problem(deployment_text("args: [1]", "")).key,
                        only_problem(deployment_text("args: [a, 1]", "")).key);
}

TEST(a_valid_object_costs_no_memory) {
    Catalog *catalog = catalog_new(arena, ANY_VERSION, ANY_VERSION);
    const Node *manifest = yaml(deployment_text("env: [{name: A}, {name: B}], resources: {limits: {cpu: 1}}",
                                                "volumes: [{name: v}]"));
    Scratch scratch = {.arena = arena};
    const KindSchema *kind = catalog_find_for(catalog, manifest);
    validate_manifest(arena, &scratch, kind, manifest, 0);
    size_t used = arena_bytes_in_use();
    for (int i = 0; i < 5000; i++)
        assert_int_equal(validate_manifest(arena, &scratch, kind, manifest, 0).problems.len, 0);
    assert_int_equal(arena_bytes_in_use(), used);
}

TEST(scopes_agree_with_the_tables) {
    size_t count;
    const BuiltinKind *kinds = builtin_kind_list(&count);
    for (const BuiltinKind *kind = kinds; kind < kinds + count; kind++) {
        const char *name = schema_text(&builtin_tables, kind->kind);
        if (openapi_scope(schema_text(&builtin_tables, kind->group), name) !=
            (kind->namespaced ? SCOPE_NAMESPACED : SCOPE_CLUSTER))
            fail_test("openapi_scope is wrong about %s", name);
    }
    assert_int_equal(openapi_scope("cert-manager.io", "ClusterIssuer"), SCOPE_CLUSTER);
    assert_int_equal(openapi_scope("cert-manager.io", "Cluster"), SCOPE_UNKNOWN);
}

TEST(formats_tell_good_text_from_bad) {
    static const struct {
        Format format;
        const char *good, *bad;
    } cases[] = {
        {FORMAT_CRON, "*/5 1-3,7 ? JAN mon-fri", "* * * *"},
        {FORMAT_CRON, "@daily", "0 0 * * 7"},
        {FORMAT_CRON, "TZ=UTC 0 0 1 1 0", "0 0 0 * *"},
        {FORMAT_CRON, " 0  0 * * * ", "*/0 * * * *"},
        {FORMAT_QUALIFIED_NAME, "example.org/A_b", "Example.org/a"},
        {FORMAT_ANNOTATION_KEY, "Example.org/a", "a/b/c"},
        {FORMAT_DNS_SUBDOMAIN, "a-1.b", "a-.b"},
        {FORMAT_LABEL_VALUE, "", "1.0+build"},
        {FORMAT_BASE64, "YWJj\nZA==", "YWJjZA"},
        {FORMAT_CIDR, "2001:db8::/64", "10.0.0.0/33"},
        {FORMAT_IP, "010.0.0.1", "10.0.0.256"},
        {FORMAT_SHARE, "100%", "101%"},
        {FORMAT_RELATIVE_PATH, "a/..b", "a/../b"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (!format_fits(cases[i].format, cases[i].good) || format_fits(cases[i].format, cases[i].bad))
            fail_test("\"%s\" or \"%s\" is misjudged", cases[i].good, cases[i].bad);
}

RUN_TESTS(UNIT_TEST(pods_are_held_to_the_rules_of_the_server), UNIT_TEST(other_kinds_are_held_to_theirs),
          UNIT_TEST(names_follow_their_kind),
          UNIT_TEST(a_misplaced_field_is_one_problem_with_its_line_and_its_home),
          UNIT_TEST(an_unknown_field_is_certain_only_if_no_newer_release_could_have_it),
          UNIT_TEST(api_versions_are_judged_by_the_clusters_release),
          UNIT_TEST(a_kind_that_its_group_cannot_have_is_refused),
          UNIT_TEST(what_git_does_not_know_fits_any_field),
          UNIT_TEST(a_patch_of_a_live_object_may_lack_required_fields),
          UNIT_TEST(a_secrets_values_are_never_shown), UNIT_TEST(a_problems_key_outlives_its_position),
          UNIT_TEST(a_valid_object_costs_no_memory), UNIT_TEST(scopes_agree_with_the_tables),
          UNIT_TEST(formats_tell_good_text_from_bad))
