/* Durations and timestamps, with Go's spellings and ranges. A time zone's name gives unknown, since
 * its rules are in files on the server. */
#include <ctype.h>
#include <time.h>

#include "cel/functions.h"
#include "yaml/scalar.h"

#define DIGITS "0123456789"
#define SECOND INT64_C(1000000000)
#define LAST_SECOND INT64_C(253402300799)

/* Reading and writing. */

/* Adds one number with its unit, as in 1.5h, and returns what follows, or NULL. */
static const char *read_span(const char *at, __int128 *total) {
    static const struct {
        const char *name;
        int64_t nanos;
    } units[] = {{"ns", 1},       {"us", 1000},  {"\u00b5s", 1000},  {"\u03bcs", 1000},
                 {"ms", 1000000}, {"s", SECOND}, {"m", 60 * SECOND}, {"h", 3600 * SECOND}};
    const char *start = at;
    __int128 whole = 0, fraction = 0, scale = 1;
    for (; isdigit((unsigned char)*at) && whole <= INT64_MAX; at++)
        whole = whole * 10 + (*at - '0');
    bool point = *at == '.';
    for (at += point; point && isdigit((unsigned char)*at); at++) {
        if (scale < INT64_MAX) {
            fraction = fraction * 10 + (*at - '0');
            scale *= 10;
        }
    }
    size_t len = strcspn(at, "." DIGITS);
    for (size_t i = 0; at - start > point && i < COUNT_OF(units); i++) {
        if (strlen(units[i].name) == len && str_starts(at, units[i].name)) {
            *total += whole * units[i].nanos + fraction * units[i].nanos / scale;
            return at + len;
        }
    }
    return NULL;
}

bool cel_read_duration(const char *text, CelValue *value) {
    bool negative = *text == '-';
    const char *at = text + (negative || *text == '+');
    __int128 total = 0;
    for (bool more = !str_eq(at, "0"); more; more = *at) {
        at = read_span(at, &total);
        if (!at || total > (__int128)INT64_MAX + negative)
            return false;
    }
    *value = (CelValue){.kind = CEL_DURATION, .integer = (int64_t)(negative ? -total : total)};
    return true;
}

/* Reads `count` digits and then `separator`, unless that is NUL. */
static bool read_number(const char **at, size_t count, int greatest, char separator, int *number) {
    for (*number = 0; count && isdigit((unsigned char)**at); count--)
        *number = *number * 10 + *(*at)++ - '0';
    return !count && *number <= greatest && (!separator || *(*at)++ == separator);
}

/* +05:30, or without a sign 05:30. */
static bool read_offset(const char *at, int32_t *offset) {
    int sign = *at == '-' ? -1 : 1, hours, minutes;
    at += *at == '-' || *at == '+';
    if (!read_number(&at, 2, 24, ':', &hours) || !read_number(&at, 2, 60, '\0', &minutes) || *at)
        return false;
    *offset = sign * (hours * 60 + minutes) * 60;
    return true;
}

static bool in_range(__int128 seconds) {
    return seconds >= CEL_FIRST_SECOND && seconds <= LAST_SECOND;
}

bool cel_read_timestamp(const char *text, CelValue *value) {
    int year, month, day;
    struct tm date = {0};
    CelTimestamp time = {0};
    const char *at = text;
    if (!read_number(&at, 4, 9999, '-', &year) || !read_number(&at, 2, 12, '-', &month) ||
        !read_number(&at, 2, 31, 'T', &day) || !read_number(&at, 2, 23, ':', &date.tm_hour) ||
        !read_number(&at, 2, 59, ':', &date.tm_min) || !read_number(&at, 2, 59, '\0', &date.tm_sec))
        return false;
    if ((*at == '.' || *at == ',') && isdigit((unsigned char)at[1]))
        for (int32_t worth = SECOND / 10; isdigit((unsigned char)*++at); worth /= 10)
            time.nanos += (*at - '0') * worth;
    if (!str_eq(at, "Z") && (isdigit((unsigned char)*at) || !read_offset(at, &time.offset)))
        return false;
    date.tm_year = year - 1900;
    date.tm_mon = month - 1;
    date.tm_mday = day;
    time.seconds = timegm(&date) - time.offset;
    *value = (CelValue){.kind = CEL_TIMESTAMP, .time = time};
    return month && date.tm_mday == day && in_range(time.seconds); /* timegm turns 30 February into March */
}

static struct tm calendar(CelTimestamp time, int32_t offset) {
    struct tm date;
    gmtime_r(&(time_t){time.seconds + offset}, &date);
    return date;
}

const char *cel_time_text(Arena *arena, CelValue duration_or_timestamp) {
    if (duration_or_timestamp.kind == CEL_DURATION) {
        int64_t nanos = duration_or_timestamp.integer, whole = nanos / SECOND;
        double seconds = (double)whole + (double)(nanos % SECOND) / SECOND;
        return str_format(arena, "%ss", scalar_format_float(arena, seconds, -20, 20));
    }
    CelTimestamp time = duration_or_timestamp.time;
    struct tm date = calendar(time, time.offset);
    Buf out = buf_new(arena);
    buf_printf(&out, "%04d-%02d-%02dT%02d:%02d:%02d.%09d", date.tm_year + 1900, date.tm_mon + 1, date.tm_mday,
               date.tm_hour, date.tm_min, date.tm_sec, time.nanos);
    while (out.data[out.len - 1] == '0')
        buf_truncate(&out, out.len - 1);
    buf_truncate(&out, out.len - !time.nanos);
    int minutes = abs(time.offset) / 60;
    if (minutes)
        buf_printf(&out, "%c%02d:%02d", time.offset < 0 ? '-' : '+', minutes / 60, minutes % 60);
    else
        buf_add_char(&out, 'Z');
    return out.data;
}

