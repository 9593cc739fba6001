/* Running a command on the repository that -C names, or with --all on every one below it. */
#pragma once

#include "cli/cli.h"

#define ALL_OPTION                                                                                           \
    { "all", NULL, "do it for every repository below DIR" }

/* One repository's failure is reported and does not stop the others. Returns the exit status. */
int cli_each_repository(Invocation *call, WorkspaceOpener open,
                        bool (*act)(Invocation *call, Workspace *workspace));
