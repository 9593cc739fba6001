/* The rules that CRDs write in CEL (x-kubernetes-validations).
 *
 * A rule is broken if it is false, or fails, whatever the values that git does not know. One that
 * custody cannot compile, or that passes its limits, refuses nothing. */
#pragma once

#include "openapi/walk.h"

bool reads_old_self(Arena *arena, const char *rule);

/* Complains if a rule is broken whatever the old value was. Takes a CONSTRAINT_EXPRESSION, or a
 * CONSTRAINT_OPTIONAL_TRANSITION. */
void check_rule(SchemaWalk *walk, const SchemaPlace *place, const Constraint *rule);
/* Complains if a rule that reads oldSelf is broken by the change from `old`, which is NULL if the field
 * was not set. */
void check_transition_rule(SchemaWalk *walk, const SchemaPlace *place, const Node *old,
                           const Constraint *rule);
