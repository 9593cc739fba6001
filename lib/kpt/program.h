/* Starting the program or container that the server's config names for a function's image. */
#pragma once

#include "base/sandbox.h"
#include "config/functions.h"

/* For all four, `config` may be NULL. */
bool external_skips(Arena *arena, const FunctionsConfig *config, const char *image);
const FunctionProgram *external_program(Arena *arena, const FunctionsConfig *config, const char *image);
bool external_allows_container(Arena *arena, const FunctionsConfig *config, const char *image);

/* Runs the image's program if it has one, else its container if that is allowed, else nothing. */
SandboxResult program_run(Arena *arena, const FunctionsConfig *config, const char *image, Bytes input);
