#include "plan/planner.h"

static Tenure *tenure_named(Planner *planner, const char *name) {
    return MAP_ENSURE(planner->arena, &planner->tenures, name, Tenure);
}

static void add_live_owner(Planner *planner, const Owner *owner, const Inventory *inventory) {
    Tenure *tenure = tenure_named(planner, owner->name);
    tenure->before = owner;
    tenure->listed = view_of(planner->arena, inventory);
}

static void add_remnants(Planner *planner, const Owner *owner) {
    const PlanInput *input = planner->input;
    if (!owner_hides_children(owner) || owner->kind != OWNER_FLUX)
        return;
    const Owner *after = cluster_owner(planner->clusters.after, owner->name);
    if (!input->seeks_hidden && owner->parent && after && owner_hides_children(after)) {
        planner->plan->passed_over_hidden = true;
        return;
    }
    Remnants remnants = input->remnants(input->context, owner);
    vec_each (remnant, &remnants)
        if (!planner_tenure(planner, remnant.owner->name))
            add_live_owner(planner, remnant.owner, remnant.inventory);
}

/* An owner that had no source to read still holds what it applied when it last had one. */
static void recall_sourceless(Planner *planner, Tenure *tenure) {
    const Owner *owner = tenure->before;
    if (!owner || !owner_lacks_source(owner) || (tenure->after && !view_builds(&tenure->wanted)))
        return;
    const Inventory *held = planner->input->held(planner->input->context, owner);
    if (held && held->objects.len)
        tenure->listed = view_of(planner->arena, held);
}

void planner_add_tenures(Planner *planner) {
    if (planner->clusters.before) {
        vec_each (owner, &planner->clusters.before->owners)
            add_live_owner(planner, owner, owner->inventory);
        vec_each (owner, &planner->clusters.before->owners)
            add_remnants(planner, owner);
    }
    if (planner->clusters.after)
        vec_each (owner, &planner->clusters.after->owners) {
            Tenure *tenure = tenure_named(planner, owner->name);
            tenure->after = owner;
            tenure->wanted = view_of(planner->arena, owner->inventory);
        }
    vec_each (entry, &planner->tenures)
        recall_sourceless(planner, entry.value);
}

Tenure *planner_tenure(const Planner *planner, const char *name) {
    return map_get(&planner->tenures, name);
}

const char *planner_owner_name(const Planner *planner, const Object *definition) {
    return str_concat(planner->arena, WORDS(definition->id.namespace, "/", definition->id.name));
}

OwnedObjects planner_live_holdings(Planner *planner, const Owner *near, const char *key) {
    if (!planner->live_indexed)
        planner->live = owner_index_of(planner->arena, planner->clusters.before, NULL);
    planner->live_indexed = true;
    return owner_index_find(planner->arena, &planner->live, near, key);
}

Change *planner_add_change(Planner *planner, Change change) {
    Change *added = arena_copy(planner->arena, &change, sizeof change);
    const Owner *owner = change.to ? change.to : change.from;
    const Object *object = change.after ? change.after : change.before;
    bool local = owner_is_local(owner) && planner->clusters.after;
    added->cluster = local ? planner->clusters.after->name : owner->target;
    added->id = object->id;
    vec_push(planner->arena, &planner->changes, added);
    if (change.from)
        map_put(planner->arena, &planner_tenure(planner, change.from->name)->changes, object->key, added);
    return added;
}

Change *planner_change_in_place(Planner *planner, Tenure *tenure, const Object *live) {
    Change *change = map_get(&tenure->changes, live->key);
    const Object *copy = change ? NULL : tenure_keeps(tenure, live->key);
    if (!copy)
        return change;
    return planner_add_change(planner, (Change){.kind = CHANGE_UPDATED,
                                                .from = tenure->before,
                                                .to = tenure->after,
                                                .before = live,
                                                .after = copy});
}

void planner_doubt(Planner *planner, UncertaintyKind kind, const Owner *owner, const Object *object) {
    vec_push(planner->arena, &planner->plan->uncertainties, (Uncertainty){kind, owner, object});
}

static bool tenure_spec_differs(const Tenure *tenure) {
    return !tenure->before || !tenure->after ||
           !digest_eq(tenure->before->definition->digest, tenure->after->definition->digest);
}

const Nodes *tenure_variable_sources(const Tenure *tenure) {
    return node_items(node_at(object_manifest(tenure->before->definition), "spec.postBuild.substituteFrom"));
}

static View *render_crossed(Planner *planner, Tenure *tenure) {
    if (!tenure->crossed.inventory)
        tenure->crossed =
            view_of(planner->arena, planner->input->crossed(planner->input->context, tenure->before));
    return &tenure->crossed;
}

static bool same_inventory(const View *a, const View *b) {
    return a->inventory == b->inventory || digest_eq(a->inventory->digest, b->inventory->digest);
}

bool tenure_can_lag(Planner *planner, Tenure *tenure) {
    if (tenure_spec_differs(tenure))
        return true;
    if (tenure->listed.inventory == tenure->wanted.inventory || tenure_variable_sources(tenure)->len == 0)
        return false;
    return !same_inventory(render_crossed(planner, tenure), &tenure->wanted);
}

bool tenure_differs(Planner *planner, Tenure *tenure) {
    return tenure_spec_differs(tenure) || !same_inventory(&tenure->listed, &tenure->wanted) ||
           tenure_can_lag(planner, tenure);
}

bool tenure_was_failing(const Tenure *tenure) {
    return tenure->before && tenure->listed.inventory->state == INVENTORY_FAILED;
}

bool tenure_was_dormant(const Tenure *tenure) {
    return tenure_was_failing(tenure) || (tenure->before && tenure->before->suspended);
}

View *tenure_applied(Planner *planner, Tenure *tenure) {
    if (!tenure_was_dormant(tenure) || tenure->before->kind == OWNER_PLAIN)
        return &tenure->listed;
    if (!tenure->applied_asked) {
        const PlanInput *input = planner->input;
        tenure->applied = view_of(planner->arena, input->held(input->context, tenure->before));
        tenure->applied_unknown = !tenure->applied.inventory;
        tenure->applied_asked = true;
    }
    return tenure->applied_unknown ? &tenure->listed : &tenure->applied;
}

View *tenure_crossed(Planner *planner, Tenure *tenure) {
    return tenure_can_lag(planner, tenure) ? render_crossed(planner, tenure) : &tenure->wanted;
}

const Object *tenure_keeps(Tenure *tenure, const char *key) {
    if (!tenure->before || !tenure->after || !owners_share_target(tenure->before, tenure->after))
        return NULL;
    return view_find(&tenure->wanted, key);
}
