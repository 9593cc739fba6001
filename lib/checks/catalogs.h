/* Which schemas hold for an object: its cluster's CRDs, the compiled-in ones, and last those of
 * the server's schema directories. */
#pragma once

#include "checks/check.h"
#include "openapi/validate.h"

/* False for an object that is marked so that its owner never sends it to the API server. */
bool is_applied(const Object *object);

/* `owner` is of `fleet`, which is one side of the plan. */
const KindSchema *schema_for(Inspection *inspection, const Fleet *fleet, const Owner *owner,
                             const Object *object);
Scratch *validation_scratch(Inspection *inspection);
/* The VALIDATE_ flags for an object as this owner applies it. */
unsigned validation_flags(const Owner *owner, const Object *object);
Validation validate_object(Inspection *inspection, const Fleet *fleet, const Owner *owner,
                           const Object *object);

/* A finding with the problem's key, place, doubt and fix. It is a warning if there is doubt. */
Finding finding_for_problem(Rule rule, const Owner *owner, const Object *object,
                            const SchemaProblem *problem);
