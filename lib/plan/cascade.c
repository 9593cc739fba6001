#include "plan/cascade.h"

#include "plan/flux_order.h"
#include "plan/flux_table.h"

typedef struct {
    Planner *planner;
    OwnerIndex by_namespace, by_kind; /* of all live objects, indexed when first needed */
    bool indexed;

    Change *root;
    Map reached; /* keys */
    OwnedObjects pending;
} Cascade;

/* A failing owner is asked what it holds; for a suspended one its files are near enough. */
static View *live_view(Planner *planner, Tenure *tenure) {
    return view_builds(&tenure->listed) ? &tenure->listed : tenure_applied(planner, tenure);
}

static void index_live_objects(Cascade *cascade) {
    Planner *planner = cascade->planner;
    if (cascade->indexed)
        return;
    cascade->indexed = true;
    vec_each (entry, &planner->tenures) {
        const Owner *owner = ((Tenure *)entry.value)->before;
        if (!owner)
            continue;
        const View *view = live_view(planner, entry.value);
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

static void reach(Cascade *cascade, OwnedObject holding, Reason reason) {
    Arena *arena = cascade->planner->arena;
    Change *change =
        map_get(&planner_tenure(cascade->planner, holding.owner->name)->changes, holding.object->key);
    if (change && change->reason == REASON_NEVER_APPLIED)
        return;
    if (!map_add(arena, &cascade->reached, holding.object->key, holding.object))
        return;
    vec_push(arena, &cascade->root->also_deleted, holding);
    bool stands_alone = change && outcome_loses(change->outcome) && !change->cause;
    if (change && (change->kind != CHANGE_UPDATED || stands_alone))
        worsen(cascade->root, change, reason);
    if (!stands_alone)
        vec_push(arena, &cascade->pending, holding);
}

/* `group` is NULL for any. */
static void reach_contents(Cascade *cascade, OwnedObject container, const OwnerIndex *index, const char *key,
                           const char *group) {
    if (str_empty(key))
        return;
    index_live_objects(cascade);
    OwnedObjects holdings = owner_index_find(cascade->planner->arena, index, container.owner, key);
    vec_each (holding, &holdings)
        if (!group || str_eq(holding.object->id.group, group))
            reach(cascade, holding, REASON_CONTAINER);
}

static bool lacks_pin(const Object *copy) {
    return copy && !(copy->marks & MARK_PROTECTED);
}

/* The owner may apply the new files before it is deleted, so a pin must be on every copy. */
static bool finalizer_takes(Planner *planner, Tenure *tenure, const Object *live) {
    const Change *change = map_get(&tenure->changes, live->key);
    if (change && tenure->ending && outcome_loses(tenure->ending->outcome))
        return change->kind == CHANGE_REMOVED && outcome_loses(change->outcome); /* the table has spoken */
    if (lacks_pin(live) || lacks_pin(view_find(&tenure->wanted, live->key)))
        return true;
    View *old = flux_old_run(planner, tenure);
    return old && lacks_pin(view_find(old, live->key));
}

/* What it takes over from other owners just before it is deleted. */
static void reach_gains(Cascade *cascade, Tenure *tenure, const View *run) {
    Planner *planner = cascade->planner;
    if (!run)
        return;
    vec_each (object, &run->inventory->objects) {
        if (!lacks_pin(object) || flux_skips_apply(object) ||
            view_find(tenure_applied(planner, tenure), object->key))
            continue;
        OwnedObjects holdings = planner_live_holdings(planner, tenure->before, object->key);
        vec_each (holding, &holdings)
            reach(cascade, holding, REASON_OWNER_DELETED);
    }
}

static void reach_inventory(Cascade *cascade, const Object *definition) {
    Planner *planner = cascade->planner;
    const char *name = planner_owner_name(planner, definition);
    Tenure *tenure = planner_tenure(planner, name);
    if (!tenure || !tenure->before) {
        vec_push(planner->arena, &cascade->root->unseen_owners, name);
        return;
    }
    /* One that dies with something else may have been given its new spec by then. */
    bool may_have_new_spec = tenure->after && definition != cascade->root->before;
    if (!flux_finalizer_deletes(tenure->before) &&
        !(may_have_new_spec && flux_finalizer_deletes(tenure->after)))
        return;
    const Inventory *inventory = tenure_applied(planner, tenure)->inventory;
    if (inventory->state != INVENTORY_WHOLE)
        vec_push(planner->arena, &cascade->root->unseen_owners, name);
    vec_each (object, &inventory->objects)
        if (finalizer_takes(planner, tenure, object))
            reach(cascade, (OwnedObject){tenure->before, object}, REASON_OWNER_DELETED);
    if (tenure->after && !tenure->after->suspended)
        reach_gains(cascade, tenure, &tenure->wanted);
    if (tenure->after)
        reach_gains(cascade, tenure, flux_old_run(planner, tenure));
}

static void spread(Cascade *cascade, OwnedObject dying) {
    Identity id = dying.object->id;
    if (identity_is(id, "", "Namespace")) {
        reach_contents(cascade, dying, &cascade->by_namespace, id.name, NULL);
    } else if (identity_is(id, GROUP_CRD, "CustomResourceDefinition") ||
               identity_is(id, GROUP_CROSSPLANE, "CompositeResourceDefinition")) {
        const Node *spec = node_get(object_manifest(dying.object), "spec");
        const char *group = node_str(spec, "group");
        reach_contents(cascade, dying, &cascade->by_kind, node_str(spec, "names.kind"), group);
        reach_contents(cascade, dying, &cascade->by_kind, node_str(spec, "claimNames.kind"), group);
    } else if (identity_is(id, GROUP_FLUX_KUSTOMIZE, "Kustomization")) {
        reach_inventory(cascade, dying.object);
    }
}

static void follow_loss(Cascade *cascade, Change *root) {
    Arena *arena = cascade->planner->arena;
    cascade->root = root;
    cascade->reached = (Map){0};
    cascade->pending.len = 0;
    map_put(arena, &cascade->reached, root->before->key, root->before);
    spread(cascade, (OwnedObject){root->from, root->before});
    vec_each (holding, &cascade->pending)
        spread(cascade, holding);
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
