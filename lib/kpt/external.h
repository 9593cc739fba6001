/* Functions that are programs or containers, called over the KRM function protocol. Only the
 * server's config decides what runs. Private to lib/kpt. */
#pragma once

#include "config/functions.h"
#include "kpt/call.h"

/* For all three, `config` may be NULL. */
bool external_skips(Arena *arena, const FunctionsConfig *config, const char *image);
const FunctionProgram *external_program(Arena *arena, const FunctionsConfig *config, const char *image);
bool external_allows_container(Arena *arena, const FunctionsConfig *config, const char *image);

/* Runs the image's program if it has one, else its container. If that cannot be started, this sets
 * call->gap and makes the items unknown. */
bool external_run(Call *call, const FunctionsConfig *config);
