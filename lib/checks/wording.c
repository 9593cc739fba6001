#include "checks/wording.h"

#include "base/path.h"
#include "plan/flux_table.h"
#include "reconcilers/helm/release.h"

enum { CASUALTIES_LISTED = 10, NOTES_LISTED = 5 };

/* {A} is the old owner, {B} the new one and {C} the borrower. Each ends where a clause can follow. */
static const char *const how_it_is_lost[] = {
    [REASON_PRUNED] = "{A} prunes it",
    [REASON_ON_RESUME] = "{A} is suspended, and prunes it when it is resumed",
    [REASON_OLD_SPEC] =
        "{A} can meet the new files before it gets its new spec or variables. With the old ones "
        "it does not find the object there, so it prunes it",
    [REASON_PRUNE_ENABLED] =
        "{A} starts to prune with this push. If its new spec is the first to meet the new "
        "files, it prunes it",
    [REASON_MARK_NOT_LIVE] = "Its mark stops Flux from applying it, so the mark may never have reached the "
                             "cluster. If it did not, {A} deletes it",
    [REASON_BORROWED] =
        "{C} can meet the new files with its old spec, which finds the object there and takes it "
        "over. It then lets go, which deletes it",
    [REASON_PASSING] = "{C} can meet the new files with its old spec, and apply a Kustomization in a form "
                       "that neither commit means it to have. That one deletes the object",
    [REASON_SHARED] =
        "Both apply it today, and it bears the label of whichever ran last. If that is {A}, {A} "
        "deletes it",
    [REASON_NOT_ADOPTED] =
        "Its mark tells {B} not to apply an object that exists, so it keeps the label of {A}. "
        "{A} deletes it",
    [REASON_HEIR_SUSPENDED] = "{B} is suspended and cannot take it over, so {A} deletes it",
    [REASON_HEIR_WAITS] = "{B} waits for {A}, so {A} prunes it first",
    [REASON_HEIR_IS_CHILD] = "{A} creates {B} and prunes at once, before {B} has run, so it is deleted",
    [REASON_HEIR_OLD_SPEC] =
        "{A} waits for {B}, but only the new spec of {B} holds it. {B} can be ready with its "
        "old spec. Then {A} prunes it",
    [REASON_RECLAIMED] =
        "The old spec of {A} still finds it in the new files, and can take it back from {B}. "
        "Then {A} deletes it",
    [REASON_WAIT_IS_NEW] =
        "{A} waits for {B} on only one side of this push, and either spec can meet the new "
        "files. If {A} runs first, it prunes it",
    [REASON_WAIT_IS_BLIND] =
        "{A} depends on {B}, but with another source or a readyExpr Flux does not wait for "
        "the same revision. If {A} runs first, it prunes it",
    [REASON_UNORDERED] = "Nothing makes {A} wait for {B}. If {A} runs first, it prunes it",
    [REASON_OWNER_DELETED] =
        "{A} is deleted, and its finalizer waits for nobody. If that runs before {B}, it deletes the object",
    [REASON_OWNER_REPLACED] = "{A} is deleted before the new {B} has run. Its finalizer deletes the object",
    [REASON_KPT_STRICT] =
        "kpt does not take over an object that exists, so {B} cannot save it. {A} prunes it",
    [REASON_CONTAINER] = "Its Namespace or its definition is deleted, which deletes it",
};

Finding finding_for_object(Rule rule, Severity severity, const Owner *owner, const Object *object) {
    return (Finding){.rule = rule,
                     .severity = severity,
                     .cluster = owner->target,
                     .owner = owner->name,
                     .object = &object->id,
                     .at = object->at};
}

Finding finding_for_change(Rule rule, Severity severity, const Change *change) {
    Finding finding = change->after ? finding_for_object(rule, severity, change->to, change->after)
                                    : finding_for_object(rule, severity, change->from, change->before);
    finding.cluster = change->cluster;
    if (change->before && !str_eq(change->before->at.file, finding.at.file))
        finding.was = change->before->at.file;
    return finding;
}

const char *would_or_may(const Change *change) {
    return change->outcome == OUTCOME_RACE ? "may" : "would";
}

static const char *fill_in_owners(Arena *arena, const char *text, const Change *change) {
    const char *from = change->from->name, *to = change->to ? change->to->name : "";
    if (change->kind == CHANGE_MOVED && !str_eq(path_base(from), path_base(to))) {
        from = path_base(from);
        to = path_base(to);
    }
    text = str_replace(arena, text, "{C}", change->borrower ? change->borrower->name : "");
    return str_replace(arena, str_replace(arena, text, "{B}", to), "{A}", from);
}

static const char *consequence(const Change *change) {
    if (is_helm_release(change->id) && !helm_outlives_deletion(change->before))
        return ", and Helm uninstalls the release";
    if (identity_is(change->id, "", "PersistentVolumeClaim"))
        return ", and its volume goes too unless the reclaim policy is Retain";
    if (identity_is(change->id, "", "Namespace"))
        return ", and Kubernetes deletes everything in it";
    if (identity_is(change->id, GROUP_CRD, "CustomResourceDefinition"))
        return ", and Kubernetes deletes every object of that kind";
    if (identity_is(change->id, GROUP_FLUX_KUSTOMIZE, "Kustomization") &&
        (change->also_deleted.len || change->unseen_owners.len))
        return ", and its finalizer deletes what it has applied";
    return "";
}

