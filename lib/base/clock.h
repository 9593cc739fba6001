/* Time: reading it, and the forms in which people write it. */
#pragma once

#include "base/str.h"

/* Milliseconds since 1970, or a span of them. */
typedef int64_t Millis;

#define SECONDS(n) ((Millis)(n)*1000)
#define MINUTES(n) (SECONDS(n) * 60)
#define HOURS(n) (MINUTES(n) * 60)

Millis clock_now(void);
/* For measuring spans: it never jumps, and its zero means nothing. */
Millis clock_monotonic(void);

/* A reading of the wall clock that stays usable after that clock is set. `time - booted_at` is the
 * machine's uptime, which nobody can set, so two moments of one boot have an exact span between them. */
typedef struct {
    Millis time;
    int64_t boot;     /* tells one boot from another; 0 if unknown */
    Millis booted_at; /* by the wall clock as it stood then */
} Moment;

Moment clock_moment(void);

/* The time of `then` on the clock as it stands `now`. Across boots there is only the wall clock to go by,
 * and a time in the future counts as that far in the past. */
Millis moment_time(Moment then, Moment now);

/* For a list of moments that is read from the newest to the oldest. Start with clock_rewind_from. */
typedef struct {
    Moment last;
    Millis time; /* of `last`, on the present clock */
} ClockRewind;

ClockRewind clock_rewind_from(Moment now);
/* The latest time on the present clock at which `then` can have been. Of the span across a reboot only
 * the new uptime counts, since the clock may have been set while the machine was down. */
Millis clock_rewind(ClockRewind *rewind, Moment then);

/* "2026-01-02T03:04:05Z". */
char *time_format(Arena *arena, Millis time);
/* Reads "0", "250ms", "90s", "1h30m", "7d" or "2w". */
bool duration_parse(const char *text, Millis *span);
/* The two largest units: "9m58s". */
char *duration_format(Arena *arena, Millis span);
