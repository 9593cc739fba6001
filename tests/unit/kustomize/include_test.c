#include "base/limits.h"
#include "kustomize/kustomize.h"
#include "tests/support/overlay.h"

#define TOP "app/kustomization.yaml"
#define REMOTE "https://git.example.com/org/repo//base"

TEST(objects_keep_the_order_of_inclusion_unless_sorted) {
    const char *const *tree = WORDS(
        TOP, "bases: [../base]\nresources: [w.yaml]", "app/w.yaml", OBJECT("x/v1", "Widget", "name: w", ""),
        "base/kustomization.yml", "resources: [a.yaml]", "base/a.yaml",
        CONFIG_MAP("z", "") CONFIG_MAP("c", "") OBJECT("v1", "Namespace", "name: n", ""));
    assert_values(overlay_build((KustomizeRequest){0}, tree), "metadata.name", "'w' 'z' 'c' 'n'");
    assert_values(overlay_build((KustomizeRequest){.legacy_order = true}, tree), "metadata.name",
                  "'n' 'c' 'z' 'w'");
    assert_values(EDIT(CONFIG_MAP("c", "") DEPLOYMENT("d", ""),
                       "sortOptions: {order: legacy, legacySortOptions: {orderLast: [ConfigMap]}}"),
                  "metadata.name", "'d' 'c'");
}

TEST(lists_are_flattened_to_the_back_and_local_config_is_dropped) {
    assert_values(
        EDIT("{kind: ThingList, items: [{kind: Thing, metadata: {name: item}}]}\n" CONFIG_MAP("plain", "")
                 OBJECT("v1", "Secret",
                        "name: local, annotations: {config.kubernetes.io/local-config: 'yes'}", ""),
             ""),
        "metadata.name", "'plain' 'item'");
}

TEST(annotations_become_strings_and_empty_ones_go) {
    assert_values(EDIT(OBJECT("v1", "Pod", "name: a, annotations: {n: 1.10}", "")
                           OBJECT("v1", "Pod", "name: b, annotations: {}", ""),
                       ""),
                  "metadata.annotations", "{'n':'1.10'} -");
}

TEST(values_change_as_they_do_when_kustomize_prints_them) {
    assert_values(
        EDIT("kind: X\nmetadata: {name: a}\nv:\n  flow: {a: }\n  folded: >\n    a\n      b\n    c\n", ""),
        "v", "{'flow':{'a':''},'folded':'a\\n\\n  b\\nc\\n'}");
    assert_contains(BUILD_ERROR(TOP, "configMapGenerator: [{name: a, files: [f]}]", "app/f", "\ta\nb"),
                    "starts with a tab");
}

TEST(the_remarks_of_files_are_passed_on_once) {
    const KustomizeResult *result =
        BUILD(TOP, "resources: [../a, ../b]\n---\nnamespace: lost", "a/Kustomization",
              "resources: [../in.yaml]", "b/Kustomization", "resources: [../in.yaml]\nnamePrefix: b",
              "in.yaml", CONFIG_MAP("a", "data: {x: yes}"));
    assert_int_equal(result->remarks.len, 2);
    assert_string_equal(location_format(arena, result->remarks.items[0].at), TOP ":2");
    assert_string_equal(location_format(arena, result->remarks.items[1].at), "in.yaml:2");
}

TEST(only_the_first_document_of_a_kustomization_is_read) {
    for (const char *const *text =
             WORDS("# head\n---\nresources: [a.yaml]", "%YAML 1.1\n---\nresources: [a.yaml]",
                   "resources: [a.yaml]\n---\n[broken: {", "resources: [a.yaml]\n--- more\n");
         *text; text++)
        assert_values(BUILD(TOP, *text, "app/a.yaml", CONFIG_MAP("a", "")), "metadata.name", "'a'");
    assert_contains(BUILD_ERROR(TOP, "---\n# none\n---\nresources: []"), "is empty");
}

TEST(only_annotations_may_repeat_a_key) {
    const KustomizeResult *result =
        EDIT(CONFIG_MAP("a, annotations: {k: old, k: new}", "")
                 CONFIG_MAP("b, annotations: {k: old, l: old}, annotations: {k: new}", ""),
             "");
    assert_values(result, "metadata.annotations", "{'k':'new'} {'k':'new','l':'old'}");
    assert_int_equal(result->remarks.len, 2);
    assert_contains(EDIT_ERROR(CONFIG_MAP("a, labels: {k: old, k: new}", ""), ""),
                    "the key 'k' is already set");
    assert_contains(EDIT_ERROR(CONFIG_MAP("a", "spec: {annotations: {k: old, k: new}}"), ""),
                    "the key 'k' is already set");
}