static const char *what_git_does(Arena *arena, const Change *change) {
    if (change->reason == REASON_SHARED && change->to)
        return str_format(arena, "%s drops it and %s keeps it.", change->from->name, change->to->name);
    if (change->kind == CHANGE_MOVED && change->to)
        return str_format(arena, "It moves from %s to %s.", change->from->name, change->to->name);
    if (change->kind == CHANGE_UPDATED)
        return str_format(arena, "It stays with %s, but not all the way.", change->from->name);
    if (change->renamed_to)
        return str_format(arena, "To Flux, %s is another object, so this one leaves git.",
                          identity_format(arena, change->renamed_to->id));
    return "It leaves git.";
}

const char *explain_loss(Arena *arena, const Change *change) {
    return str_format(arena, "%s %s%s.", what_git_does(arena, change),
                      fill_in_owners(arena, how_it_is_lost[change->reason], change), consequence(change));
}

static void list_some(Arena *arena, Strings *lines, Map *listed, const OwnedObjects *casualties) {
    vec_each (casualty, casualties)
        if (lines->len < CASUALTIES_LISTED && map_add(arena, listed, casualty.object->key, NULL))
            vec_push(arena, lines,
                     str_format(arena, "with it: %s (%s)", identity_format(arena, casualty.object->id),
                                location_format(arena, casualty.object->at)));
}

Strings list_also_deleted(Arena *arena, const Change *change, const Harm *harm) {
    Strings lines = {0};
    Map listed = {0};
    list_some(arena, &lines, &listed, &harm->stateful);
    list_some(arena, &lines, &listed, &change->also_deleted);
    size_t rest = change->also_deleted.len - lines.len;
    if (rest)
        vec_push(arena, &lines, str_format(arena, "with it: %zu more object%s", rest, plural(rest)));
    vec_each (name, &change->unseen_owners)
        if (name_index < CASUALTIES_LISTED)
            vec_push(arena, &lines, str_format(arena, "with it: what git does not show of %s", name));
    return lines;
}

static void suggest_no_pruning(Arena *arena, Finding *finding, const Owner *owner, const char *step) {
    finding->fix = str_format(
        arena, "push this in the spec of %s first, let Flux apply it, then push the %s:", owner->name, step);
    vec_push(arena, &finding->fix_lines, "prune: false");
    if (owner->deletion == DELETION_DELETE)
        vec_push(arena, &finding->fix_lines, "deletionPolicy: Orphan");
}

static const char *where_to_pin(const Change *change) {
    if (change->reason == REASON_SHARED)
        return "both copies";
    if (flux_skips_apply(change->before))
        return "it, in place of its ssa or reconcile mark,";
    return "it";
}

static bool stops_pruning(const Plan *plan, const Change *change) {
    const Owner *later = fleet_owner(plan->after, change->from);
    return change->reason == REASON_OLD_SPEC && later && !later->prune;
}

void suggest_protection(Inspection *inspection, Finding *finding, const Change *change, const char *step) {
    Arena *arena = inspection->arena;
    if (change->from->kind == OWNER_KPT) {
        finding->fix = str_format(
            arena, "push this annotation on it first, run `kpt live apply`, then push the %s%s:", step,
            change->to && change->to->kind == OWNER_KPT
                ? " and apply the new package with --inventory-policy=adopt"
                : "");
        vec_push(arena, &finding->fix_lines, "client.lifecycle.config.k8s.io/deletion: detach");
        return;
    }
    if (change->reason == REASON_OWNER_REPLACED || stops_pruning(inspection->input->plan, change)) {
        suggest_no_pruning(arena, finding, change->from, step);
        return;
    }
    if (change->from->suspended || change->from->inventory->state == INVENTORY_FAILED)
        finding->fix = str_format(
            arena, "have %s run again with the object in place and this annotation on it, then push the %s:",
            change->from->name, step);
    else if ((change->before->marks & MARK_PROTECTED) && change->reason != REASON_SHARED)
        finding->fix = "keep this annotation on it in this push, and drop it in a later one:";
    else
        finding->fix =
            str_format(arena, "push this annotation on %s first, let Flux apply it, then push the %s:",
                       where_to_pin(change), step);
    vec_push(arena, &finding->fix_lines, PIN_ANNOTATION);
}

void add_notes(Inspection *inspection, const Strings *lines) {
    Arena *arena = inspection->arena;
    vec_each (line, lines)
        if (line_index < NOTES_LISTED || lines->len == NOTES_LISTED + 1)
            vec_push(arena, &inspection->result->notes, line);
    if (lines->len > NOTES_LISTED + 1)
        vec_push(arena, &inspection->result->notes,
                 str_format(arena, "and %zu more like these", lines->len - NOTES_LISTED));
}
