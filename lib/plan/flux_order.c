#include "plan/flux_order.h"

#include "base/limits.h"

static const bool answers[] = {false, true};

/* Flux compares revisions only between Kustomizations that name the same source object. */
static bool has_source(const Tenure *tenure, const char *source) {
    return (!tenure->before || str_eq(tenure->before->source, source)) &&
           (!tenure->after || str_eq(tenure->after->source, source));
}

static bool spec_waits(Planner *planner, const Owner *spec, Tenure *other, int64_t depth);

static bool tenure_waits(Planner *planner, const Tenure *tenure, const char *name, Tenure *other, int64_t depth) {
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
    vec_each(dependency, &spec->depends_on) {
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
    vec_each(dependency, &spec->depends_on)
        if (str_eq(dependency.owner, name))
            return true;
    return false;
}
