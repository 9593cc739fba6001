#include "builder/envsubst.h"
#include "tests/support/unit.h"

static const char *value(void *context, const char *name, bool has_default) {
    (void)context;
    (void)has_default;
    if (str_eq(name, "unknown"))
        return NULL;
    return str_eq(name, "v") ? "a.b.c" : str_eq(name, "U") ? "ABC" : str_eq(name, "d") ? "${v}" : "";
}

static const char *expanded(const char *text) {
    Buf out = buf_new(arena);
    return envsubst(&out, text, &(Expansion){.value = value}, &err) ? out.data : "(error)";
}

static void assert_expansions(const char *const *texts_and_results) {
    for (const char *const *pair = texts_and_results; *pair; pair += 2)
        if (!str_eq(expanded(pair[0]), pair[1]))
            fail_test("%s gives %s, not %s", pair[0], expanded(pair[0]), pair[1]);
}

TEST(only_braces_make_a_variable_and_two_dollars_make_one) {
    assert_expansions(WORDS("$v $", "$v $", "$${v}", "${v}", "$$${v}", "$a.b.c", "$$$$", "$$", "${d}", "${v}",
                            "<${none}>", "<>"));
}

TEST(every_default_operator_means_if_empty) {
    assert_expansions(WORDS("${e=w}${e:=w}${e:-w}${e:?w}${e:+w}", "wwwww", "${v:+w}", "a.b.c", "${e:=}", "",
                            "${e:=x${U}y${e:-z}}", "xABCyz", "${e:=$$}", "$$"));
}

TEST(length_case_and_slices_work_on_bytes) {
    assert_expansions(WORDS("${#v}", "5", "${v^}", "A.b.c", "${v^^}", "A.B.C", "${U,}", "aBC", "${U,,}",
                            "abc", "${v:2}", "b.c", "${v:2:1}", "b", "${v:9}", "", "${v:1:99}", ".b.c",
                            "${v: -2}", "a.b.c", "${v:1:x}", "a.b.c", "${v:1:-1}", "(error)"));
}

TEST(trimming_takes_globs_and_reverses_those_for_suffixes) {
    assert_expansions(WORDS("${v#*.}", "b.c", "${v##*.}", "c", "${v%.*}", "a.b", "${v%%.*}", "a", "${v#[ab]}",
                            ".b.c", "${v%[bc]}", "a.b.c", "${v#x}", "a.b.c"));
}

TEST(replacing_is_literal) {
    assert_expansions(WORDS("${v/./-}", "a-b.c", "${v//./-}", "a-b-c", "${v//./}", "abc", "${v/#a/x}",
                            "x.b.c", "${v/%c/x}", "a.b.x", "${v/#a/}", "a.b.c", "${v/./\\/}", "a/b.c",
                            "${v/b/${U}}", "a.ABC.c", "${v/*/x}", "a.b.c"));
}

TEST(forms_that_only_a_shell_knows_are_errors) {
    for (const char *const *text = WORDS("${v-w}", "${v+w}", "${v.x}", "${}", "${v#}", "${v", "${v:=x",
                                         "${v/a}", "${v#a${U}}", "${v[@]}");
         *text; text++)
        assert_string_equal(expanded(*text), "(error)");
    assert_contains(err.message, "${v...}");
}

TEST(an_unknown_variable_stays_as_its_name) {
    assert_expansions(WORDS("${unknown}", "${unknown}", "${unknown/./-}-tls", "${unknown}-tls",
                            "${e:=${unknown}}", "${unknown}"));
}

RUN_TESTS(UNIT_TEST(only_braces_make_a_variable_and_two_dollars_make_one),
          UNIT_TEST(every_default_operator_means_if_empty), UNIT_TEST(length_case_and_slices_work_on_bytes),
          UNIT_TEST(trimming_takes_globs_and_reverses_those_for_suffixes), UNIT_TEST(replacing_is_literal),
          UNIT_TEST(forms_that_only_a_shell_knows_are_errors),
          UNIT_TEST(an_unknown_variable_stays_as_its_name))
