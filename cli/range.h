/* Which state a command reads, or which two it compares. */
#pragma once

#include "cli/cli.h"

/* Returns --rev; else NULL for a work tree or plain directory; else the first main branch that exists. */
const char *cli_deployed_revision(Invocation *call, const Workspace *workspace);
/* Like cli_deployed_revision, but HEAD comes before the main branches. */
const char *cli_revision(Invocation *call, const Workspace *workspace);

typedef struct {
    const char *before; /* a commit; NULL for the empty repository */
    const char *after;  /* a commit; NULL for the work tree or plain directory */
} Range;

/* Reads the range from the argument OLD..NEW, OLD...NEW (from their merge base) or OLD alone, with git's
 * meaning for an empty side. Without one: --rev against its parent, else the work tree against where it
 * left its upstream, else against HEAD. */
bool cli_range(Invocation *call, const Workspace *workspace, Range *range);
