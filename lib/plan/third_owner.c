/* What an old spec may do, on meeting the new files, to objects that are not its own.
 *
 * For example, a push moves the owner C from the directory a/ to c/, and puts an object of B into a/.
 * With its old spec C finds that object and adopts it. With its new spec it then prunes it. */
#include "plan/order.h"
#include "plan/outcome.h"
#include "plan/source_runs.h"

typedef struct {
    Planner *planner;
    const Owner *owner;   /* whose old spec it is */
    const Object *source; /* set if the old spec is that of its source */
    Map followed;         /* the transient owners so far, which may form a cycle */
} OldRun;

/* The mark that would keep an object from being deleted once the owner has lost it; 0 if none is needed. */
static unsigned mark_needed(const OwnerTransition *transition, const Owner *taker) {
    if (!transition->after)
        return transition_is_deleted(transition) && transition->before->cascades ? MARK_NO_CASCADE : 0;
    bool prunes = transition->after->prune && !transition->after->suspended &&
                  view_builds(&transition->wanted) && owners_share_target(taker, transition->after);
    return prunes ? MARK_NO_PRUNE : 0;
}

static void endanger(const OldRun *run, OwnedObject owned, Reason reason) {
    Planner *planner = run->planner;
    Change *change =
        planner_change_in_place(planner, planner_transition(planner, owned.owner->key), owned.object);
    if (!change || outcome_loses(change->outcome))
        return;
    change->outcome = OUTCOME_RACE;
    change->reason = reason;
    change->third_owner = run->owner;
    change->old_source = run->source;
}

/* Whether the owner has the object before or after the push. `transition` may be NULL. */
static bool holds_anyway(Planner *planner, OwnerTransition *transition, const Object *object) {
    return transition &&
           ((transition->before && view_find(transition_applied(planner, transition), object->key)) ||
            (transition->after && view_find(&transition->wanted, object->key)));
}

/* `taker` adopts what it renders, and then deletes those objects that lack `mark` and are not its own. */
static void take_and_drop(const OldRun *run, const Owner *taker, const Inventory *taken, unsigned mark,
                          Reason reason) {
    OwnerTransition *transition = planner_transition(run->planner, taker->key);
    vec_each (object, &taken->objects) {
        if ((object->marks & mark) || !owner_adopts(taker, object) ||
            holds_anyway(run->planner, transition, object))
            continue;
        OwnedObjects copies = planner_live_copies(run->planner, taker, object->key);
        vec_each (owned, &copies)
            endanger(run, owned, reason);
    }
}

/* A live owner that is given a transient spec prunes what that does not render. */
static void drop_own(const OldRun *run, const Owner *transient, OwnerTransition *transition) {
    if (!transient->prune || transient->inventory->state != INVENTORY_WHOLE)
        return;
    InventoryView rendered = view_of(run->planner->arena, transient->inventory);
    const Objects *held = &transition_applied(run->planner, transition)->inventory->objects;
    vec_each (object, held)
        if (!(object->marks & (MARK_NO_PRUNE | MARK_NAME_UNKNOWN)) && !view_find(&rendered, object->key) &&
            /* What it gives up anyway has been planned as a departure. */
            (!transition->after || view_find(&transition->wanted, object->key)))
            endanger(run, (OwnedObject){transition->before, object}, REASON_TRANSIENT);
}

static bool defines(const Owner *owner, const Object *definition) {
    return owner && digest_eq(owner->definition->digest, definition->digest);
}

/* An old spec may define an owner in a form that neither fleet has. That transient owner runs until
 * the new spec takes it back. */
static void follow_transient(OldRun *run, const Owner *parent, const Inventory *rendered) {
    Planner *planner = run->planner;
    vec_each (object, &rendered->objects) {
        if (!reconciler_of_owner(object->id) || (object->marks & MARK_NOT_APPLIED))
            continue;
        OwnerTransition *transition = planner_transition(planner, object->key);
        const Owner *before = transition ? transition->before : NULL,
                    *after = transition ? transition->after : NULL;
        if (defines(before, object) || defines(after, object) || (before && !owner_adopts(parent, object)) ||
            !map_add(planner->arena, &run->followed, object->key, NULL))
            continue;
        const PlanAnswer *answer = planning_ask(
            planner->planning,
            (PlanQuestion){.kind = QUESTION_TRANSIENT_OWNER, .owner = parent, .definition = object});
        if (!answer || answer->owner->suspended)
            continue;
        const Owner *transient = answer->owner;
        if (after ? after->prune && !after->suspended
                  : transient->cascades && !(object->marks & MARK_NO_PRUNE))
            take_and_drop(run, transient, transient->inventory, after ? MARK_NO_PRUNE : MARK_NO_CASCADE,
                          REASON_TRANSIENT);
        if (before && owners_share_target(before, transient))
            drop_own(run, transient, transition);
        follow_transient(run, transient, transient->inventory);
    }
}

static void follow_run(OldRun run, const OwnerTransition *transition, const Inventory *rendered) {
    unsigned mark = mark_needed(transition, run.owner);
    if (mark)
        take_and_drop(&run, run.owner, rendered, mark, REASON_THIRD_OWNER);
    follow_transient(&run, run.owner, rendered);
}

void plan_third_owner(Planner *planner, OwnerTransition *transition) {
    const InventoryView *old =
        transition_can_lag(planner, transition) ? order_old_run(planner, transition) : NULL;
    if (old)
        follow_run((OldRun){.planner = planner, .owner = transition->before}, transition, old->inventory);
    vec_each_ref (run, transition_source_runs(planner, transition))
        follow_run((OldRun){.planner = planner, .owner = run->spec, .source = run->source}, transition,
                   run->view.inventory);
}
