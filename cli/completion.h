/* The candidates for a shell's completion, made from the commands' own descriptions. */
#pragma once

#include "cli/cli.h"

/* Appends a line "WORD<tab>HELP" for each way to finish the last of `words`. `commands` and
 * `words` are NULL-terminated. */
void completion_list(Buf *out, const Command *const *commands, char **words);
