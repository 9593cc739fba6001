/* The ValidatingAdmissionPolicies of one cluster, run as its API server would run them.
 *
 *     Admission *admission = admission_new(arena, owners, host);
 *     Review review = admission_review(arena, admission, &(AdmissionRequest){OPERATION_CREATE, object});
 *     vec_each (denial, &review.denials) ...
 *
 * A denial is certain, given the manifests. What git does not show (the user, the authorizer, a Namespace or
 * a parameter that no owner holds) is unknown, and a policy whose answer depends on it is undecided. */
#pragma once

#include "model/owner_index.h"
#include "openapi/catalog.h"
#include "openapi/object_view.h"

#define GROUP_ADMISSION "admissionregistration.k8s.io"
#define KIND_POLICY "ValidatingAdmissionPolicy"
#define KIND_BINDING "ValidatingAdmissionPolicyBinding"

typedef struct Admission Admission;

/* What the caller knows about the owners' objects. */
typedef struct {
    const KindSchema *(*schema)(void *context, OwnedObject owned);
    unsigned (*flags)(const Owner *owner, const Object *object); /* VALIDATE_VARIABLES and so on */
    bool (*may_run)(void *context, OwnedObject policy_or_binding);
    void *context;
} AdmissionHost;

/* `owners` are those that apply to one cluster. Returns NULL if they bind no policy. */
Admission *admission_new(Arena *arena, Owners owners, AdmissionHost host);

typedef enum { OPERATION_CREATE, OPERATION_UPDATE, OPERATION_DELETE } Operation;

/* "CREATE", "UPDATE" and "DELETE". */
extern const char *const operation_names[];

typedef struct {
    Operation operation;
    OwnedObject object; /* empty for a delete */
    OwnedObject old;    /* empty for a create */
    const Map *only;    /* the names of the policies to run; NULL for all */
} AdmissionRequest;

typedef struct {
    const char *policy;
    const char *key;     /* the same for the same expression of the same policy */
    const char *message; /* one line, without a Secret's value */
    bool only_warns;     /* its binding has Warn, and not Deny */
    Location at;         /* in the object */
    Location expression_at;
} Denial;

typedef struct {
    VEC(Denial) denials;
    Strings undecided;     /* policies */
    const Object *mutator; /* with denials: what may change the object before they run; or NULL */
} Review;

Review admission_review(Arena *arena, Admission *admission, const AdmissionRequest *request);

/* Adds the names of the bound policies whose answers may depend on an object: a policy, a binding, or a
 * parameter. `admission` may be NULL. */
void admission_add_readers(Arena *arena, const Admission *admission, const Object *object, Map *names);

/* Fills `err` with the first expression of a policy that does not compile, and returns false. */
bool admission_policy_compiles(Arena *arena, const Object *policy, unsigned flags, Error *err);

/* An object as the policies see it. */
typedef struct {
    Node *manifest;
    ObjectView view;
} AdmittedObject;
