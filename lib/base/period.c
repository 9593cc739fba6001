#include "base/period.h"

#include <ctype.h>
#include <time.h>

#define DAY HOURS(24)

typedef enum { UNIT_SECOND, UNIT_MINUTE, UNIT_HOUR, UNIT_DAY, UNIT_WEEK, UNIT_MONTH, UNIT_YEAR } DateUnit;

static const char *const unit_names[] = {"second", "minute", "hour", "day", "week", "month", "year", NULL};

/* Each form, in lower case, with the unit that it is exact to. */
static const struct {
    const char *format;
    DateUnit unit;
} forms[] = {
    {"%Y-%m-%dt%H:%M:%S", UNIT_SECOND},
    {"%Y-%m-%d %H:%M:%S", UNIT_SECOND},
    {"%Y-%m-%dt%H:%M", UNIT_MINUTE},
    {"%Y-%m-%d %H:%M", UNIT_MINUTE},
    {"%Y-%m-%d", UNIT_DAY},
    {"%Y/%m/%d", UNIT_DAY},
    {"%d %b %Y", UNIT_DAY},
    {"%b %d %Y", UNIT_DAY},
    {"%b %d, %Y", UNIT_DAY},
    {"%Y-%m", UNIT_MONTH},
    {"%b %Y", UNIT_MONTH},
    {"%Y", UNIT_YEAR},
};

static Millis shifted(Millis time, DateUnit unit, int count) {
    static const Millis spans[] = {SECONDS(1), MINUTES(1), HOURS(1), DAY, 7 * DAY};
    if (unit < UNIT_MONTH)
        return time + spans[unit] * count;
    struct tm date;
    gmtime_r(&(time_t){time / 1000}, &date);
    date.tm_mon += unit == UNIT_YEAR ? 12 * count : count;
    return SECONDS(timegm(&date));
}

static Period starting_at(Millis first, DateUnit unit) {
    return (Period){first, shifted(first, unit, 1) - 1};
}

/* What may follow a time of day: a fraction of a second, and a zone. */
static bool read_zone(const char *text, Millis *offset) {
    if (text[0] == '.' && isdigit((unsigned char)text[1]))
        text += 1 + strspn(text + 1, "0123456789");
    text += strspn(text, " ");
    if (str_index(text, WORDS("", "z", "utc")) >= 0)
        return true;
    struct tm zone = {0};
    const char *rest = strptime(text, "%z", &zone);
    *offset = SECONDS(zone.tm_gmtoff);
    return rest && !*rest;
}

static bool read_form(const char *text, const char *format, DateUnit unit, Period *period) {
    struct tm date = {.tm_mday = 1};
    Millis offset = 0;
    const char *rest = strptime(text, format, &date);
    if (!rest || !(unit < UNIT_DAY ? read_zone(rest, &offset) : !*rest) || date.tm_year < 70)
        return false;
    int day = date.tm_mday;
    *period = starting_at(SECONDS(timegm(&date)) - offset, unit);
    return date.tm_mday == day; /* timegm turns 30 February into March */
}

/* "3 days ago", "3.days", "a week ago", "last month". */
static bool read_ago(Arena *arena, const char *text, Millis now, Millis *time) {
    enum { MOST_UNITS = 100000 };
    Strings words = str_split(arena, str_replace(arena, text, ".", " "), ' ');
    if (words.len != 2 && (words.len != 3 || !str_eq(words.items[2], "ago")))
        return false;
    int64_t count = 1;
    if (str_index(words.items[0], WORDS("a", "an", "last")) < 0 && !str_to_int(words.items[0], &count))
        return false;
    const char *name = words.items[1];
    int unit = str_index(str_copy_n(arena, name, strlen(name) - str_ends(name, "s")), unit_names);
    if (unit < 0 || count < 0 || count > MOST_UNITS)
        return false;
    *time = shifted(now, (DateUnit)unit, -(int)count);
    return true;
}

static bool read_instant(Arena *arena, const char *text, Millis now, Millis *time) {
    Millis span = 0;
    if (!str_eq(text, "now") && !duration_parse(text, &span))
        return read_ago(arena, text, now, time);
    *time = now - span;
    return true;
}

bool period_parse(Arena *arena, const char *text, Millis now, Period *period, Error *err) {
    const char *word = str_lower(arena, str_trim(arena, text));
    int days_back = str_index(word, WORDS("today", "yesterday"));
    if (days_back >= 0) {
        *period = starting_at(now - now % DAY - days_back * DAY, UNIT_DAY);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (read_form(word, forms[i].format, forms[i].unit, period))
            return true;
    Millis time;
    if (!read_instant(arena, word, now, &time))
        return fail_at(
            err, NOWHERE,
            "\"%s\" is no date: write 2026-03-01, 2026-03-01T14:30:00Z, 2026-03, \"1 March 2026\", "
            "today, yesterday, \"3 days ago\" or 36h",
            text);
    period->first = period->last = time > 0 ? time : 0;
    return true;
}
