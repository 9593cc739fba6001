#include "base/buf.h"
#include "tests/support/overlay.h"

#define POD "spec.template.spec"
#define RBAC "rbac.authorization.k8s.io/v1"
#define MOUNTS(name) "volumes: [{configMap: {name: " name "}}]"

TEST(a_namespace_spares_only_the_kinds_that_kustomize_knows_as_cluster_scoped) {
    assert_values(EDIT(CONFIG_MAP("a", "") OBJECT("v1", "Namespace", "name: old", "")
                           OBJECT("cert-manager.io/v1", "ClusterIssuer", "name: i", ""),
                       "namespace: ns"),
                  "metadata", "{'name':'a','namespace':'ns'} {'name':'ns'} {'name':'i','namespace':'ns'}");
}

TEST(subjects_follow_their_service_account) {
    assert_values(EDIT(OBJECT("v1", "ServiceAccount", "name: sa", "")
                           OBJECT(RBAC, "ClusterRoleBinding", "name: b",
                                  "subjects: [{name: sa}, {name: default}, {name: other, namespace: x}]"),
                       "namespace: ns\nnamePrefix: p-"),
                  "subjects",
                  "- "
                  "[{'name':'p-sa','namespace':'ns'},{'name':'default','namespace':'ns'},{'name':'other','"
                  "namespace':'x'}]");
}

TEST(a_reference_follows_the_object_of_its_own_overlay) {
    assert_values(BUILD("app/kustomization.yaml", "resources: [../a, ../b]", "a/kustomization.yaml",
                        "resources: [../base]\nnamePrefix: a-", "b/kustomization.yaml",
                        "resources: [../base]\nnamePrefix: b-", "base/kustomization.yaml",
                        "resources: [in.yaml]", "base/in.yaml",
                        CONFIG_MAP("c", "") DEPLOYMENT("d", MOUNTS("c"))),
                  POD ".volumes", "- [{'configMap':{'name':'a-c'}}] - [{'configMap':{'name':'b-c'}}]");
}

TEST(a_reference_does_not_cross_namespaces) {
    assert_values(EDIT(CONFIG_MAP("c, namespace: other", "") DEPLOYMENT("d", MOUNTS("c")), "namePrefix: p-"),
                  POD ".volumes", "- [{'configMap':{'name':'c'}}]");
}

TEST(configurations_and_crds_add_references) {
#define WIDGET CONFIG_MAP("c", "") OBJECT("x/v1", "Widget", "name: w", "ref: {name: c}")
    assert_values(BUILD(OVERLAY(WIDGET, "namePrefix: p-\nconfigurations: [c.yaml]"), "app/c.yaml",
                        "nameReference: [{kind: ConfigMap, fieldSpecs: [{kind: Widget, path: ref/name}]}]"),
                  "ref.name", "- 'p-c'");
    assert_values(
        BUILD(OVERLAY(WIDGET, "namePrefix: p-\ncrds: [c.yaml]"), "app/c.yaml",
              "x.Widget: {Schema: {properties: {apiVersion: {}, kind: {}, metadata: {},\n"
              "  ref: {x-kubernetes-object-ref-api-version: v1, x-kubernetes-object-ref-kind: ConfigMap}}}}"),
        "ref.name", "- 'p-c'");
    assert_contains(BUILD_ERROR(OVERLAY("", "crds: [c.yaml]"), "app/c.yaml",
                                "T: {Schema: {properties: {apiVersion: {}, kind: {}, metadata: {$ref: T}}}}"),
                    "limits.nesting");
    assert_contains(
        BUILD_ERROR(OVERLAY("", "configurations: [c.yaml]"), "app/c.yaml", "images: []\nimages: []"),
        "app/c.yaml:2: the key 'images' is already set on line 1");
    assert_contains(BUILD_ERROR(OVERLAY("", "configurations: [c.yaml]"), "app/c.yaml",
                                "images: [{<<: {path: a}, path: b}]"),
                    "the key 'path' is set here, and by '<<' too");
}

TEST(labels_reach_selectors_and_templates_only_on_request) {
#define LABELLED(more)                                                                                       \
    EDIT(OBJECT("apps/v1", "Deployment", "name: d", ""), "labels: [{pairs: {a: b}, " more "}]")
    assert_values(LABELLED(""), "spec", "-");
    assert_values(LABELLED("includeTemplates: true"), "spec",
                  "{'template':{'metadata':{'labels':{'a':'b'}}}}");
    assert_values(LABELLED("includeSelectors: true"), "spec.selector", "{'matchLabels':{'a':'b'}}");
    assert_values(LABELLED("fields: [{path: spec/x\\/y, create: true}]"), "spec", "{'x/y':{'a':'b'}}");
}

TEST(a_later_edit_of_a_common_label_changes_the_selector_too) {
    assert_values(BUILD("app/kustomization.yaml", "resources: [../base]\nlabels: [{pairs: {a: new}}]",
                        "base/kustomization.yaml", "resources: [in.yaml]\ncommonLabels: {a: old}",
                        "base/in.yaml", DEPLOYMENT("d", "")),
                  "spec.selector.matchLabels.a", "'new'");
}

