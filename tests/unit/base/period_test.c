#include "base/period.h"
#include "tests/support/unit.h"

/* 2026-03-15T12:30:45Z */
#define NOW SECONDS(1773577845)

TEST(dates_are_read_as_people_write_them) {
    static const char *const cases[][3] = {
        {"2026-03-01", "2026-03-01T00:00:00Z", "2026-03-01T23:59:59Z"},
        {"2026/3/1", "2026-03-01T00:00:00Z", "2026-03-01T23:59:59Z"},
        {"2024-02", "2024-02-01T00:00:00Z", "2024-02-29T23:59:59Z"},
        {"2025", "2025-01-01T00:00:00Z", "2025-12-31T23:59:59Z"},
        {"2026-03-01 14:30", "2026-03-01T14:30:00Z", "2026-03-01T14:30:59Z"},
        {"2026-03-01T14:30:05Z", "2026-03-01T14:30:05Z", "2026-03-01T14:30:05Z"},
        {"2026-03-01T14:30:05.25+01:00", "2026-03-01T13:30:05Z", "2026-03-01T13:30:05Z"},
        {"2026-03-01 14:30:05 -0230", "2026-03-01T17:00:05Z", "2026-03-01T17:00:05Z"},
        {"1 March 2026", "2026-03-01T00:00:00Z", "2026-03-01T23:59:59Z"},
        {"Mar 1, 2026", "2026-03-01T00:00:00Z", "2026-03-01T23:59:59Z"},
        {"March 2026", "2026-03-01T00:00:00Z", "2026-03-31T23:59:59Z"},
        {"today", "2026-03-15T00:00:00Z", "2026-03-15T23:59:59Z"},
        {" Yesterday ", "2026-03-14T00:00:00Z", "2026-03-14T23:59:59Z"},
        {"now", "2026-03-15T12:30:45Z", "2026-03-15T12:30:45Z"},
        {"36h", "2026-03-14T00:30:45Z", "2026-03-14T00:30:45Z"},
        {"2.weeks.ago", "2026-03-01T12:30:45Z", "2026-03-01T12:30:45Z"},
        {"3 months ago", "2025-12-15T12:30:45Z", "2025-12-15T12:30:45Z"},
        {"last year", "2025-03-15T12:30:45Z", "2025-03-15T12:30:45Z"},
        {"9000 years ago", "1970-01-01T00:00:00Z", "1970-01-01T00:00:00Z"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Period period;
        assert_ok(period_parse(arena, cases[i][0], NOW, &period, &err));
        assert_string_equal(time_format(arena, period.first), cases[i][1]);
        assert_string_equal(time_format(arena, period.last), cases[i][2]);
    }
}

TEST(what_is_no_date_says_what_is) {
    static const char *const cases[] = {
        "",   "soon",        "2026-02-30",       "2026-13-01",  "01/02/2026",  "26-03-01",
        "7",  "2026-03-01x", "2026-03-01T25:00", "-3 days ago", "3 moons ago", "3 ",
        "3 s"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Period period;
        if (period_parse(arena, cases[i], NOW, &period, &err))
            fail_test("\"%s\" was read", cases[i]);
        assert_contains(err.message, "3 days ago");
    }
}

RUN_TESTS(UNIT_TEST(dates_are_read_as_people_write_them), UNIT_TEST(what_is_no_date_says_what_is))
