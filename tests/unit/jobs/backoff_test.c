#include "jobs/job.h"
#include "mirror/state.h"
#include "tests/support/unit.h"

static const DaemonConfig config = {.first_retry = SECONDS(1), .longest_retry = MINUTES(5)};

static void assert_backoff_spans(int64_t failures, bool permanent, Millis longest) {
    Millis least = INT64_MAX, most = 0;
    for (int i = 0; i < 200; i++) {
        Millis pause = backoff(&config, failures, permanent);
        least = pause < least ? pause : least;
        most = pause > most ? pause : most;
    }
    assert_in_range(least, longest / 2, longest * 3 / 4);
    assert_in_range(most, longest * 3 / 4, longest);
}

TEST(the_back_off_doubles_with_jitter_up_to_the_longest) {
    assert_backoff_spans(1, false, SECONDS(1));
    assert_backoff_spans(4, false, SECONDS(8));
    assert_backoff_spans(INT32_MAX, false, MINUTES(5));
}

TEST(a_permanent_failure_starts_with_a_long_pause) {
    assert_backoff_spans(1, true, SECONDS(64));
}

static bool takes(const char *patterns, const char *ref) {
    MirrorConfig mirror = {.refs = patterns ? str_split(arena, patterns, ' ') : (Strings){0}};
    return mirror_takes(&mirror, ref);
}

TEST(a_filter_takes_only_heads_and_tags_and_exclusions_win) {
    assert_true(takes(NULL, "refs/heads/a/b"));
    assert_false(takes(NULL, "refs/pull/1/head"));
    assert_true(takes("!refs/tags/*", "refs/heads/main"));
    assert_false(takes("!refs/tags/*", "refs/tags/v1"));
    assert_false(takes("refs/heads/main", "refs/heads/main2"));
    assert_false(takes("!refs/heads/wip/* refs/heads/*", "refs/heads/wip/a/b"));
}

RUN_TESTS(UNIT_TEST(the_back_off_doubles_with_jitter_up_to_the_longest),
          UNIT_TEST(a_permanent_failure_starts_with_a_long_pause),
          UNIT_TEST(a_filter_takes_only_heads_and_tags_and_exclusions_win))