TEST(a_component_edits_what_its_includer_has_gathered) {
    assert_values(BUILD(OVERLAY(CONFIG_MAP("a", ""), "components: [../part]\nnamePrefix: p-"),
                        "part/kustomization.yaml", "kind: Component\nnameSuffix: -s"),
                  "metadata.name", "'p-a-s'");
    assert_contains(
        BUILD_ERROR(TOP, "resources: [../part]", "part/kustomization.yaml", "kind: Component\nresources: []"),
        "list it under components");
}

TEST(a_failure_names_file_line_cause_and_chain) {
    assert_string_equal(BUILD_ERROR(TOP, "namespace: x\nresources:\n- ../base", "base/kustomization.yaml",
                                    "resources:\n- a.yaml", "base/a.yaml",
                                    CONFIG_MAP("a", "") "---\nkind: Pod"),
                        "base/a.yaml:4: the Pod has no metadata.name (included from "
                        "base/kustomization.yaml:2, app/kustomization.yaml:3)");
}

TEST(a_failure_found_at_the_end_has_its_chain_too) {
    assert_contains(BUILD_ERROR(TOP, "resources:\n- ../base", "base/kustomization.yaml",
                                "resources: [a.yaml]", "base/a.yaml", DEPLOYMENT("a", "volumes: none")),
                    "(included from base/kustomization.yaml:1, app/kustomization.yaml:2)");
}

TEST(a_kustomization_is_read_strictly_but_in_any_case) {
    assert_string_equal(BUILD_ERROR(TOP, "\nresource: []"),
                        TOP ":2: unknown key \"resource\" in the kustomization; did you mean \"resources\"?");
    assert_contains(BUILD_ERROR(TOP, "images: [{name: a, newTag: 1.2}]"), "newTag must be a string");
    assert_contains(BUILD_ERROR(TOP, "commonLabels: {on-call: yes}"), "must be a string");
    assert_contains(BUILD_ERROR(TOP, "kind: Kustomization\nbases: []"), "is empty");
    assert_contains(BUILD_ERROR(TOP, "helmCharts: [{name: a}]"), "Flux does not run helmCharts");
    assert_contains(BUILD_ERROR(TOP, "resources: []", "app/Kustomization", "resources: []"), "has both");
    assert_values(EDIT(CONFIG_MAP("a", ""), "NAMEPREFIX: p-"), "metadata.name", "'p-a'");
}

TEST(a_lenient_reading_drops_unknown_keys_and_makes_strings) {
    const Node *read = kustomization_read_leniently(
        arena, yaml("{resource: [a], Images: [{newtag: 2, x: 1}], namespace: null}"), &err);
    assert_string_equal(as_json(read), "{\"images\":[{\"newTag\":\"2\"}]}");
}

TEST(one_id_twice_is_an_error_that_names_both_places) {
    assert_contains(BUILD_ERROR(TOP, "resources: [a.yaml, b.yaml]", "app/a.yaml", CONFIG_MAP("x", ""),
                                "app/b.yaml", CONFIG_MAP("x, namespace: default", "")),
                    "app/b.yaml:2: ConfigMap/default/x is also defined at app/a.yaml:2");
    assert_contains(
        EDIT_ERROR(CONFIG_MAP("x, namespace: a", "") CONFIG_MAP("x, namespace: b", ""), "namespace: c"),
        "is also defined");
}

TEST(cycles_and_paths_out_of_the_snapshot_are_errors) {
    assert_contains(BUILD_ERROR(TOP, "resources: [../b]", "b/kustomization.yaml", "resources: [../app]"),
                    "../app makes a cycle");
    assert_contains(BUILD_ERROR(TOP, "transformers: [.]"), "makes a cycle");
    assert_contains(BUILD_ERROR(TOP, "resources: [../../a.yaml]", "a.yaml", ""), "outside the repository");
    assert_contains(BUILD_ERROR(TOP, "configMapGenerator: [{name: a, files: [/a]}]", "app/a", "", "a", ""),
                    "outside the repository");
}

TEST(the_limits_hold) {
    limits.objects = 1;
    assert_contains(EDIT_ERROR(CONFIG_MAP("a", "") CONFIG_MAP("b", ""), ""), "limits.objects");
    limits.include_depth = 1;
    assert_contains(BUILD_ERROR(TOP, "resources: [a]", "app/a/Kustomization", "resources: [b]",
                                "app/a/b/Kustomization", "resources: []"),
                    "limits.include_depth");
    limits.includes = 2;
    assert_contains(BUILD_ERROR(TOP, "resources: [a, a, a]", "app/a", ""), "limits.includes");
    assert_int_equal(err.kind, ERROR_LIMIT);
}

