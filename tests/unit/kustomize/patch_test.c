#include "base/limits.h"
#include "kustomize/label_selector.h"
#include "kustomize/selector.h"
#include "tests/support/overlay.h"

#define POD "spec.template.spec"
#define PATCHED(objects, patch) OVERLAY(objects, "patches: [{path: patch.yaml}]"), "app/patch.yaml", patch
#define OPERATED(objects, patch)                                                                             \
    OVERLAY(objects, "patches: [{path: patch.yaml, target: {}}]"), "app/patch.yaml", patch
#define WITH_ENV(env) DEPLOYMENT("a", "containers: [{name: c, env: [" env "]}]")
#define SERVICE(ports) OBJECT("v1", "Service", "name: a", "spec: {ports: [" ports "]}")

TEST(keyed_lists_merge_with_the_patch_first_and_others_are_replaced) {
    assert_values(
        BUILD(PATCHED(DEPLOYMENT("a", "containers: [{name: x}, {name: y, image: i, args: [a]}, {name: z}]"),
                      DEPLOYMENT("a", "containers: [{name: y, args: [b]}, {name: z, $patch: delete}]"))),
        POD ".containers", "[{'args':['b'],'image':'i','name':'y'},{'name':'x'}]");
    assert_values(BUILD(PATCHED(OBJECT("x/v1", "Widget", "name: a", "l: [{name: x}]"),
                                OBJECT("x/v1", "Widget", "name: a", "l: [{name: y}]"))),
                  "l", "[{'name':'y'}]");
}

TEST(ports_merge_by_number_and_protocol) {
    assert_values(BUILD(PATCHED(SERVICE("{port: 53, protocol: TCP}, {port: 53, protocol: UDP}"),
                                SERVICE("{port: 53, protocol: UDP, name: u}"))),
                  "spec.ports", "[{'port':53,'protocol':'TCP'},{'name':'u','port':53,'protocol':'UDP'}]");
}

TEST(directives_replace_and_delete) {
    assert_values(BUILD(PATCHED(WITH_ENV("{name: A}"), WITH_ENV("{name: B}, {$patch: replace}"))),
                  POD ".containers", "[{'env':[{'name':'B'}],'name':'c'}]");
    assert_values(
        BUILD(PATCHED(CONFIG_MAP("a", "data: {x: x}"), CONFIG_MAP("a", "data: {$patch: replace, y: y}"))),
        "data", "{'y':'y'}");
    assert_values(BUILD(PATCHED(CONFIG_MAP("a", "") CONFIG_MAP("b", ""), CONFIG_MAP("a", "$patch: delete"))),
                  "metadata.name", "'b'");
    assert_contains(BUILD_ERROR(PATCHED(CONFIG_MAP("a", ""), CONFIG_MAP("a", "$patch: drop"))),
                    "$patch must be");
}

TEST(an_entry_without_its_merge_key_empties_the_list_and_is_remarked) {
    const KustomizeResult *result =
        BUILD(PATCHED(WITH_ENV("{name: A, value: a}"), "\n" WITH_ENV("{value: b}")));
    assert_values(result, POD ".containers", "[{'env':[],'name':'c'}]");
    assert_int_equal(result->remarks.len, 1);
    assert_int_equal(result->remarks.items[0].kind, REMARK_MISSING_MERGE_KEY);
    assert_string_equal(location_format(arena, result->remarks.items[0].at), "app/patch.yaml:3");
}

TEST(a_patched_value_takes_the_quotes_of_the_old_one_and_empty_values_go) {
    assert_values(
        BUILD(PATCHED(
            "kind: X\nmetadata: {name: a}\nspec:\n  quoted: '1'\n  empty:\n  spelled: null\n  gone: 1",
            "kind: X\nmetadata: {name: a}\nspec: {quoted: 2, gone: null}")),
        "spec", "{'quoted':'2','spelled':null}");
}

TEST(patched_values_point_at_the_patch_and_the_object_at_its_manifest) {
    const Node *object =
        EDIT(CONFIG_MAP("a", "data: {x: x, y: y}"),
             "patches:\n- patch: |\n    apiVersion: v1\n    kind: ConfigMap\n    metadata: {name: a}\n"
             "    data: {x: 1}\n- target: {}\n  patch: |\n    - {op: add, path: /data/z, value: z}")
            ->objects.items[0];
    assert_string_equal(location_format(arena, node_location(object)), "app/in.yaml:2");
    assert_string_equal(location_format(arena, field_location(node_field(node_get(object, "data"), "x"))),
                        "app/kustomization.yaml:7");
    assert_string_equal(location_format(arena, node_location(node_at(object, "data.y"))), "app/in.yaml:2");
    assert_string_equal(location_format(arena, node_location(node_at(object, "data.z"))),
                        "app/kustomization.yaml:10");
}

TEST(a_patch_finds_its_object_by_a_former_name) {
    assert_values(BUILD("app/kustomization.yaml", "resources: [../base]\npatchesStrategicMerge: [p.yaml]",
                        "app/p.yaml", CONFIG_MAP("a", "data: {x: x}"), "base/kustomization.yaml",
                        "resources: [a.yaml]\nnamePrefix: p-", "base/a.yaml", CONFIG_MAP("a", "")),
                  "data", "{'x':'x'}");
}

