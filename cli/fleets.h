/* What the commands that show a rendered fleet share. */
#pragma once

#include "cli/cli.h"

/* The fleet that -C, --rev and --root name, narrowed to --cluster. NULL with call->err set. */
const Fleet *cli_fleet(Invocation *call);
/* Says on stderr why an owner's inventory is not whole, if it is not. */
void cli_say_caveats(Invocation *call, const Owner *owner);
