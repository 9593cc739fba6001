/* How much it matters that a change loses something. */
#pragma once

#include "checks/check.h"

typedef struct {
    Severity severity;     /* SEVERITY_OFF if no state is at risk */
    const Object *worst;   /* the first object of that severity: the change's own, or a deleted */
    OwnedObjects stateful; /* the also_deleted that hold state */
    /* Set where it makes an error a warning: the AppProject that keeps Argo CD from deleting all of that. */
    const Object *project;
} Harm;

/* Whether the policy of the owner's cluster protects the object, or is_stateful on either side of the push.
 */
bool holds_state(Inspection *inspection, const Owner *owner, Identity id);

/* The harm of deleting the object of `change`, which is of `plan`, and all that dies with it. */
Harm harm_of_loss(Inspection *inspection, const Plan *plan, const Change *change);

/* The mirror through which the daemon decides when the owner's cluster sees a commit; or NULL. */
const MirrorConfig *mirror_in_front_of(const Inspection *inspection, const Owner *owner);
/* Whether the daemon pins the object in its cluster while it moves. */
bool is_handed_over(const Inspection *inspection, const Change *change);
