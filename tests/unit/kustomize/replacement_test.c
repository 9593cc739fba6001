#include "kustomize/kustomize.h"
#include "tests/support/overlay.h"

#define SOURCE CONFIG_MAP("source", "data: {word: new, url: 'a:b:c', map: {k: 1}}")
#define COPY(from, to, more)                                                                                 \
    "replacements: [{source: {name: source, fieldPath: " from                                                \
    "}, targets: [{select: {name: t}, fieldPaths: ['" to "'], " more "}]}]"
#define SET(value, to, more)                                                                                 \
    "replacements: [{sourceValue: '" value "', targets: [{select: {}, fieldPaths: ['" to "'], " more "}]}]"

TEST(a_filter_is_a_pattern_and_a_star_is_every_entry) {
#define ENTRIES SOURCE CONFIG_MAP("t", "l: [{n: app, v: x}, {n: app2, v: x}, {n: db, v: x}]")
    assert_values(EDIT(ENTRIES, COPY("data.word", "l.[n=app].v", "")), "l",
                  "- [{'n':'app','v':'new'},{'n':'app2','v':'new'},{'n':'db','v':'x'}]");
    assert_values(EDIT(ENTRIES, COPY("data.word", "l.*.n", "")), "l",
                  "- [{'n':'new','v':'x'},{'n':'new','v':'x'},{'n':'new','v':'x'}]");
}

TEST(a_missing_field_is_an_error_unless_it_may_be_created) {
    assert_contains(EDIT_ERROR(SOURCE CONFIG_MAP("t", ""), COPY("data.map", "a.0.b", "")),
                    "ConfigMap/t: there is no field a.0.b to replace");
    assert_values(EDIT(SOURCE CONFIG_MAP("t", ""), COPY("data.map", "a.0.[b.c]", "options: {create: true}")),
                  "a", "- [{'b.c':{'k':1}}]");
    assert_contains(EDIT_ERROR(SOURCE, COPY("data.none", "a", "")), "has no data.none");
}

TEST(delimiters_pick_and_place_pieces) {
    assert_values(EDIT(SOURCE CONFIG_MAP("t", "a: x/y"), COPY("data.url, options: {delimiter: ':', index: 1}",
                                                              "a", "options: {delimiter: /, index: 9}")),
                  "a", "- 'x/y/b'");
}

TEST(a_field_keeps_its_type_and_a_new_one_takes_that_of_its_text) {
    assert_values(EDIT(CONFIG_MAP("a", "v: text") CONFIG_MAP("b", "v: 1") CONFIG_MAP("c", ""),
                       SET("2", "v", "options: {create: true}")),
                  "v", "'2' 2 2");
    assert_contains(EDIT_ERROR(CONFIG_MAP("b", "v: 1"), SET("text", "v", "")),
                    "the replacement does not fit the field at app/in.yaml:2");
}

TEST(a_number_that_was_put_in_quotes_still_takes_only_numbers) {
#define QUOTED OBJECT("apps/v1", "Deployment", "name: d", "spec: {replicas: '1'}")
#define COUNTED "replicas: [{name: d, count: 2}]\n"
    assert_values(EDIT(QUOTED, COUNTED SET("7", "spec.replicas", "")), "spec.replicas", "'7'");
    assert_contains(EDIT_ERROR(QUOTED, COUNTED SET("text", "spec.replicas", "")), "does not fit");
}

TEST(rejection_is_by_id_or_by_label) {
    assert_values(EDIT(CONFIG_MAP("a", "v: x") CONFIG_MAP("b, labels: {skip: me}", "v: x")
                           CONFIG_MAP("c", "v: x"),
                       SET("y", "v", "reject: [{name: a}, {labelSelector: skip}]")),
                  "v", "'x' 'x' 'y'");
}

TEST(a_path_goes_on_into_json_and_yaml_strings) {
    assert_values(EDIT(CONFIG_MAP("a", "v: '{\"z\": 1, \"a\": {\"b\": \"x\"}}'"), SET("y", "v.a.b", "")), "v",
                  "'{\\'a\\':{\\'b\\':\\'y\\'},\\'z\\':1}'");
    assert_values(EDIT(CONFIG_MAP("a", "v: \"# head\\nz:\\n    - 1\\na:\\n    b: 'x' # why\\n\""),
                       SET("y", "v.a.b", "")),
                  "v", "'# head\\nz:\\n- 1\\na:\\n  b: 'y' # why'");
}

TEST(vars_take_final_values_and_keep_their_type_when_alone) {
    assert_values(
        EDIT(OBJECT("v1", "Service", "name: s", "spec: {ports: [{port: 80}]}")
                 DEPLOYMENT("d", "containers: [{args: ['$(S):$(P)', '$(P)', '$$(S)', '$(X)']}]"),
             "namePrefix: p-\nvars:\n- {name: S, objref: {apiVersion: v1, kind: Service, name: s}}\n"
             "- {name: P, objref: {apiVersion: v1, kind: Service, name: s}, fieldref: {fieldPath: "
             "'spec.ports[0].port'}}"),
        "spec.template.spec.containers", "- [{'args':['p-s:80',80,'$(S)','$(X)']}]");
    assert_contains(EDIT_ERROR("", "vars: [{name: S, objref: {kind: Service, name: s}}]"),
                    "the object of the var S is not in the build");
}

TEST(replacements_apply_to_objects_from_no_kustomization) {
    Nodes objects = yaml("[{kind: A, metadata: {name: a}}, {kind: B, metadata: {name: b}}]")->list;
    assert_ok(kustomize_replace(arena, &objects,
                                yaml("[{source: {kind: A}, targets: [{select: {kind: B}}]}]"), &err));
    assert_string_equal(node_str(objects.items[1], "metadata.name"), "a");
}

RUN_TESTS(UNIT_TEST(a_filter_is_a_pattern_and_a_star_is_every_entry),
          UNIT_TEST(a_missing_field_is_an_error_unless_it_may_be_created),
          UNIT_TEST(delimiters_pick_and_place_pieces),
          UNIT_TEST(a_field_keeps_its_type_and_a_new_one_takes_that_of_its_text),
          UNIT_TEST(a_number_that_was_put_in_quotes_still_takes_only_numbers),
          UNIT_TEST(rejection_is_by_id_or_by_label), UNIT_TEST(a_path_goes_on_into_json_and_yaml_strings),
          UNIT_TEST(vars_take_final_values_and_keep_their_type_when_alone),
          UNIT_TEST(replacements_apply_to_objects_from_no_kustomization))
