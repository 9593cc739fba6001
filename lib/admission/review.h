/* What the parts of a review share: the cluster's objects, and the request as the policies see it. Private to
 * lib/admission. */
#pragma once

#include "admission/match.h"
#include "admission/policy.h"

typedef struct {
    OwnedObject owned;
    const Node *spec;
    const CompiledPolicy *compiled;
} ClusterAdmissionPolicy;

typedef struct {
    OwnedObject owned;
    const Node *spec;
    ClusterAdmissionPolicy *policy;
    bool denies;
} PolicyBinding;

struct Admission {
    Arena *arena;
    Owners owners;
    AdmissionHost host;
    VEC(PolicyBinding) bindings;
    Map kinds;           /* of Maps of OwnedObjects by NAMESPACE/NAME, by KIND.GROUP */
    PointerMap admitted; /* of AdmittedObject, by Object: Namespaces and parameters */
    Map resources;       /* of plural names, by KIND.GROUP */
};

/* One request on its way through the bindings. */
typedef struct {
    Arena *arena, *scratch;
    Admission *admission;
    const AdmissionRequest *request;
    RequestHead head;
    AdmittedObject *object, *old,
        *its_namespace; /* made on demand; the first two stay NULL if there is none */
    Review review;
} Reviewing;

/* Returns the applied objects of a kind: OwnedObjects by NAMESPACE/NAME. */
const Map *admission_objects(Admission *admission, const char *group, const char *kind);
/* NULL unless git tells what the live object is: its owners agree, and keep it as they have it. */
const OwnedObject *certain_copy(const OwnedObjects *copies);
unsigned admission_flags(const Admission *admission, OwnedObject owned);
/* Returns a live object, which is made once for all requests. */
AdmittedObject *admission_admit(Admission *admission, OwnedObject owned);
/* NULL gives null. */
CelValue admitted_value(AdmittedObject *object);
/* Returns the plural by which rules name the object's kind. */
const char *admission_resource(Admission *admission, OwnedObject owned);

/* Sets `object` and `old`. */
void review_admit_objects(Reviewing *reviewing);
/* Of a Namespace that git does not hold, only the name is known. NULL for a cluster-scoped object. */
AdmittedObject *review_namespace(Reviewing *reviewing);
CelValue review_request_value(const Reviewing *reviewing);
/* By the objectSelector and the namespaceSelector of a MatchResources or a webhook. */
Match review_match_selectors(Reviewing *reviewing, const Node *resources);
/* Returns something in git that may change the object before it is validated, or NULL. */
const Object *review_find_mutator(Reviewing *reviewing);
