#include "base/clock.h"

#include <time.h>

#include "base/buf.h"

static const struct {
    const char *name;
    Millis span;
} units[] = {
    {"ms", 1}, {"s", SECONDS(1)}, {"m", MINUTES(1)}, {"h", HOURS(1)}, {"d", HOURS(24)}, {"w", HOURS(24 * 7)},
};

enum { UNIT_SECOND = 1, UNIT_DAY = 4 };

static Millis read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return SECONDS(now.tv_sec) + now.tv_nsec / 1000000;
}

Millis clock_now(void) {
    return read_clock(CLOCK_REALTIME);
}

Millis clock_monotonic(void) {
    return read_clock(CLOCK_MONOTONIC);
}

char *time_format(Arena *arena, Millis time) {
    time_t seconds = time / 1000;
    struct tm parts = {0};
    char text[64] = "";
    gmtime_r(&seconds, &parts);
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return str_copy(arena, text);
}

bool duration_parse(const char *text, Millis *span) {
    double total = 0;
    if (str_empty(text))
        return false;
    for (const char *at = str_eq(text, "0") ? "" : text; *at;) {
        size_t digits = strspn(at, "0123456789."), unit = 0;
        while (unit < COUNT_OF(units) && !str_starts(at + digits, units[unit].name))
            unit++;
        char *end;
        double count = strtod(at, &end);
        if (!digits || end != at + digits || unit == COUNT_OF(units))
            return false;
        total += count * (double)units[unit].span;
        at = end + strlen(units[unit].name);
    }
    if (total > (double)HOURS(24 * 365) * 1000)
        return false;
    *span = (Millis)total;
    return true;
}

char *duration_format(Arena *arena, Millis span) {
    if (span < SECONDS(1))
        return span > 0 ? str_format(arena, "%lldms", (long long)span) : str_copy(arena, "0s");
    size_t unit = UNIT_DAY;
    while (span < units[unit].span)
        unit--;
    Buf out = buf_new(arena);
    buf_printf(&out, "%lld%s", (long long)(span / units[unit].span), units[unit].name);
    Millis rest = span % units[unit].span / units[unit - 1].span;
    if (rest && unit > UNIT_SECOND)
        buf_printf(&out, "%lld%s", (long long)rest, units[unit - 1].name);
    return out.data;
}
