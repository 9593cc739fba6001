/* Dates as people write them. They are UTC unless they name a zone, as everything printed is. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

/* "2026-03" is all of March. Both ends belong to it. */
typedef struct {
    Millis first, last;
} Period;

/* Reads "2026-03-01", "2026-03-01T14:30:00+01:00", "1 March 2026", "yesterday", "3 days ago", "36h"
 * and the like. The error lists the forms. */
bool period_parse(Arena *arena, const char *text, Millis now, Period *period, Error *err);
