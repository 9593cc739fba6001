/* What the commands that show a rendered fleet share. */
#pragma once

#include "cli/cli.h"

/* Returns the name of the cluster that --cluster means in `fleet`, or in `other`, which may be NULL. NULL
 * with call->err set. */
const char *cli_cluster_in(Invocation *call, Workspace *workspace, const Fleet *fleet, const Fleet *other);
/* Returns the fleet narrowed to --cluster. NULL with call->err set, also if `fleet` is. */
const Fleet *cli_narrow(Invocation *call, Workspace *workspace, const Fleet *fleet);
/* Returns the fleet at --rev, narrowed to --cluster. NULL with call->err set, also if `workspace` is. */
const Fleet *cli_fleet(Invocation *call, Workspace *workspace);
/* Returns a path from the top of the workspace, for one that was typed from there or, failing that, from
 * the current directory or in full. It may lead outside. */
const char *cli_path(Invocation *call, const Workspace *workspace, const char *typed);

/* Says on stderr why an owner's inventory is not whole, if it is not. */
void cli_say_caveats(Invocation *call, const Owner *owner);
/* Says on stderr that no cluster was found, if so: the directory is then likely the wrong one. */
void cli_say_if_empty(Invocation *call, const Workspace *workspace, Coverage coverage);
/* Fails if a --root is a directory of neither fleet. `before` may be NULL. */
bool cli_roots_exist(Invocation *call, const Workspace *workspace, const Fleet *before, const Fleet *after);
