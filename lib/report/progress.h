/* A progress bar, drawn only on a terminal. */
#pragma once

#include <stdio.h>

#include "base/clock.h"

typedef struct {
    FILE *terminal; /* NULL if there is none */
    const char *label;
    size_t total;
    Millis drawn_at;
} ProgressBar;

/* `stream` may be NULL. The label is printed as it is. */
ProgressBar progress_start(FILE *stream, const char *label, size_t total);
void progress_show(ProgressBar *progress, size_t done);
/* Erases the bar. */
void progress_end(ProgressBar *progress);