TEST(a_patch_with_no_object_names_the_nearest) {
    assert_string_equal(BUILD_ERROR(PATCHED(CONFIG_MAP("a, namespace: prod", ""), CONFIG_MAP("a", ""))),
                        "app/patch.yaml:2: the patch is for ConfigMap/a (v1), which is not in the build; "
                        "there is ConfigMap/prod/a (v1) at app/in.yaml:2 "
                        "(included from app/kustomization.yaml:2)");
}

TEST(only_an_option_lets_a_patch_rename) {
#define RENAME(options)                                                                                      \
    "patches: [{target: {name: 'a.*'}, patch: '{kind: X, metadata: {name: new}}', options: {" options "}}]"
    assert_values(EDIT(CONFIG_MAP("ab", "") CONFIG_MAP("ba", ""), RENAME("")), "metadata.name", "'ab' 'ba'");
    assert_values(EDIT(CONFIG_MAP("ab", "") CONFIG_MAP("ba", ""), RENAME("allowNameChange: true")),
                  "metadata.name", "'new' 'ba'");
}

TEST(a_patch_may_repeat_a_key_of_a_map_that_the_object_has) {
    const KustomizeResult *result =
        BUILD(PATCHED(CONFIG_MAP("a", "data: {}"), CONFIG_MAP("a", "data: {k: first, k: last}")));
    assert_values(result, "data", "{'k':'first'}");
    assert_int_equal(result->remarks.len, 1);
    assert_contains(BUILD_ERROR(PATCHED(CONFIG_MAP("a", ""), CONFIG_MAP("a", "data: {k: first, k: last}"))),
                    "app/patch.yaml:2: the key 'k' is already set");
}

TEST(a_dash_may_follow_a_class_in_a_pattern) {
    assert_values(EDIT(CONFIG_MAP("a-b.c", ""),
                       "patches: [{target: {name: '[\\w-.]+'}, patch: '- {op: add, path: /x, value: 1}'}]"),
                  "x", "1");
}

static const char *random_text(uint64_t *seed, const char *const *pieces, uint32_t count) {
    const char *text = "";
    for (uint32_t left = 1 + random_below(seed, 7); left > 0; left--)
        text = str_concat(arena, WORDS(text, pieces[random_below(seed, count)]));
    return text;
}

TEST(a_patterns_clues_never_hide_a_match) {
    static const char *const pieces[] = {"a", "b", "é",     "a",    "b",   ".",   "*", "?", "+",    "|",
                                         "(", ")", "(a|b)", "[a|]", "{0}", "\\|", "^", "$", "(?i)", "A"};
    uint64_t seed = 1;
    size_t matches = 0;
    for (int round = 0; round < 3000; round++) {
        SelectorPattern pattern;
        if (!pattern_compile(arena, random_text(&seed, pieces, COUNT_OF(pieces)), NOWHERE, &pattern, &err) ||
            !pattern.regex)
            continue;
        for (int i = 0; i < 20; i++) {
            const char *text = random_text(&seed, pieces, 3);
            bool expected = regex_matches(pattern.regex, text);
            matches += expected;
            if (pattern_matches(&pattern, text) != expected)
                fail_test("%s misjudges %s", pattern.text, text);
        }
    }
    assert_true(matches > 500);
}

TEST(a_target_finds_what_earlier_edits_have_made) {
#define MARK(target, path) "- {target: {" target "}, patch: '- {op: add, path: " path "}'}\n"
    const KustomizeResult *result = BUILD(
        "base/in.yaml",
        CONFIG_MAP("a", "") CONFIG_MAP("b", "") CONFIG_MAP("c", "") CONFIG_MAP("d", "") CONFIG_MAP("e", ""),
        "base/kustomization.yaml",
        "resources: [in.yaml]\nnamespace: ns\nlabels: [{pairs: {all: x}}]\npatches:\n" MARK(
            "labelSelector: none", "/none, value: 1") MARK("namespace: none", "/none, value: 1")
            MARK("name: d", "/metadata/labels, value: {own: x}") MARK("name: b", "/metadata/name, value: new")
                MARK("labelSelector: own=x", "/own, value: 1") MARK("name: new", "/new, value: 1"),
        "app/kustomization.yaml",
        "resources: [../base]\npatches:\n" MARK("labelSelector: all, namespace: ns", "/all, value: 1"));
    assert_values(result, "none", "- - - - -");
    assert_values(result, "own", "- - - 1 -");
    assert_values(result, "new", "- 1 - - -");
    assert_values(result, "all", "1 1 1 1 1");
}

TEST(an_openapi_file_gives_merge_keys) {
    assert_values(BUILD(OVERLAY(OBJECT("x/v1", "Widget", "name: a", "l: [{id: 1}]"),
                                "openapi: {path: api.yaml}\npatches: [{path: patch.yaml}]"),
                        "app/patch.yaml", OBJECT("x/v1", "Widget", "name: a", "l: [{id: 2}]"), "app/api.yaml",
                        "definitions:\n  w:\n    x-kubernetes-group-version-kind: [{group: x, version: v1, "
                        "kind: Widget}]\n"
                        "    properties: {l: {type: array, x-kubernetes-patch-strategy: merge, "
                        "x-kubernetes-patch-merge-key: id}}"),
                  "l", "[{'id':2},{'id':1}]");
}

