#include "plan/plan.h"
#include "reconcilers/helm/release.h"

static bool loses_itself(const Change *change) {
    return change->reinstall || (outcome_loses(change->outcome) && !helm_outlives_deletion(change->before));
}

static Map losses_of(Arena *arena, const Plan *plan) {
    Map lost = {0};
    vec_each (change, &plan->changes) {
        if (loses_itself(&change))
            map_put(arena, &lost, place_key(arena, change.cluster, change.before), NULL);
        vec_each (casualty, &change.also_deleted)
            if (!helm_outlives_deletion(casualty.object))
                map_put(arena, &lost, place_key(arena, change.cluster, casualty.object), NULL);
    }
    return lost;
}

Changes plan_regressions(Arena *arena, const Plan *accepted, const Plan *earlier) {
    Map lost = losses_of(arena, accepted);
    Changes regressions = {0};
    vec_each (change, &earlier->changes) {
        OwnedObjects casualties = {0};
        vec_each (casualty, &change.also_deleted)
            if (!helm_outlives_deletion(casualty.object) &&
                !map_has(&lost, place_key(arena, change.cluster, casualty.object)))
                vec_push(arena, &casualties, casualty);
        change.also_deleted = casualties;
        if (casualties.len ||
            (loses_itself(&change) && !map_has(&lost, place_key(arena, change.cluster, change.before))))
            vec_push(arena, &regressions, change);
    }
    return regressions;
}
