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

/* "2026-01-02T03:04:05Z". */
char *time_format(Arena *arena, Millis time);
/* Reads "0", "250ms", "90s", "1h30m", "7d" or "2w". */
bool duration_parse(const char *text, Millis *span);
/* The two largest units: "9m58s". */
char *duration_format(Arena *arena, Millis span);
