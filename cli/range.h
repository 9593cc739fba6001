/* Which two states a command compares. */
#pragma once

#include "cli/cli.h"

typedef struct {
    const char *before; /* a commit; NULL for the empty repository */
    const char *after;  /* a commit; NULL for the work tree or plain directory */
} Range;

/* From the argument OLD..NEW, OLD...NEW (from their merge base) or OLD alone, with git's meaning
 * for an empty side. Without one: --rev against its parent, else the work tree against where it
 * left its upstream, else against HEAD. */
bool cli_range(Invocation *call, const Workspace *workspace, Range *range);
