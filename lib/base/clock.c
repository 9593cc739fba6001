#include "base/clock.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "base/buf.h"

static const struct {
    const char *name;
    Millis span;
} units[] = {
    {"ms", 1}, {"s", SECONDS(1)}, {"m", MINUTES(1)}, {"h", HOURS(1)}, {"d", HOURS(24)}, {"w", HOURS(24 * 7)},
};

enum { UNIT_SECOND = 1, UNIT_DAY = 4 };

/* The two clocks of a Moment are not read at the same instant. A smaller difference is no setting. */
enum { READING_ERROR = 100 };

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

/* The first 60 bits of the kernel's random id for this boot, or 0 without /proc. */
static int64_t read_boot(void) {
    char text[40] = "", digits[16] = "";
    int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t len = read(fd, text, sizeof text - 1);
    close(fd);
    for (ssize_t i = 0, count = 0; i < len && count + 1 < (ssize_t)sizeof digits; i++)
        if (text[i] != '-')
            digits[count++] = text[i];
    return strtoll(digits, NULL, 16);
}

Moment clock_moment(void) {
    static int64_t boot = -1;
    if (boot < 0)
        boot = read_boot();
    Millis now = clock_now();
    return (Moment){now, boot, now - read_clock(CLOCK_BOOTTIME)};
}

Millis moment_time(Moment then, Moment now) {
    if (!then.boot || then.boot != now.boot)
        return now.time - llabs(now.time - then.time);
    Millis set_by = now.booted_at - then.booted_at;
    return then.time + (llabs(set_by) < READING_ERROR ? 0 : set_by);
}

ClockRewind clock_rewind_from(Moment now) {
    return (ClockRewind){now, now.time};
}

Millis clock_rewind(ClockRewind *rewind, Moment then) {
    Moment last = rewind->last;
    Millis span = last.time - moment_time(then, last), uptime = last.time - last.booted_at;
    if (!then.boot || !last.boot)
        return rewind->time - span;
    if (then.boot != last.boot && span > uptime)
        span = uptime;
    *rewind = (ClockRewind){then, rewind->time - span};
    return rewind->time;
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
