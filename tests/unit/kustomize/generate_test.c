#include "tests/support/overlay.h"

#define TOP "app/kustomization.yaml"
#define SEALED_ENV "A=ENC[AES256_GCM,data:x]\nsops_mac=ENC[AES256_GCM,data:y]\n"

TEST(names_get_the_hashes_that_kustomize_gives) {
    assert_values(BUILD(TOP, "configMapGenerator: [{name: a, literals: [x=1]}, {name: b}]\nsecretGenerator: "
                             "[{name: c, literals: [x=1]}]"),
                  "metadata.name", "'a-hmg6f82fh6' 'b-6ct58987ht' 'c-bf2648c599'");
}

TEST(data_comes_from_literals_files_and_env_files) {
    const KustomizeResult *result = BUILD(
        TOP, "configMapGenerator: [{name: a, literals: ['q=\"a=b\"'], files: [d/f, bin=raw], envs: [e]}]",
        "app/d/f", "text\n", "app/raw", "\xff", "app/e", "\xEF\xBB\xBF# note\n  E='1'\r\nBARE\n");
    assert_values(result, "data", "{'BARE':'','E':''1'','f':'text\\n','q':'a=b'}");
    assert_values(result, "binaryData", "{'bin':'/w=='}");
}

TEST(merging_keeps_old_keys_and_replacing_does_not) {
#define OLD OBJECT("v1", "ConfigMap", "name: a, labels: {l: l}", "data: {old: 1, both: old}")
    const KustomizeResult *merged =
        EDIT(OLD, "configMapGenerator: [{name: a, behavior: merge, literals: [both=new]}]");
    assert_values(merged, "data", "{'both':'new','old':'1'}");
    assert_values(merged, "metadata", "{'labels':{'l':'l'},'name':'a'}");
    assert_values(EDIT(OLD, "configMapGenerator: [{name: a, behavior: replace, literals: [both=new]}]"),
                  "data", "{'both':'new'}");
    assert_contains(EDIT_ERROR(OLD, "configMapGenerator: [{name: a}]"), "behavior must be merge or replace");
    assert_contains(EDIT_ERROR(OLD, "configMapGenerator: [{name: b, behavior: merge}]"),
                    "there is no ConfigMap/b to merge into");
}

TEST(own_options_win_over_the_common_ones) {
    assert_values(BUILD(TOP,
                        "generatorOptions: {labels: {a: common, b: common}, disableNameSuffixHash: true}\n"
                        "configMapGenerator: [{name: a, options: {labels: {a: own}}}]"),
                  "metadata", "{'labels':{'a':'own','b':'common'},'name':'a'}");
}

TEST(a_hash_of_encrypted_input_is_unknown_and_references_say_so) {
    const char *const *tree = WORDS(
        OVERLAY(DEPLOYMENT("d", "imagePullSecrets: [{name: s}]"), "secretGenerator: [{name: s, envs: [e]}]"),
        "app/e", SEALED_ENV);
    const KustomizeResult *result = overlay_build((KustomizeRequest){.decrypts = true}, tree);
    assert_values(result, "metadata.name", "'d' 's-${SOPS_HASH}'");
    assert_values(result, "spec.template.spec.imagePullSecrets", "[{'name':'s-${SOPS_HASH}'}] -");
    assert_values(result, "data.sops_mac", "- -");
    assert_null(strstr(overlay_values(overlay_build((KustomizeRequest){0}, tree), "metadata.name"), "SOPS"));
}

TEST(an_object_whose_name_needs_a_remote_file_is_unseen) {
    const KustomizeResult *result = BUILD(
        TOP, "configMapGenerator:\n- {name: hashed, files: ['https://example.com/a']}\n"
             "- {name: plain, files: ['https://example.com/b'], options: {disableNameSuffixHash: true}}");
    assert_values(result, "metadata.name", "'plain'");
    assert_int_equal(result->remarks.len, 2);
}

TEST(a_key_that_looks_like_a_number_fails_as_with_kustomize) {
    assert_contains(BUILD_ERROR(TOP, "configMapGenerator: [{name: ports, literals: ['8080=web']}]"),
                    "cannot print the key 8080 in data");
    assert_contains(EDIT_ERROR(CONFIG_MAP("a, annotations: {'1': x}", ""), ""),
                    "cannot print the key 1 in metadata.annotations");
    assert_values(EDIT(CONFIG_MAP("a", "data: {'8080': web}"), ""), "data", "{'8080':'web'}");
}

TEST(a_next_line_character_is_folded_before_the_hash_only_in_a_literal) {
    assert_values(BUILD(TOP, "configMapGenerator: [{name: g, literals: [\"a=x\\Ny\"]}]"), "metadata.name",
                  "'g-bfh2h5998m'");
    const KustomizeResult *result =
        BUILD(TOP, "configMapGenerator: [{name: g, files: [a]}]", "app/a", "x\xC2\x85y");
    assert_values(result, "data.a", "'x y'");
    assert_values(result, "metadata.name", "'g-td8729k85d'");
}

TEST(a_merge_key_fails_as_with_kustomize) {
    assert_contains(BUILD_ERROR(TOP, "configMapGenerator: [{name: g, literals: ['<<=x']}]"),
                    "a generator cannot have the key <<");
}

TEST(errors_show_no_secret_text) {
    assert_string_equal(BUILD_ERROR(TOP, "secretGenerator: [{name: s, literals: [hunter2]}]"),
                        TOP ":1: a literal must have the form KEY=VALUE");
    assert_string_equal(
        BUILD_ERROR(TOP, "secretGenerator: [{name: s, envs: [e]}]", "app/e", "hunter2\nhunter2"),
        "app/e:2: the generator of s repeats a key (included from " TOP ":1)");
}

RUN_TESTS(UNIT_TEST(names_get_the_hashes_that_kustomize_gives),
          UNIT_TEST(data_comes_from_literals_files_and_env_files),
          UNIT_TEST(merging_keeps_old_keys_and_replacing_does_not),
          UNIT_TEST(own_options_win_over_the_common_ones),
          UNIT_TEST(a_hash_of_encrypted_input_is_unknown_and_references_say_so),
          UNIT_TEST(an_object_whose_name_needs_a_remote_file_is_unseen),
          UNIT_TEST(a_key_that_looks_like_a_number_fails_as_with_kustomize),
          UNIT_TEST(a_next_line_character_is_folded_before_the_hash_only_in_a_literal),
          UNIT_TEST(a_merge_key_fails_as_with_kustomize), UNIT_TEST(errors_show_no_secret_text))