TEST(images_change_by_name_tag_and_digest) {
    assert_values(
        EDIT(DEPLOYMENT("d", "containers: [{image: 'host:5000/a:1'}, {image: 'b:1@sha256:0'}, {image: bb}]"),
             "images: [{name: 'host:5000/a', digest: 'sha256:f'}, {name: b, newName: c, newTag: '2'}]"),
        POD ".containers", "[{'image':'host:5000/a@sha256:f'},{'image':'c:2'},{'image':'bb'}]");
}

TEST(each_image_entry_sees_what_those_before_it_made) {
    assert_values(EDIT(DEPLOYMENT("d", "containers: [{image: 'h.io/a:1'}, {image: 'other/a:1'}]"),
                       "images: [{name: h.io/a, newName: x/b}, {name: x/b, tagSuffix: -s}, {name: x.b, "
                       "newName: c}, {name: c, tagSuffix: -t}]"),
                  POD ".containers", "[{'image':'c:1-s-s-t-t'},{'image':'other/a:1'}]");
}

TEST(replicas_need_an_object_that_has_them) {
    assert_values(EDIT(DEPLOYMENT("d", ""), "namePrefix: p-\nreplicas: [{name: d, count: 3}]"),
                  "spec.replicas", "3");
    assert_contains(EDIT_ERROR(CONFIG_MAP("d", ""), "replicas: [{name: d, count: 3}]"),
                    "nothing that has replicas is named \"d\"");
}

TEST(builtin_plugins_run_and_others_do_not) {
    assert_values(
        BUILD(OVERLAY(CONFIG_MAP("a, namespace: kept", ""), "generators: [g.yaml]\ntransformers: [t.yaml]"),
              "app/g.yaml",
              OBJECT("builtin", "SecretGenerator", "name: s", "options: {disableNameSuffixHash: true}"),
              "app/t.yaml",
              OBJECT("builtin", "NamespaceTransformer", "name: t, namespace: ns", "unsetOnly: true")),
        "metadata.namespace", "'kept' 'ns'");
    assert_values(BUILD(OVERLAY(CONFIG_MAP("a", "p: /x/y"), "transformers: [t.yaml]"), "app/t.yaml",
                        OBJECT("builtin", "ValueAddTransformer", "name: t",
                               "targets: [{fieldPath: p, filePathPosition: 2}]")),
                  "p", "'/x/app/y'");
    assert_contains(BUILD_ERROR(OVERLAY("", "generators: [g.yaml]"), "app/g.yaml",
                                OBJECT("viaduct.ai/v1", "ksops", "name: s", "")),
                    "is not a builtin generator");
    assert_contains(BUILD_ERROR(OVERLAY(CONFIG_MAP("a", ""), "validators: [t.yaml]"), "app/t.yaml",
                                OBJECT("builtin", "PrefixTransformer", "name: t",
                                       "prefix: p, fieldSpecs: [{path: metadata/name}]")),
                    "must change nothing");
}

static size_t memory_to_build(int count) {
    Buf objects = buf_new(arena), kustomization = buf_new(arena);
    buf_add_str(&kustomization, "resources: [in.yaml]\nnamePrefix: p-\npatches:\n");
    for (int i = 0; i < count; i++) {
        buf_printf(&objects, CONFIG_MAP("c, namespace: n%d", "") DEPLOYMENT("d, namespace: n%d", MOUNTS("c")),
                   i, i);
        buf_printf(
            &kustomization,
            "- patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: n%d}, x: 1}'\n", i);
    }
    size_t before = arena_bytes_in_use();
    const KustomizeResult *result =
        BUILD("app/in.yaml", objects.data, "app/kustomization.yaml", kustomization.data);
    assert_string_equal(as_json(node_at(result->objects.items[2 * count - 1], POD ".volumes")),
                        "[{\"configMap\":{\"name\":\"p-c\"}}]");
    return arena_bytes_in_use() - before;
}

TEST(memory_grows_in_step_with_objects_and_patches) {
    assert_true(memory_to_build(2000) < 8 * memory_to_build(500));
}

RUN_TESTS(UNIT_TEST(a_namespace_spares_only_the_kinds_that_kustomize_knows_as_cluster_scoped),
          UNIT_TEST(subjects_follow_their_service_account),
          UNIT_TEST(a_reference_follows_the_object_of_its_own_overlay),
          UNIT_TEST(a_reference_does_not_cross_namespaces), UNIT_TEST(configurations_and_crds_add_references),
          UNIT_TEST(labels_reach_selectors_and_templates_only_on_request),
          UNIT_TEST(a_later_edit_of_a_common_label_changes_the_selector_too),
          UNIT_TEST(images_change_by_name_tag_and_digest),
          UNIT_TEST(each_image_entry_sees_what_those_before_it_made),
          UNIT_TEST(replicas_need_an_object_that_has_them), UNIT_TEST(builtin_plugins_run_and_others_do_not),
          UNIT_TEST(memory_grows_in_step_with_objects_and_patches))
