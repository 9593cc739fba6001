/* Substituting variables in one object, as Flux does: in its text, which is then read again. */
#pragma once

#include "builder/variables.h"

/* The object afterwards, which may be the same node. What survives keeps its source lines. */
Node *postbuild_apply(Arena *arena, Node *object, const Variables *variables, Remarks *remarks, Error *err);