/* Functions. */

static CelValue from_string(const CelCall *call) {
    CelValue text = call->args[0], value;
    bool duration = call->variant == CEL_DURATION;
    cel_charge(call->run, text.text.len);
    if (cel_lacks_nul(text) && (duration ? cel_read_duration : cel_read_timestamp)(text.text.data, &value))
        return value;
    return cel_error(call->run, "%s is no %s", cel_shown(call->run, text),
                     duration ? "duration" : "timestamp");
}

static __int128 nanos_of(CelValue value) {
    return value.kind == CEL_DURATION ? value.integer
                                      : (__int128)value.time.seconds * SECOND + value.time.nanos;
}

static CelValue timestamp_at(CelRun *run, __int128 nanos, int32_t offset) {
    __int128 seconds = nanos / SECOND - (nanos % SECOND < 0);
    if (!in_range(seconds))
        return cel_error(run, "the timestamp is out of range");
    return (CelValue){.kind = CEL_TIMESTAMP,
                      .time = {(int64_t)seconds, (int32_t)(nanos - seconds * SECOND), offset}};
}

static CelValue from_seconds(const CelCall *call) {
    return timestamp_at(call->run, (__int128)call->args[0].integer * SECOND, 0);
}

/* The variant is 1 to add and -1 to subtract. */
static CelValue shift(const CelCall *call) {
    CelValue a = call->args[0], b = call->args[1];
    __int128 nanos = nanos_of(a) + call->variant * nanos_of(b);
    if (a.kind != b.kind)
        return timestamp_at(call->run, nanos, (a.kind == CEL_TIMESTAMP ? a : b).time.offset);
    if (nanos != (int64_t)nanos)
        return cel_error(call->run, "the duration is out of range");
    return (CelValue){.kind = CEL_DURATION, .integer = (int64_t)nanos};
}

enum {
    YEAR,
    MONTH,
    DAY_OF_YEAR,
    DAY_OF_MONTH,
    DATE,
    DAY_OF_WEEK,
    HOUR,
    MINUTE,
    SECOND_OF_MINUTE,
    MILLISECOND
};

static CelValue timestamp_part(const CelCall *call) {
    CelTimestamp time = call->args[0].time;
    const char *zone = call->count == 2 ? str_or(call->args[1].text.data, "UTC") : "UTC";
    int32_t offset = 0;
    if (!str_eq(zone, "UTC") && !read_offset(zone, &offset))
        return cel_unknown();
    struct tm date = calendar(time, offset);
    const int parts[] = {
        [YEAR] = date.tm_year + 1900,
        [MONTH] = date.tm_mon,
        [DAY_OF_YEAR] = date.tm_yday,
        [DAY_OF_MONTH] = date.tm_mday - 1,
        [DATE] = date.tm_mday,
        [DAY_OF_WEEK] = date.tm_wday,
        [HOUR] = date.tm_hour,
        [MINUTE] = date.tm_min,
        [SECOND_OF_MINUTE] = date.tm_sec,
        [MILLISECOND] = time.nanos / 1000000,
    };
    return cel_int(parts[call->variant]);
}

/* The variant is the unit, in milliseconds. */
static CelValue duration_in(const CelCall *call) {
    return cel_int(call->args[0].integer / 1000000 / call->variant);
}

/* clang-format off */
#define PART(name, part)                                                                                     \
    {name, CEL_METHOD, {IS_TIMESTAMP}, IS_INT, timestamp_part, part},                                        \
    {name, CEL_METHOD, {IS_TIMESTAMP, IS_STRING}, IS_INT, timestamp_part, part}
/* clang-format on */

const CelOverload cel_time_library[] = {
    {"duration", CEL_FUNCTION, {IS_STRING}, IS_DURATION, from_string, CEL_DURATION},
    {"timestamp", CEL_FUNCTION, {IS_STRING}, IS_TIMESTAMP, from_string, CEL_TIMESTAMP},
    {"timestamp", CEL_FUNCTION, {IS_INT}, IS_TIMESTAMP, from_seconds, 0},
    {"+", CEL_FUNCTION, {IS_TIMESTAMP, IS_DURATION}, IS_TIMESTAMP, shift, 1},
    {"+", CEL_FUNCTION, {IS_DURATION, IS_TIMESTAMP}, IS_TIMESTAMP, shift, 1},
    {"-", CEL_FUNCTION, {IS_TIMESTAMP, IS_DURATION}, IS_TIMESTAMP, shift, -1},
    {"-", CEL_FUNCTION, {IS_TIMESTAMP, IS_TIMESTAMP}, IS_DURATION, shift, -1},
    PART("getFullYear", YEAR),
    PART("getMonth", MONTH),
    PART("getDayOfYear", DAY_OF_YEAR),
    PART("getDayOfMonth", DAY_OF_MONTH),
    PART("getDate", DATE),
    PART("getDayOfWeek", DAY_OF_WEEK),
    PART("getHours", HOUR),
    PART("getMinutes", MINUTE),
    PART("getSeconds", SECOND_OF_MINUTE),
    PART("getMilliseconds", MILLISECOND),
    {"getHours", CEL_METHOD, {IS_DURATION}, IS_INT, duration_in, 3600000},
    {"getMinutes", CEL_METHOD, {IS_DURATION}, IS_INT, duration_in, 60000},
    {"getSeconds", CEL_METHOD, {IS_DURATION}, IS_INT, duration_in, 1000},
    {"getMilliseconds", CEL_METHOD, {IS_DURATION}, IS_INT, duration_in, 1},
    {0},
};
