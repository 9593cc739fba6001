/* unsafe-move: an object changes owner, and may not survive it. */
#include "checks/losses.h"
#include "checks/stateful.h"
#include "config/policy.h"

static const char *handover_note(Inspection *inspection, const Change *change) {
    Arena *arena = inspection->arena;
    bool certain =
        change->also_deleted.len || holds_state(inspection, change->from, change->id) ||
        pin_is_required(config_policy(inspection->input->config, change->from->cluster), change->id);
    return str_format(arena, "%s will be handed over from %s to %s in cluster %s%s",
                      identity_format(arena, change->id), change->from->name, change->to->name,
                      change->cluster,
                      certain ? "" : " if it can be pinned, and may be deleted and made anew if not");
}

static void judge(Inspection *inspection) {
    Arena *arena = inspection->arena;
    Strings handed_over = {0};
    vec_each (change, &inspection->input->plan->changes) {
        if (change.kind != CHANGE_MOVED || !outcome_loses(change.outcome) || change.cause)
            continue;
        if (is_handed_over(inspection, &change))
            vec_push(arena, &handed_over, handover_note(inspection, &change));
        else
            report_finding(inspection, finding_for_move(inspection, inspection->input->plan, &change));
    }
    add_notes(inspection, &handed_over);
}

const Check unsafe_move_check = {.judge = judge};
