/* Comparing two plans by what they lose. */
#include "plan/plan.h"

static bool loses_itself(const Change *change) {
    return change->reinstall || (outcome_loses(change->outcome) && !survives_deletion(change->before));
}

static Map losses_of(Arena *arena, const Plan *plan) {
    Map lost = {0};
    vec_each (change, &plan->changes) {
        if (loses_itself(&change))
            map_put(arena, &lost, place_key(arena, change.cluster, change.before), NULL);
        vec_each (deleted, &change.also_deleted)
            if (!survives_deletion(deleted.object))
                map_put(arena, &lost, place_key(arena, change.cluster, deleted.object), NULL);
    }
    return lost;
}

Changes plan_regressions(Arena *arena, const Plan *accepted, const Plan *earlier) {
    Map lost = losses_of(arena, accepted);
    Changes regressions = {0};
    vec_each (change, &earlier->changes) {
        OwnedObjects also_deleted = {0};
        vec_each (deleted, &change.also_deleted)
            if (!survives_deletion(deleted.object) &&
                !map_has(&lost, place_key(arena, change.cluster, deleted.object)))
                vec_push(arena, &also_deleted, deleted);
        change.also_deleted = also_deleted;
        if (also_deleted.len ||
            (loses_itself(&change) && !map_has(&lost, place_key(arena, change.cluster, change.before))))
            vec_push(arena, &regressions, change);
    }
    return regressions;
}
