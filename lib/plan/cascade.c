/* What is deleted with an object: an owner's inventory, a Namespace's contents, and the objects of a
 * CustomResourceDefinition's kind. No protection stops the last two. */
#include "plan/order.h"
#include "plan/outcome.h"
#include "plan/source_runs.h"

typedef struct {
    Planner *planner;
    OwnerIndex by_namespace, by_kind; /* of all live objects, indexed when first needed */
    bool indexed;

    Change *root;
    Map reached; /* keys */
    OwnedObjects pending;
} Cascade;

/* A failing owner is asked what it holds; for a suspended one its files are near enough. */
static InventoryView *live_view(Planner *planner, OwnerTransition *transition) {
    return view_builds(&transition->listed) ? &transition->listed : transition_applied(planner, transition);
}

static void index_live_objects(Cascade *cascade) {
    Planner *planner = cascade->planner;
    if (cascade->indexed)
        return;
    cascade->indexed = true;
    vec_each (entry, &planner->transitions) {
        const Owner *owner = ((OwnerTransition *)entry.value)->before;
        if (!owner)
            continue;
        const InventoryView *view = live_view(planner, entry.value);
        vec_each (object, &view->inventory->objects) {
            owner_index_add(planner->arena, &cascade->by_namespace, object->id.namespace,
                            (OwnedObject){owner, object});
            owner_index_add(planner->arena, &cascade->by_kind, object->id.kind, (OwnedObject){owner, object});
        }
    }
}

static void worsen(const Change *root, Change *change, Reason reason) {
    if (!outcome_loses(change->outcome)) {
        change->reason = reason;
        change->cause = root->before;
        change->pins = change->kind == CHANGE_MOVED ? root->pins : (Objects){0};
    } else if (root->pins.len == 0) {
        change->pins = (Objects){0};
    }
    if (root->outcome > change->outcome)
        change->outcome = root->outcome;
}

static void reach(Cascade *cascade, OwnedObject owned, Reason reason) {
    Arena *arena = cascade->planner->arena;
    Change *change =
        map_get(&planner_transition(cascade->planner, owned.owner->key)->changes, owned.object->key);
    if (change && change->reason == REASON_NEVER_APPLIED)
        return;
    if (!map_add(arena, &cascade->reached, owned.object->key, owned.object))
        return;
    vec_push(arena, &cascade->root->also_deleted, owned);
    bool stands_alone = change && outcome_loses(change->outcome) && !change->cause;
    if (change && (change->kind != CHANGE_UPDATED || stands_alone))
        worsen(cascade->root, change, reason);
    if (!stands_alone)
        vec_push(arena, &cascade->pending, owned);
}

/* `group` is NULL for any. */
static void reach_contents(Cascade *cascade, OwnedObject container, const OwnerIndex *index, const char *key,
                           const char *group) {
    if (str_empty(key))
        return;
    index_live_objects(cascade);
    OwnedObjects copies = owner_index_find(cascade->planner->arena, index, container.owner, key);
    vec_each (owned, &copies)
        if (!group || str_eq(owned.object->id.group, group))
            reach(cascade, owned, REASON_CONTAINER);
}

static bool is_unprotected(const Object *copy) {
    return copy && !(copy->marks & MARK_NO_CASCADE);
}

/* The owner may apply the new files before it is deleted, so the protection must be on every copy. */
static bool is_deleted_with_owner(Planner *planner, OwnerTransition *transition, const Object *live) {
    const Change *change = map_get(&transition->changes, live->key);
    if (change && transition_is_deleted(transition)) /* predict_outcome has seen to this deletion */
        return change->kind == CHANGE_REMOVED && outcome_loses(change->outcome);
    if (is_unprotected(live) || is_unprotected(view_find(&transition->wanted, live->key)) ||
        transition_protection(planner, transition, live) == PROTECTION_NOT_WRITTEN)
        return true;
    vec_each_ref (run, transition_source_runs(planner, transition))
        if (is_unprotected(view_find(&run->view, live->key)))
            return true;
    InventoryView *old = order_old_run(planner, transition);
    return old && is_unprotected(view_find(old, live->key));
}

