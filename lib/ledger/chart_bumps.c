#include "ledger/chart_bumps.h"

static bool names_another_chart(const Change *change) {
    if (!change->before || !change->after || !str_eq(change->id.group, GROUP_FLUX_SOURCE) ||
        !words_contain(WORDS("OCIRepository", "HelmChart"), change->id.kind))
        return false;
    for (const char *const *field = WORDS("spec.url", "spec.ref", "spec.chart", "spec.version"); *field;
         field++) {
        const Node *before = node_at(object_manifest(change->before), *field),
                   *after = node_at(object_manifest(change->after), *field);
        if (before && after ? !node_equal(before, after) : before != after)
            return true;
    }
    return false;
}

static const char *source_key(Arena *arena, const char *cluster, const char *source) {
    return str_concat(arena, WORDS(cluster, "\n", source));
}

Changes changes_with_chart_bumps(Arena *arena, const Plan *plan) {
    Map bumped = {0};
    for (size_t i = 0; plan && plan->after && i < plan->changes.len; i++) {
        const Change *change = &plan->changes.items[i];
        if (names_another_chart(change))
            map_put(arena, &bumped, source_key(arena, change->cluster, identity_format(arena, change->id)),
                    NULL);
    }
    if (!bumped.len)
        return plan ? plan->changes : (Changes){0};
    Changes all = {0};
    vec_append(arena, &all, &plan->changes);
    vec_each (cluster, &plan->after->clusters)
        vec_each (owner, &cluster->owners) {
            const char *place = owner_controller_cluster(owner);
            const Object *release = owner->definition;
            if (owner->chart && owner->parent &&
                map_has(&bumped, source_key(arena, place, str_or(owner->source, ""))) &&
                !plan_find(plan, place, release->id))
                vec_push(arena, &all,
                         (Change){.kind = CHANGE_UPDATED,
                                  .reason = REASON_CHART_CHANGED,
                                  .cluster = place,
                                  .id = release->id,
                                  .from = owner->parent,
                                  .to = owner->parent,
                                  .before = release,
                                  .after = release});
        }
    return all;
}
