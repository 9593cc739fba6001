#include "checks/releases.h"

#include "checks/harm.h"
#include "checks/stateful.h"
#include "reconcilers/helm/values.h"

bool shows_all_state(Inspection *inspection, const Owner *release) {
    if (!release || release->inventory->state > INVENTORY_PARTIAL)
        return false;
    vec_each_ref (remark, &release->inventory->remarks)
        if (remark->kind == REMARK_HIDDEN_KIND &&
            (str_eq(remark->subject, ANY_KIND) ||
             holds_state(inspection, release,
                         (Identity){stateful_group_of(remark->subject), remark->subject, "", ""})))
            return false;
    return true;
}

HelmClaims guessed_claims(Arena *arena, const Owner *holder, const Object *release) {
    const Owner *owner = cluster_find_owner(holder->cluster, release->key);
    HelmClaims claims = helm_claims(arena, helm_values_of(arena, release, owner), false);
    size_t shown = 0;
    for (size_t i = 0; owner && i < owner->inventory->objects.len; i++)
        shown += identity_is(owner->inventory->objects.items[i]->id, "", "PersistentVolumeClaim");
    bool whole = owner && owner->inventory->state == INVENTORY_WHOLE;
    return whole || shown >= claims.len ? (HelmClaims){0} : claims;
}

UnseenCharts charts_lost_unseen(Arena *arena, const Owner *holder, const Object *definition) {
    const Owner *owner = cluster_find_owner(holder->cluster, definition->key);
    return owner && owner->cascades ? orders_unseen(arena, owner->inventory) : (UnseenCharts){0};
}

HelmClaims claims_lost_unseen(Arena *arena, const Owner *holder, const Object *definition) {
    UnseenCharts charts = charts_lost_unseen(arena, holder, definition);
    HelmClaims claims = {0};
    vec_each (chart, &charts) {
        HelmClaims own = helm_claims(arena, chart.values, false);
        vec_append(arena, &claims, &own);
    }
    return claims;
}

void add_uninstall(Inspection *inspection, Finding *finding, const Change *change,
                   const SchemaProblem *problem) {
    Arena *arena = inspection->arena;
    const Owner *live = fleet_owner(inspection->input->plan->before, change->to);
    const Object *first = NULL;
    for (size_t i = 0; live && i < live->inventory->objects.len; i++) {
        const Object *object = live->inventory->objects.items[i];
        if (object->marks & MARK_NO_CASCADE || !holds_state(inspection, live, object->id))
            continue;
        first = first ? first : object;
        vec_push(arena, &finding->details,
                 str_format(arena, "with it: %s", identity_format(arena, object->id)));
    }
    finding->why =
        str_format(arena,
                   "%s%sWith `strategy: uninstall`, Flux answers a failed upgrade by uninstalling the "
                   "release and installing it anew.",
                   str_or(problem->doubt, ""), problem->doubt ? " " : "");
    if (!first) {
        bool recovers = shows_all_state(inspection, live) && !(change->before->marks & MARK_NO_CASCADE);
        finding->severity = recovers ? SEVERITY_WARNING : finding->severity;
        return;
    }
    finding->rule = RULE_STATEFUL_DELETE;
    finding->key = str_concat(arena, WORDS("uninstall ", change->to->name));
    finding->object = &first->id;
    finding->why = str_format(arena, "%s. %s", finding->message, finding->why);
    finding->message =
        str_format(arena, "%s %s be deleted: a failed upgrade uninstalls %s",
                   identity_format(arena, first->id), problem->doubt ? "may" : "would", change->to->name);
    finding->group = "would be deleted when a failed upgrade uninstalls their release";
    finding->fix =
        str_format(arena, "%s, or take `strategy: uninstall` out of upgrade.remediation first", problem->fix);
    finding->fix_lines = (Strings){0};
}