/* What it takes over from other owners just before it is deleted. */
static void reach_gains(Cascade *cascade, OwnerTransition *transition, const InventoryView *run) {
    Planner *planner = cascade->planner;
    if (!run)
        return;
    vec_each (object, &run->inventory->objects) {
        if (!is_unprotected(object) || !owner_adopts(transition->before, object) ||
            view_find(transition_applied(planner, transition), object->key))
            continue;
        OwnedObjects copies = planner_live_copies(planner, transition->before, object->key);
        vec_each (owned, &copies)
            reach(cascade, owned, REASON_OWNER_DELETED);
    }
}

static void reach_inventory(Cascade *cascade, const Reconciler *reconciler, const Object *definition) {
    Planner *planner = cascade->planner;
    const char *name = owner_name(planner->arena, reconciler, definition->id.namespace, definition->id.name);
    OwnerTransition *transition = planner_transition(planner, definition->key);
    if (!transition || !transition->before) {
        if (!reconciler->has_guesses)
            vec_push(planner->arena, &cascade->root->unseen_owners, name);
        return;
    }
    /* One that is deleted with something else may have been given its new spec by then. */
    bool may_have_new_spec = transition->after && definition != cascade->root->before;
    if (!transition->before->cascades && !(may_have_new_spec && transition->after->cascades))
        return;
    const Inventory *inventory = transition_applied(planner, transition)->inventory;
    if (inventory->state != INVENTORY_WHOLE && !reconciler->has_guesses)
        vec_push(planner->arena, &cascade->root->unseen_owners, name);
    vec_each (object, &inventory->objects)
        if (is_deleted_with_owner(planner, transition, object))
            reach(cascade, (OwnedObject){transition->before, object}, REASON_OWNER_DELETED);
    if (transition->after && !transition->after->suspended)
        reach_gains(cascade, transition, &transition->wanted);
    if (!transition->after)
        return;
    reach_gains(cascade, transition, order_old_run(planner, transition));
    vec_each_ref (run, transition_source_runs(planner, transition))
        reach_gains(cascade, transition, &run->view);
}

static void spread(Cascade *cascade, OwnedObject deleted) {
    Identity id = deleted.object->id;
    if (identity_is(id, "", "Namespace")) {
        reach_contents(cascade, deleted, &cascade->by_namespace, id.name, NULL);
    } else if (identity_is(id, GROUP_CRD, "CustomResourceDefinition") ||
               identity_is(id, GROUP_CROSSPLANE, "CompositeResourceDefinition")) {
        const Node *spec = node_get(object_manifest(deleted.object), "spec");
        const char *group = node_str(spec, "group");
        reach_contents(cascade, deleted, &cascade->by_kind, node_str(spec, "names.kind"), group);
        reach_contents(cascade, deleted, &cascade->by_kind, node_str(spec, "claimNames.kind"), group);
    } else if (reconciler_of_owner(id)) {
        reach_inventory(cascade, reconciler_of_owner(id), deleted.object);
    }
}

static void follow_loss(Cascade *cascade, Change *root) {
    Arena *arena = cascade->planner->arena;
    cascade->root = root;
    cascade->reached = (Map){0};
    cascade->pending.len = 0;
    map_put(arena, &cascade->reached, root->before->key, root->before);
    spread(cascade, (OwnedObject){root->from, root->before});
    vec_each (owned, &cascade->pending)
        spread(cascade, owned);
}

void plan_cascades(Planner *planner) {
    Cascade cascade = {.planner = planner};
    VEC(Change *) roots = {0};
    vec_each (change, &planner->changes)
        if (outcome_loses(change->outcome) && !change->cause)
            vec_push(planner->arena, &roots, change);
    vec_each (root, &roots)
        follow_loss(&cascade, root);
}
