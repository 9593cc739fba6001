#include "syntax/cron.h"

#include <ctype.h>
#include <strings.h>

#include "base/str.h"

#define SPACES " \t\r\n"

typedef struct {
    long low, high;
    const char *names; /* three letters for each value, from `low` up */
} CronField;

static const CronField fields[] = {
    {0, 59, ""},
    {0, 23, ""},
    {1, 31, ""},
    {1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"},
    {0, 6, "sunmontuewedthufrisat"},
};

/* Each of these moves `at` past what it reads. read_number is -1 if there is none. */
static long read_number(const char **at) {
    *at += **at == '+';
    if (!isdigit((unsigned char)**at))
        return -1;
    char *end;
    long number = strtol(*at, &end, 10);
    *at = end;
    return number;
}

static long read_value(const char **at, const CronField *field) {
    for (const char *name = field->names; *name; name += 3) {
        if (strncasecmp(*at, name, 3) == 0) {
            *at += 3;
            return field->low + (name - field->names) / 3;
        }
    }
    return read_number(at);
}

static bool skip(const char **at, char c) {
    return **at == c && ++*at;
}

static bool read_range(const char **at, const CronField *field) {
    if (skip(at, '*') || skip(at, '?')) {
        if (skip(at, '-'))
            *at += strcspn(*at, SPACES ",/-");
    } else {
        long from = read_value(at, field);
        long to = skip(at, '-') ? read_value(at, field) : from;
        if (from < field->low || to > field->high || from > to)
            return false;
    }
    return !skip(at, '/') || read_number(at) > 0;
}

static bool read_field(const char **at, const CronField *field) {
    *at += strspn(*at, SPACES);
    if (!**at)
        return false;
    do {
        if (!strchr(SPACES ",", **at) && !read_range(at, field))
            return false;
    } while (skip(at, ','));
    return strchr(SPACES, **at);
}

bool cron_valid(const char *schedule) {
    /* A time zone in front is refused only in new CronJobs. */
    if (str_starts(schedule, "TZ=") || str_starts(schedule, "CRON_TZ=")) {
        schedule += strcspn(schedule, " ");
        schedule += strspn(schedule, " ");
    }
    if (*schedule == '@')
        return str_starts(schedule, "@every ") ||
               words_contain(
                   WORDS("@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"),
                   schedule);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (!read_field(&schedule, &fields[i]))
            return false;
    }
    return !schedule[strspn(schedule, SPACES)];
}
