#include "yaml/timestamp.h"

#include <ctype.h>

typedef struct {
    int year, month, day, hour, minute, second;
    Bytes fraction;
    const char *zone;
} Timestamp;

static bool take(const char **at, char c) {
    return **at == c && ++*at;
}

static bool take_number(const char **at, int fewest_digits, int most_digits, int greatest, int *value) {
    int digits = 0;
    for (*value = 0; digits < most_digits && isdigit((unsigned char)**at); digits++)
        *value = *value * 10 + *(*at)++ - '0';
    return digits >= fewest_digits && *value <= greatest;
}

static int days_in(int year, int month) {
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return month == 2 ? 28 + leap : month == 4 || month == 6 || month == 9 || month == 11 ? 30 : 31;
}

static bool take_date(const char **at, Timestamp *time) {
    return take_number(at, 4, 4, 9999, &time->year) && take(at, '-') &&
           take_number(at, 1, 2, 12, &time->month) && take(at, '-') &&
           take_number(at, 1, 2, days_in(time->year, time->month), &time->day) && time->month && time->day;
}

static bool take_time(const char **at, Timestamp *time) {
    if (!take_number(at, 1, 2, 23, &time->hour) || !take(at, ':') ||
        !take_number(at, 1, 2, 59, &time->minute) || !take(at, ':') ||
        !take_number(at, 1, 2, 59, &time->second))
        return false;
    if (!take(at, '.') && !take(at, ','))
        return true;
    size_t digits = strspn(*at, "0123456789");
    time->fraction = (Bytes){*at, digits < 9 ? digits : 9};
    while (time->fraction.len && time->fraction.data[time->fraction.len - 1] == '0')
        time->fraction.len--;
    *at += digits;
    return digits > 0;
}

static bool take_zone(const char **at, Timestamp *time) {
    const char *start = *at;
    int hours, minutes;
    if (take(at, 'Z'))
        return true;
    if (!(take(at, '+') || take(at, '-')) || !take_number(at, 2, 2, 24, &hours) || !take(at, ':') ||
        !take_number(at, 2, 2, 60, &minutes))
        return false;
    if (hours || minutes)
        time->zone = start;
    return true;
}

static bool parse(const char *at, Timestamp *time) {
    *time = (Timestamp){.fraction = {"", 0}, .zone = "Z"};
    if (!take_date(&at, time))
        return false;
    if (take(&at, 'T') || take(&at, 't'))
        return take_time(&at, time) && take_zone(&at, time) && !*at;
    if (*at != ' ')
        return !*at;
    at += strspn(at, " ");
    return take_time(&at, time) && !*at;
}

bool timestamp_valid(const char *text) {
    Timestamp time;
    return parse(text, &time);
}

const char *timestamp_canonical(Arena *arena, const char *text) {
    Timestamp t;
    if (!parse(text, &t))
        return text;
    return str_format(arena, "%04d-%02d-%02dT%02d:%02d:%02d%s%.*s%s", t.year, t.month, t.day, t.hour,
                      t.minute, t.second, t.fraction.len ? "." : "", (int)t.fraction.len, t.fraction.data,
                      t.zone);
}