TEST(json_operations_apply_in_turn) {
    assert_values(BUILD(OPERATED(CONFIG_MAP("a", "d: {l: [1, 2], a/b: 3}"),
                                 "- {op: add, path: /d/l/-, value: 4}\n- {op: remove, path: /d/l/0}\n- {op: "
                                 "move, from: /d/a~1b, path: /d/l/0}\n"
                                 "- {op: copy, from: /d/l/-1, path: /d/c}\n- {op: replace, path: /d/new, "
                                 "value: yes}\n- {op: test, path: /d/c, value: 4}")),
                  "d", "{'c':4,'l':[3,2,4],'new':true}");
}

TEST(a_json_patch_can_add_an_annotation_where_there_are_none_but_not_a_label) {
    assert_values(
        BUILD(OPERATED(CONFIG_MAP("a", ""), "- {op: add, path: /metadata/annotations/x, value: 1}")),
        "metadata.annotations", "{'x':'1'}");
    assert_contains(
        BUILD_ERROR(OPERATED(CONFIG_MAP("a", ""), "- {op: add, path: /metadata/labels/x, value: a}")),
        "app/patch.yaml:1: ConfigMap/a: cannot add /metadata/labels/x: there is no map or list at "
        "/metadata/labels");
}

TEST(a_patch_that_opens_with_a_bracket_must_be_json) {
    assert_values(
        BUILD(OPERATED(CONFIG_MAP("a", ""), "[{\"op\": \"add\", \"path\": \"\\/x\", \"value\": 1}]")), "x",
        "1");
    assert_contains(BUILD_ERROR(OPERATED(CONFIG_MAP("a", ""), "[{op: add, path: /x, value: 1}]")),
                    "must be JSON");
    assert_contains(BUILD_ERROR(OPERATED(CONFIG_MAP("a", ""), "// why\n[]")), "JSON has no comments");
}

TEST(copying_cannot_nest_an_object_past_the_limit) {
    limits.nesting = 5;
    assert_contains(
        BUILD_ERROR(OPERATED(CONFIG_MAP("a", "a: {a: {a: {}}}"), "- {op: copy, from: /a, path: /a/a/a/a}")),
        "limits.nesting");
}

static bool selects(const char *text) {
    const LabelSelector *selector = label_selector_parse(arena, text, NOWHERE, &err);
    assert_ok(selector);
    return label_selector_matches(selector, yaml("{app: web, example.com/n: '5', none: ''}"));
}

TEST(label_selectors_follow_kubernetes) {
    for (const char *const *text = WORDS("", "app", "!x", "app==web, none=", "app in (a, web)", "x notin (a)",
                                         "x!=a", "example.com/n>4");
         *text; text++)
        assert_true(selects(*text));
    for (const char *const *text =
             WORDS("x", "!app", "app=web,x", "app notin (web)", "x in ()", "example.com/n<5", "app>1");
         *text; text++)
        assert_false(selects(*text));
    for (const char *const *text = WORDS("app=a b", "app,", "app in a", "!app=a", "A.b/c", "app=${X}", "n>x");
         *text; text++)
        assert_null(label_selector_parse(arena, *text, NOWHERE, &err));
}

RUN_TESTS(UNIT_TEST(keyed_lists_merge_with_the_patch_first_and_others_are_replaced),
          UNIT_TEST(ports_merge_by_number_and_protocol), UNIT_TEST(directives_replace_and_delete),
          UNIT_TEST(an_entry_without_its_merge_key_empties_the_list_and_is_remarked),
          UNIT_TEST(a_patched_value_takes_the_quotes_of_the_old_one_and_empty_values_go),
          UNIT_TEST(patched_values_point_at_the_patch_and_the_object_at_its_manifest),
          UNIT_TEST(a_patch_finds_its_object_by_a_former_name),
          UNIT_TEST(a_patch_with_no_object_names_the_nearest), UNIT_TEST(only_an_option_lets_a_patch_rename),
          UNIT_TEST(a_patch_may_repeat_a_key_of_a_map_that_the_object_has),
          UNIT_TEST(a_dash_may_follow_a_class_in_a_pattern), UNIT_TEST(a_patterns_clues_never_hide_a_match),
          UNIT_TEST(a_target_finds_what_earlier_edits_have_made), UNIT_TEST(an_openapi_file_gives_merge_keys),
          UNIT_TEST(json_operations_apply_in_turn),
          UNIT_TEST(a_json_patch_can_add_an_annotation_where_there_are_none_but_not_a_label),
          UNIT_TEST(a_patch_that_opens_with_a_bracket_must_be_json),
          UNIT_TEST(copying_cannot_nest_an_object_past_the_limit),
          UNIT_TEST(label_selectors_follow_kubernetes))
