/* Reading a command's options and arguments. */
#pragma once

#include "cli/cli.h"

/* The options that every command takes; ends with a zeroed one. */
extern const Option common_options[];

/* Returns the command's or the common option of that name, or NULL. `command` may be NULL. */
const Option *option_find(const Command *command, const char *name);
/* Returns the option's name with its dashes. */
const char *option_spelling(Arena *arena, const Option *option);
/* Returns the option's choices, NULL-terminated; none if it takes any value. */
const char *const *option_choices(Arena *arena, const Option *option);

/* Fills call->options and call->args from `words`. With call->command unset it takes the common
 * options only, and stops at the first other word. Returns the words that are left. */
char **arguments_read(Invocation *call, char **words);
/* Whether the number of arguments suits the command. */
bool arguments_complete(Invocation *call);
