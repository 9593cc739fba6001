#include "base/glob.h"
#include "snapshot/ignore.h"
#include "tests/support/unit.h"

static bool ignores(const char *text, const char *path) {
    IgnoreRules rules = {0};
    ignore_add(arena, &rules, text, "", NOWHERE);
    return ignore_match(&rules, path, false) != NULL;
}

TEST(a_name_matches_at_any_depth_and_a_path_from_the_top) {
    assert_true(ignores("*.md", "a/b/c.md"));
    assert_true(ignores("docs", "a/docs/c.yaml"));
    assert_false(ignores("/docs", "a/docs/c.yaml"));
    assert_false(ignores("b/c.yaml", "a/b/c.yaml"));
    assert_true(ignores("a/**/c.yaml", "a/x/y/c.yaml"));
    assert_false(ignores("docs/", "docs"));
    assert_true(ignores("[^a].yaml", "b.yaml"));
    assert_false(ignores("[!a].yaml", "b.yaml"));
    assert_false(ignores("# docs\n\n", "# docs"));
    assert_true(ignores("docs/ \r\n", "docs/a"));
}

TEST(the_last_match_wins_even_below_an_excluded_directory) {
    assert_false(ignores("/*\n!/apps/web/", "apps/web/a.yaml"));
    assert_true(ignores("/*\n!/apps/web/", "apps/db/a.yaml"));
    assert_true(ignores("!a.yaml\n*.yaml", "a.yaml"));
}

TEST(one_rule_anywhere_turns_the_defaults_off) {
    IgnoreRules none = {0}, found = ignore_files_read(arena, files(WORDS("apps/.sourceignore", "/old/\n")));
    IgnoreRules defaults = ignore_for_source(arena, &none, NULL),
                own = ignore_for_source(arena, &found, NULL);
    assert_non_null(ignore_match(&defaults, "apps/.sops.yaml", false));
    assert_null(ignore_match(&own, "apps/.sops.yaml", false));
    assert_non_null(ignore_match(&own, "apps/.gitignore", false));
    assert_int_equal(ignore_match(&own, "apps/old/a.yaml", false)->at.line, 1);
    assert_null(ignore_match(&own, "old/a.yaml", false));
}

TEST(a_path_glob_spans_directories_only_with_two_stars) {
    assert_true(glob_matches_path(arena, "**/test/*.{yml,yaml}", "a/b/test/c.yaml"));
    assert_true(glob_matches_path(arena, "a/**", "a"));
    assert_false(glob_matches_path(arena, "*/c.yaml", "a/b/c.yaml"));
}

RUN_TESTS(UNIT_TEST(a_name_matches_at_any_depth_and_a_path_from_the_top),
          UNIT_TEST(the_last_match_wins_even_below_an_excluded_directory),
          UNIT_TEST(one_rule_anywhere_turns_the_defaults_off),
          UNIT_TEST(a_path_glob_spans_directories_only_with_two_stars))
