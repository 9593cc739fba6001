#include "base/semver.h"
#include "tests/support/unit.h"

static void assert_choices(const char *tag_list, const char *const *ranges_and_tags) {
    Strings tags = str_split(arena, tag_list, ' ');
    for (const char *const *pair = ranges_and_tags; *pair; pair += 2) {
        const char *chosen = str_or(semver_highest(arena, pair[0], &tags), "none");
        if (!str_eq(chosen, pair[1]))
            fail_test("%s selects %s, not %s", pair[0], chosen, pair[1]);
    }
}

TEST(a_range_selects_the_highest_version_in_it) {
    assert_choices("0.1.0 0.1.5 0.2.0 v1.2.3 1.2.10 1.10.0 2.0.0 3.0 latest",
                   WORDS("*", "2.0.0", "1.x", "1.10.0", "1.2", "1.2.10", "1.2.3", "v1.2.3", "~1.2.3",
                         "1.2.10", "^1.2.3", "1.10.0", "^0.1.0", "0.1.5", ">=1.0.0 <1.10.0", "1.2.10",
                         ">= 1.0, < 2", "1.10.0", "<=1.2", "1.2.10", ">2", "none", "0.1.0 - 1.2.3", "v1.2.3",
                         "0.1.x || 0.2.x", "0.2.0", "!=2.0.0", "1.10.0", "soon", "none"));
}

TEST(a_prerelease_counts_only_where_the_range_has_one) {
    assert_choices("1.0.0 1.1.0-rc.2 1.1.0-rc.10 1.1.0-beta",
                   WORDS(">=1.0.0", "1.0.0", ">=1.0.0-0", "1.1.0-rc.10", "<1.1.0-rc", "1.1.0-beta"));
}

RUN_TESTS(UNIT_TEST(a_range_selects_the_highest_version_in_it),
          UNIT_TEST(a_prerelease_counts_only_where_the_range_has_one))
