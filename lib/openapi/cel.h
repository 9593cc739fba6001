/* The rules that CRDs write in CEL (x-kubernetes-validations).
 *
 * The common part of the language is understood: fields, has(), size(), comparisons, logic, `in`,
 * the tests on strings, and all(), exists() and exists_one(). A rule is broken only if it is false
 * whatever the rest of it means, and whatever the values that git does not know. */
#pragma once

#include "openapi/walk.h"

/* Complains if the rule is broken. `old` is oldSelf, for a transition. */
void check_expression(SchemaWalk *walk, const SchemaPlace *place, const Node *old, const Constraint *rule);
