/* The help texts and the shell's completions, made from the commands' own descriptions. */
#pragma once

#include "cli/cli.h"

/* `commands` is NULL-terminated. */
void help_overview(Buf *out, const Command *const *commands);
void help_command(Buf *out, const Command *command);

/* Appends a line "WORD<tab>HELP" for each way to finish the last of `words`. `commands` and
 * `words` are NULL-terminated. */
void completion_list(Buf *out, const Command *const *commands, char **words);
