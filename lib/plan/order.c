#include "plan/order.h"

#include "base/limits.h"

static const bool answers[] = {false, true};

/* Revisions can be compared only between owners that name the same source object. */
static bool has_source(const OwnerTransition *transition, const char *source) {
    return (!transition->before || str_eq(transition->before->source, source)) &&
           (!transition->after || str_eq(transition->after->source, source));
}

static bool spec_waits(Planner *planner, const Owner *spec, OwnerTransition *other, int64_t depth);

static bool owner_waits(Planner *planner, const OwnerTransition *transition, const char *key,
                        OwnerTransition *other, int64_t depth) {
    const bool *known = map_get(&other->waits, key);
    if (known)
        return *known;
    map_put(planner->arena, &other->waits, key, &answers[false]); /* so that a cycle ends */
    bool waits = (!transition->before || spec_waits(planner, transition->before, other, depth)) &&
                 (!transition->after || spec_waits(planner, transition->after, other, depth));
    map_put(planner->arena, &other->waits, key, &answers[waits]);
    return waits;
}

static bool spec_waits(Planner *planner, const Owner *spec, OwnerTransition *other, int64_t depth) {
    if (depth > limits.include_depth)
        return false;
    vec_each (dependency, &spec->depends_on) {
        const OwnerTransition *next = planner_transition(planner, dependency.key);
        if (!next || !dependency.checks_revision || !has_source(next, spec->source))
            continue;
        if (next == other || owner_waits(planner, next, dependency.key, other, depth + 1))
            return true;
    }
    return false;
}

bool order_waits_for(Planner *planner, const Owner *spec, OwnerTransition *other) {
    return spec_waits(planner, spec, other, 0);
}

bool order_depends_on(const Owner *spec, const OwnerTransition *other) {
    const char *key = other->after ? other->after->key : other->before->key;
    vec_each (dependency, &spec->depends_on)
        if (str_eq(dependency.key, key))
            return true;
    return false;
}

/* Whether `holder` has applied the new copy of `key` by the time `spec` may run. */
static bool arrives_first(Planner *planner, const Owner *spec, const Owner *holder, const char *key) {
    OwnerTransition *from = planner_transition(planner, holder->key);
    const Object *wanted = transition_keeps(from, key), *live = view_find(&from->listed, key);
    if (!wanted || (live && digest_eq(live->digest, wanted->digest)))
        return wanted != NULL;
    if (!order_waits_for(planner, spec, from) || (wanted->marks & MARKS_THAT_SKIP_APPLY))
        return false;
    const Object *first = view_find(transition_lagged(planner, from), key);
    return first && digest_eq(first->digest, wanted->digest);
}

static bool inputs_arrive_first(Planner *planner, const OwnerTransition *transition) {
    const Owner *owner = transition->before;
    vec_each (key, &owner->inputs) {
        OwnedObjects copies = planner_live_copies(planner, owner->parent, key);
        vec_each (owned, &copies)
            if (!arrives_first(planner, owner, owned.owner, key))
                return false;
    }
    return true;
}

/* An owner that waits for whoever updates it is up to date by the time it may run. */
static bool updated_before_it_runs(Planner *planner, OwnerTransition *transition) {
    const Owner *owner = transition->before;
    return owner->parent && owner->depends_on.len && transition->after &&
           transition_can_lag(planner, transition) &&
           arrives_first(planner, owner, owner->parent, owner->definition->key) &&
           inputs_arrive_first(planner, transition);
}

static bool awaits(const Owner *owner, const Object *object) {
    return owner && owner->reconciler->awaits && owner->reconciler->awaits(owner, object);
}

/* Applying a source only starts its fetch, so whoever applies it has to wait for it in turn. That says
 * nothing of an artifact that is made from it later. */
bool order_source_is_first(Planner *planner, const Owner *spec, const Object *source) {
    if (!spec->parent || !spec->depends_on.len || !spec->source_definitions.len ||
        !str_eq(spec->source_definitions.items[0]->key, source->key))
        return false;
    OwnedObjects copies = planner_live_copies(planner, spec->parent, source->key);
    vec_each (owned, &copies) {
        OwnerTransition *holder = planner_transition(planner, owned.owner->key);
        if (!awaits(holder->before, source) || !awaits(holder->after, source) ||
            !order_waits_for(planner, spec, holder) ||
            !arrives_first(planner, spec, owned.owner, source->key))
            return false;
    }
    return copies.len > 0;
}

bool order_old_spec_runs(Planner *planner, OwnerTransition *transition) {
    const Owner *owner = transition->before;
    return owner && owner_is_controller(owner) && !owner->suspended &&
           !updated_before_it_runs(planner, transition);
}

static InventoryView *find_old_run(Planner *planner, OwnerTransition *transition) {
    const Owner *owner = transition->before;
    if (!order_old_spec_runs(planner, transition))
        return NULL;
    InventoryView *lagged = transition_lagged(planner, transition);
    bool stops = lagged != &transition->wanted && owner->reconciler->stops_at &&
                 owner->reconciler->stops_at(owner, lagged->inventory);
    return view_builds(lagged) && !stops ? lagged : NULL;
}

InventoryView *order_old_run(Planner *planner, OwnerTransition *transition) {
    if (!transition->old_run_known)
        transition->old_run = find_old_run(planner, transition);
    transition->old_run_known = true;
    return transition->old_run;
}
