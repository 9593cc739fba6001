/* A push's rendered diff, with the old and the new lines side by side. */
#pragma once

#include "web/pages/lists.h"

typedef struct {
    ListRow push;
    const char *cluster; /* NULL for all */
} PushDiff;

/* Renders both commits, and puts the diff into the page's view, or why there is none. `context` is a
 * PushDiff. */
bool push_diff_fill(Page *page, const void *context);
