#include "plan/borrowing.h"

#include "plan/flux_order.h"
#include "plan/flux_table.h"

/* The owner whose old spec is at work. */
typedef struct {
    Planner *planner;
    const Owner *borrower;
    Map followed; /* the passing Kustomizations so far, which may form a cycle */
} Loan;

static bool drops_what_it_took(const Tenure *tenure) {
    if (tenure->after)
        return tenure->after->prune && !tenure->after->suspended && view_builds(&tenure->wanted) &&
               owners_share_target(tenure->before, tenure->after);
    return tenure->ending && outcome_loses(tenure->ending->outcome) && flux_finalizer_deletes(tenure->before);
}

static void endanger(const Loan *loan, OwnedObject holding, Reason reason) {
    Planner *planner = loan->planner;
    Change *change =
        planner_change_in_place(planner, planner_tenure(planner, holding.owner->name), holding.object);
    if (!change || outcome_loses(change->outcome))
        return;
    change->outcome = OUTCOME_RACE;
    change->reason = reason;
    change->borrower = loan->borrower;
}

/* `taker` relabels what it renders, and lets go of what `tenure`, which may be NULL, does not hold. */
static void take_and_drop(const Loan *loan, const Owner *taker, const Inventory *taken, Tenure *tenure,
                          Reason reason) {
    vec_each (object, &taken->objects) {
        if ((object->marks & MARK_PROTECTED) || flux_skips_apply(object) ||
            (tenure && tenure->before && view_find(tenure_applied(loan->planner, tenure), object->key)) ||
            (tenure && tenure->after && view_find(&tenure->wanted, object->key)))
            continue;
        OwnedObjects holdings = planner_live_holdings(loan->planner, taker, object->key);
        vec_each (holding, &holdings)
            endanger(loan, holding, reason);
    }
}

/* A live owner that is given a passing spec prunes what that does not render. */
static void drop_own(const Loan *loan, const Owner *passing, Tenure *tenure) {
    if (!passing->prune || passing->inventory->state != INVENTORY_WHOLE)
        return;
    View rendered = view_of(loan->planner->arena, passing->inventory);
    const Objects *held = &tenure_applied(loan->planner, tenure)->inventory->objects;
    vec_each (object, held)
        if (!(object->marks & (MARK_PROTECTED | MARK_NAME_UNKNOWN)) && !view_find(&rendered, object->key) &&
            /* What it gives up anyway has been judged as a departure. */
            (!tenure->after || view_find(&tenure->wanted, object->key)))
            endanger(loan, (OwnedObject){tenure->before, object}, REASON_PASSING);
}

static bool defines(const Owner *owner, const Object *definition) {
    return owner && digest_eq(owner->definition->digest, definition->digest);
}

/* An old spec may render a Kustomization that neither fleet has in that form. It runs until the
 * new spec takes it back. */
static void follow_passing(Loan *loan, const Owner *parent, const Inventory *rendered) {
    Planner *planner = loan->planner;
    vec_each (object, &rendered->objects) {
        if (!identity_is(object->id, GROUP_FLUX_KUSTOMIZE, "Kustomization") ||
            (object->marks & MARK_NOT_APPLIED))
            continue;
        Tenure *tenure = planner_tenure(planner, planner_owner_name(planner, object));
        const Owner *before = tenure ? tenure->before : NULL, *after = tenure ? tenure->after : NULL;
        if (defines(before, object) || defines(after, object) || (before && flux_skips_apply(object)) ||
            !map_add(planner->arena, &loan->followed, object->key, NULL))
            continue;
        const Owner *passing = planner->input->passing(planner->input->context, parent, object);
        if (passing->suspended)
            continue;
        if (after ? after->prune && !after->suspended
                  : flux_finalizer_deletes(passing) && !(object->marks & MARK_PROTECTED))
            take_and_drop(loan, passing, passing->inventory, tenure, REASON_PASSING);
        if (before && owners_share_target(before, passing))
            drop_own(loan, passing, tenure);
        follow_passing(loan, passing, passing->inventory);
    }
}

void plan_borrowing(Planner *planner, Tenure *tenure) {
    if (tenure->before->kind != OWNER_FLUX || !tenure_can_lag(planner, tenure))
        return;
    const View *old = flux_old_run(planner, tenure);
    if (!old)
        return;
    Loan loan = {.planner = planner, .borrower = tenure->before};
    if (drops_what_it_took(tenure))
        take_and_drop(&loan, tenure->before, old->inventory, tenure, REASON_BORROWED);
    follow_passing(&loan, tenure->before, old->inventory);
}