TEST(what_could_be_meant_for_a_remote_base_does_not_fail) {
    const KustomizeResult *result =
        BUILD(TOP,
              "resources: [../base]\n"
              "patches: [{patch: '{kind: Pod, metadata: {name: far}}'}]\n"
              "configMapGenerator: [{name: far, behavior: merge}]\n"
              "replicas: [{name: far, count: 1}]\n"
              "replacements: [{source: {name: far}, targets: [{select: {name: a}}]}]\n"
              "vars: [{name: V, objref: {kind: Pod, name: far}}]",
              "base/kustomization.yaml", "resources:\n- a.yaml\n- " REMOTE "?ref=v1", "base/a.yaml",
              CONFIG_MAP("a", ""));
    assert_values(result, "metadata.name", "'a'");
    assert_int_equal(result->remarks.len, 1);
    assert_int_equal(result->remarks.items[0].kind, REMARK_UNSEEN);
    assert_string_equal(result->remarks.items[0].subject, REMOTE "?ref=v1");
    assert_int_equal(result->remarks.items[0].at.line, 3);
}

TEST(a_remote_base_excuses_nothing_that_it_cannot_reach) {
    assert_contains(BUILD_ERROR(TOP, "resources: ['" REMOTE "', ../base]", "base/kustomization.yaml",
                                "replicas: [{name: far, count: 1}]"),
                    "is named \"far\"");
    assert_contains(BUILD_ERROR(TOP,
                                "resources: ['git@git.example.com:org/repo', a.yaml]\npatches: [{target: {}, "
                                "patch: '- {op: remove, path: /x}'}]",
                                "app/a.yaml", CONFIG_MAP("a", "")),
                    "cannot remove /x");
}

TEST(a_remote_patch_may_have_made_the_field_that_a_later_one_needs) {
    const KustomizeResult *result =
        EDIT(CONFIG_MAP("a", ""), "patches:\n- path: https://user:token@example.com/p.yaml?key=token\n"
                                  "- {target: {}, patch: '- {op: remove, path: /x}'}");
    assert_string_equal(result->remarks.items[0].subject, "https://example.com/p.yaml");
    assert_null(strstr(result->remarks.items[0].message, "token"));
}

TEST(inclusions_say_where_each_file_is_named) {
    const KustomizeResult *result =
        BUILD(TOP, "resources:\n- ../base", "base/kustomization.yaml",
              "configMapGenerator:\n- name: a\n  envs: [a.env]", "base/a.env", "");
    Strings steps = {0};
    vec_each (step, &result->inclusions)
        vec_push(arena, &steps, str_format(arena, "%s<%s", step.path, location_format(arena, step.from)));
    assert_string_equal(str_join(arena, &steps, " "), "base<" TOP ":2 base/kustomization.yaml<" TOP
                                                      ":2 base/a.env<base/kustomization.yaml:3");
}

TEST(build_metadata_records_origins_and_transformers) {
    const KustomizeResult *result = BUILD(
        TOP,
        "resources: [../base]\nnamespace: ns\nbuildMetadata: [originAnnotations, transformerAnnotations]",
        "base/kustomization.yaml", "resources: [a.yaml]", "base/a.yaml", CONFIG_MAP("a", ""));
    assert_values(
        result, "metadata.annotations",
        "{'alpha.config.kubernetes.io/transformations':'- configuredIn: kustomization.yaml\\n  "
        "configuredBy:\\n    apiVersion: builtin\\n"
        "    kind: NamespaceTransformer\\n','config.kubernetes.io/origin':'path: ../base/a.yaml\\n'}");
}

RUN_TESTS(UNIT_TEST(objects_keep_the_order_of_inclusion_unless_sorted),
          UNIT_TEST(lists_are_flattened_to_the_back_and_local_config_is_dropped),
          UNIT_TEST(annotations_become_strings_and_empty_ones_go),
          UNIT_TEST(values_change_as_they_do_when_kustomize_prints_them),
          UNIT_TEST(the_remarks_of_files_are_passed_on_once),
          UNIT_TEST(only_the_first_document_of_a_kustomization_is_read),
          UNIT_TEST(only_annotations_may_repeat_a_key),
          UNIT_TEST(a_component_edits_what_its_includer_has_gathered),
          UNIT_TEST(a_failure_names_file_line_cause_and_chain),
          UNIT_TEST(a_failure_found_at_the_end_has_its_chain_too),
          UNIT_TEST(a_kustomization_is_read_strictly_but_in_any_case),
          UNIT_TEST(a_lenient_reading_drops_unknown_keys_and_makes_strings),
          UNIT_TEST(one_id_twice_is_an_error_that_names_both_places),
          UNIT_TEST(cycles_and_paths_out_of_the_snapshot_are_errors), UNIT_TEST(the_limits_hold),
          UNIT_TEST(what_could_be_meant_for_a_remote_base_does_not_fail),
          UNIT_TEST(a_remote_base_excuses_nothing_that_it_cannot_reach),
          UNIT_TEST(a_remote_patch_may_have_made_the_field_that_a_later_one_needs),
          UNIT_TEST(inclusions_say_where_each_file_is_named),
          UNIT_TEST(build_metadata_records_origins_and_transformers))
