/* A progress bar, drawn only on a terminal. */
#pragma once

#include <stdio.h>

#include "base/clock.h"

typedef struct {
    FILE *terminal; /* NULL if there is none */
    const char *label;
    size_t total;
    Millis drawn_at;
} Progress;

/* `stream` may be NULL. The label is printed as it is. */
Progress progress_start(FILE *stream, const char *label, size_t total);
void progress_show(Progress *progress, size_t done);
/* Erases the bar. */
void progress_end(Progress *progress);
