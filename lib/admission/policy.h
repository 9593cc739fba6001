/* One ValidatingAdmissionPolicy: compiling its expressions, and running them on a request that it matches.
 * Private to lib/admission. */
#pragma once

#include "admission/admission.h"

/* The bindings that come before a policy's own variables. */
enum { VAR_OBJECT, VAR_OLD_OBJECT, VAR_REQUEST, VAR_PARAMS, VAR_NAMESPACE, VAR_AUTHORIZER, FIXED_VARIABLES };

typedef struct CompiledPolicy CompiledPolicy;

/* `flags` are the VALIDATE_ flags of the policy's own object. Sets `err` if an expression does not compile;
 * such a policy decides nothing. */
const CompiledPolicy *policy_compile(Arena *arena, const Object *object, unsigned flags, Error *err);
bool policy_reads(const CompiledPolicy *policy, size_t variable);

typedef struct {
    CelValue variables[FIXED_VARIABLES];
    ObjectView *view; /* of the object, or of the old one for a delete */
    Location at;      /* of that object */
    bool only_warns;
} PolicyInput;

/* Adds to the review's denials. Returns false if there may be more. */
bool policy_run(Arena *arena, const CompiledPolicy *policy, const PolicyInput *input, Review *review);
