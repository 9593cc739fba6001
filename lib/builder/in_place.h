/* A short cut for postBuild. Flux substitutes in an object's text and parses that again, which costs
 * more than building it. Nearly all values are words that cannot alter the YAML around them, and
 * those can go straight into the strings. */
#pragma once

#include "builder/variables.h"

/* Returns a copy of `object` with its variables substituted, or NULL unless substituting in its text would
 * surely give the same. */
Node *substitute_in_place(Arena *arena, const Node *object, const Variables *variables);
