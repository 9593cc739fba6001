/* unsafe-move: an object changes owner, and may not survive it. */
#include "checks/stateful.h"
#include "checks/wording.h"
#include "reconcilers/helm/release.h"

static const char *headline(Arena *arena, const Change *change, const Harm *harm) {
    const char *name = identity_format(arena, change->id);
    if (harm->worst != change->before)
        return str_format(arena, "%s %s be deleted and made anew, and with it %s", name, would_or_may(change),
                          identity_format(arena, harm->worst->id));
    const char *sequel = is_helm_release(change->id) ? "and installed anew" : "and made anew";
    if (identity_is(change->id, "", "PersistentVolumeClaim"))
        sequel = "and made anew, empty";
    if (change->reason == REASON_HEIR_SUSPENDED || change->reason == REASON_MARK_NOT_LIVE)
        sequel = "and not made anew";
    return str_format(arena, "%s %s be deleted %s", name, would_or_may(change), sequel);
}

static void report_move(Inspection *inspection, const Change *change) {
    Arena *arena = inspection->arena;
    Harm harm = harm_of_loss(inspection, inspection->input->plan, change);
    Severity severity = harm.severity == SEVERITY_ERROR ? SEVERITY_ERROR : SEVERITY_WARNING;
    Finding finding = finding_for_change(RULE_UNSAFE_MOVE, severity, change);
    finding.message = headline(arena, change, &harm);
    finding.why = explain_loss(arena, change);
    finding.details = list_also_deleted(arena, change, &harm);
    finding.group = str_format(arena, "moved from %s to %s %s be deleted", change->from->name,
                               change->to->name, would_or_may(change));
    suggest_protection(inspection, &finding, change, "move");
    report_finding(inspection, finding);
}

static const char *handover_note(Inspection *inspection, const Change *change) {
    Arena *arena = inspection->arena;
    bool certain = change->also_deleted.len || holds_state(inspection, change->id) ||
                   pin_is_required(inspection->input->config, change->id);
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
            report_move(inspection, &change);
    }
    add_notes(inspection, &handed_over);
}

const Check unsafe_move_check = {.judge = judge};
