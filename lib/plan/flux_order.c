#include "plan/flux_order.h"

#include "base/limits.h"

static const bool answers[] = {false, true};

/* Flux compares revisions only between Kustomizations that name the same source object. */
static bool has_source(const Tenure *tenure, const char *source) {
    return (!tenure->before || str_eq(tenure->before->source, source)) &&
           (!tenure->after || str_eq(tenure->after->source, source));
}

static bool spec_waits(Planner *planner, const Owner *spec, Tenure *other, int64_t depth);

static bool tenure_waits(Planner *planner, const Tenure *tenure, const char *name, Tenure *other,
                         int64_t depth) {
    const bool *known = map_get(&other->waits, name);
    if (known)
        return *known;
    map_put(planner->arena, &other->waits, name, &answers[false]); /* so that a cycle ends */
    bool waits = (!tenure->before || spec_waits(planner, tenure->before, other, depth)) &&
                 (!tenure->after || spec_waits(planner, tenure->after, other, depth));
    map_put(planner->arena, &other->waits, name, &answers[waits]);
    return waits;
}

static bool spec_waits(Planner *planner, const Owner *spec, Tenure *other, int64_t depth) {
    if (depth > limits.include_depth)
        return false;
    vec_each (dependency, &spec->depends_on) {
        const Tenure *next = planner_tenure(planner, dependency.owner);
        if (!next || dependency.ready_expr || !has_source(next, spec->source))
            continue;
        if (next == other || tenure_waits(planner, next, dependency.owner, other, depth + 1))
            return true;
    }
    return false;
}

bool flux_waits_for(Planner *planner, const Owner *spec, Tenure *other) {
    return spec_waits(planner, spec, other, 0);
}

bool flux_depends_on(const Owner *spec, const Tenure *other) {
    const char *name = other->after ? other->after->name : other->before->name;
    vec_each (dependency, &spec->depends_on)
        if (str_eq(dependency.owner, name))
            return true;
    return false;
}

/* Whether `holder` has applied the new copy of `key` by the time `tenure` may run. */
static bool arrives_first(Planner *planner, const Tenure *tenure, const Owner *holder, const char *key) {
    Tenure *from = planner_tenure(planner, holder->name);
    const Object *wanted = tenure_keeps(from, key), *live = view_find(&from->listed, key);
    if (!wanted || (live && digest_eq(live->digest, wanted->digest)))
        return wanted != NULL;
    if (!flux_waits_for(planner, tenure->before, from) || (wanted->marks & MARKS_THAT_SKIP_APPLY))
        return false;
    const Object *first = view_find(tenure_crossed(planner, from), key);
    return first && digest_eq(first->digest, wanted->digest);
}

static bool variables_arrive_first(Planner *planner, const Tenure *tenure) {
    const Owner *owner = tenure->before;
    vec_each (source, tenure_variable_sources(tenure)) {
        Identity id = {"", node_str(source, "kind"), owner->definition->id.namespace,
                       node_str(source, "name")};
        const char *key = identity_key(planner->arena, id);
        OwnedObjects holdings = planner_live_holdings(planner, owner->parent, key);
        vec_each (holding, &holdings)
            if (!arrives_first(planner, tenure, holding.owner, key))
                return false;
    }
    return true;
}

/* An owner that waits for whoever updates it is up to date by the time it may run. */
static bool updated_before_it_runs(Planner *planner, Tenure *tenure) {
    const Owner *owner = tenure->before;
    return owner->parent && owner->depends_on.len && tenure->after && tenure_can_lag(planner, tenure) &&
           arrives_first(planner, tenure, owner->parent, owner->definition->key) &&
           variables_arrive_first(planner, tenure);
}

static bool stops_at_a_variable(const Owner *owner, const Inventory *inventory) {
    if (!version_at_least(owner->cluster->flux, 2, 9))
        return false;
    vec_each (remark, &inventory->remarks)
        if (remark.kind == REMARK_UNDEFINED_VARIABLE)
            return true;
    return false;
}

static View *find_old_run(Planner *planner, Tenure *tenure) {
    if (!tenure->before || tenure->before->suspended || updated_before_it_runs(planner, tenure))
        return NULL;
    View *crossed = tenure_crossed(planner, tenure);
    bool stops = crossed != &tenure->wanted && stops_at_a_variable(tenure->before, crossed->inventory);
    return view_builds(crossed) && !stops ? crossed : NULL;
}

View *flux_old_run(Planner *planner, Tenure *tenure) {
    if (!tenure->old_run_known)
        tenure->old_run = find_old_run(planner, tenure);
    tenure->old_run_known = true;
    return tenure->old_run;
}
