#include "report/progress.h"

#include <unistd.h>

enum { BAR_WIDTH = 24, REDRAW_MILLIS = 100 };

#define ERASE_LINE "\r\033[K"

ProgressBar progress_start(FILE *stream, const char *label, size_t total) {
    bool wanted = total > 0 && stream && isatty(fileno(stream)) && !str_eq(getenv("TERM"), "dumb");
    return (ProgressBar){.terminal = wanted ? stream : NULL, .label = label, .total = total};
}

void progress_show(ProgressBar *progress, size_t done) {
    if (!progress->terminal || clock_monotonic() - progress->drawn_at < REDRAW_MILLIS)
        return;
    progress->drawn_at = clock_monotonic();
    char bar[BAR_WIDTH + 1] = {0};
    for (size_t i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < done * BAR_WIDTH / progress->total ? '#' : '-';
    fprintf(progress->terminal, ERASE_LINE "%s [%s] %zu/%zu", progress->label, bar, done, progress->total);
    fflush(progress->terminal);
}

void progress_end(ProgressBar *progress) {
    if (!progress->terminal)
        return;
    fputs(ERASE_LINE, progress->terminal);
    fflush(progress->terminal);
}
