#include "checks/wording.h"

#include "base/path.h"
#include "reconcilers/helm/release.h"

enum { DELETED_LISTED = 10, NOTES_LISTED = 5 };

/* {A} is the old owner, {B} the new one and {C} the third. {a} and {b} are the tools of the first two, and
 * {K} is the kind of the third. {S} is the source at fault, and {old} its old spec or else the third's. Each
 * ends where a clause can follow. */
static const char *const explanations[REASON_COUNT] = {
    [REASON_PROTECTED] = "It is marked against pruning, so {a} lets go of it without deleting it",
    [REASON_NO_PRUNE] = "{A} does not prune, so {a} lets go of it without deleting it",
    [REASON_OWNER_ORPHANS] = "{A} is deleted, but is suspended or set not to delete what it holds",
    [REASON_OWNER_STAYS] = "{A} does not prune, so {a} lets go of it without deleting it",
    [REASON_IN_USE] = "{a} spares a Namespace in which {A} still has objects. Once the last of them leaves, "
                      "it may delete the Namespace with all that is in it",
    [REASON_RETARGETED] = "{A} now applies to another cluster, and prunes nothing in this one",

    [REASON_PRUNED] = "{A} prunes it",
    [REASON_ON_RESUME] = "{A} is suspended, and prunes it when it is resumed",
    [REASON_OLD_SPEC] =
        "{A} can build the new files before it gets its new spec or variables. With the old ones "
        "it does not find the object there, so it prunes it",
    [REASON_OLD_SOURCE] =
        "{S} can fetch the new files before it gets its new spec. {A} does not find the object "
        "in what the old one makes of them, so it prunes it",
    [REASON_SAME_REVISION] =
        "{A} waits for {B}, but the new spec of {S} changes their files within one revision, "
        "and nothing orders them after that. If {A} runs first, it prunes it",
    [REASON_MARK_IGNORED] = "{A} never wrote its mark against pruning to the live object, so it deletes it",
    [REASON_PRUNE_ENABLED] = "{A} starts to prune with this push. If its new spec is the first to build the "
                             "new files, it prunes it",
    [REASON_MARK_NOT_LIVE] = "Its mark stops {a} from applying it, so the mark may never have reached the "
                             "cluster. If it did not, {A} deletes it",
    [REASON_THIRD_OWNER] =
        "{C} can build the new files with {old}, which finds the object there and takes it "
        "over. It then lets go, which deletes it",
    [REASON_TRANSIENT] = "{C} can build the new files with {old}, and apply a {K} in a form "
                         "that neither commit means it to have. That one deletes the object",
    [REASON_SHARED] =
        "Both apply it today, and it bears the label of whichever ran last. If that is {A}, {A} "
        "deletes it",
    [REASON_NOT_ADOPTED] =
        "Its mark tells {B} not to apply an object that exists, so it keeps the label of {A}. "
        "{A} deletes it",
    [REASON_NEW_SUSPENDED] = "{B} is suspended and cannot take it over, so {A} deletes it",
    [REASON_NEW_MANUAL] = "{B} waits for someone to sync it and does not take it over, so {A} deletes it",
    [REASON_RECREATED] = "From this push on, {A} deletes it each time before it applies it",
    [REASON_NEW_WAITS] = "{B} waits for {A}, so {A} prunes it first",
    [REASON_NEW_IS_CHILD] = "{A} creates {B} and prunes at once, before {B} has run, so it is deleted",
    [REASON_NEW_OLD_SPEC] =
        "{A} waits for {B}, but only the new spec of {B} holds it. {B} can be ready with its "
        "old spec. Then {A} prunes it",
    [REASON_TAKEN_BACK] =
        "The old spec of {A} still finds it in the new files, and can take it back from {B}. "
        "Then {A} deletes it",
    [REASON_WAIT_IS_NEW] = "{A} waits for {B} on only one side of this push, and it can build the new files "
                           "with either spec. If {A} runs first, it prunes it",
    [REASON_ANY_REVISION] =
        "{A} waits for {B}, but not for the same revision. If {A} runs first, it prunes it",
    [REASON_UNORDERED] = "Nothing makes {A} wait for {B}. If {A} runs first, it prunes it",
    [REASON_OWNER_DELETED] =
        "{A} is deleted, and its finalizer waits for nobody. If that runs before {B}, it deletes the object",
    [REASON_OWNER_REPLACED] = "{A} is deleted before the new {B} has run. Its finalizer deletes the object",
    [REASON_REFUSED] = "{b} does not take over an object that exists, so {B} cannot save it. {A} prunes it",
    [REASON_NOT_YIELDED] = "{A} does not notice that {B} has taken it over, and deletes it all the same",
    [REASON_REINSTALLED] = "{A} is uninstalled, which deletes it, and then installed anew",
    [REASON_UNTRACKED] =
        "As a hook or a file of crds/ it is no longer part of the release, so the upgrade of {A} deletes it",
    [REASON_ADOPTION_UNDONE] = "{B} takes it over. If that install or upgrade fails, or only times out, its "
                               "remediation undoes it and deletes what it took over",
    [REASON_NEW_RECREATES] = "{b} deletes it before {B} applies it, as it does with every hook",
    [REASON_SUCCESSOR_DROPS] = "Another HelmRelease takes over the release of {A}, and its upgrade deletes "
                               "what the chart no longer renders",
    [REASON_MARK_ARRIVES] =
        "It gets the annotation that protects it only from {B}. If {A} runs first, it deletes it",
    [REASON_MARK_REPLACED] = "If {B} runs first, it takes the annotation that protects it off the live "
                             "object. Then {A} deletes it",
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

const char *explain_reason(Arena *arena, const Change *change) {
    const Reconciler *reconciler = change->from->reconciler;
    const char *text = str_or(reconciler->explain ? reconciler->explain(change->reason) : NULL,
                              explanations[change->reason]);
    const char *from = change->from->name, *to = change->to ? change->to->name : "";
    if (change->kind == CHANGE_MOVED && !str_eq(path_base(from), path_base(to))) {
        from = path_base(from);
        to = path_base(to);
    }
    text = str_replace(arena, text, "{old}", change->old_source ? "the old spec of {S}" : "its old spec");
    if (change->old_source)
        text = str_replace(arena, text, "{S}", identity_format(arena, change->old_source->id));
    text = str_replace(arena, text, "{a}", reconciler->tool);
    if (change->to)
        text = str_replace(arena, text, "{b}", change->to->reconciler->tool);
    if (change->third_owner)
        text = str_replace(arena, str_replace(arena, text, "{K}", change->third_owner->reconciler->kind),
                           "{C}", change->third_owner->name);
    return str_replace(arena, str_replace(arena, text, "{B}", to), "{A}", from);
}

static const char *consequence(const Change *change) {
    if (is_helm_release(change->id) && !survives_deletion(change->before))
        return ", and Helm uninstalls the release";
    if (identity_is(change->id, "", "PersistentVolumeClaim"))
        return ", and its volume goes too unless the reclaim policy is Retain";
    if (identity_is(change->id, "", "Namespace"))
        return ", and Kubernetes deletes everything in it";
    if (identity_is(change->id, GROUP_CRD, "CustomResourceDefinition"))
        return ", and Kubernetes deletes every object of that kind";
    if (reconciler_of_owner(change->id) && !is_helm_release(change->id) &&
        (change->also_deleted.len || change->unseen_owners.len))
        return ", and its finalizer deletes what it has applied";
    return "";
}

static const char *what_git_does(Arena *arena, const Change *change) {
    if (change->reason == REASON_LEFT_OVER)
        return "It is in neither commit.";
    if (change->reason == REASON_RECREATED)
        return "It stays in git.";
    if (change->reason == REASON_SHARED && change->to)
        return str_format(arena, "%s drops it and %s keeps it.", change->from->name, change->to->name);
    if (change->kind == CHANGE_MOVED && change->to)
        return str_format(arena, "It moves from %s to %s.", change->from->name, change->to->name);
    if (change->kind == CHANGE_UPDATED)
        return str_format(arena, "It belongs to %s in both commits, but may not in between.",
                          change->from->name);
    if (change->renamed_to)
        return str_format(arena, "To %s, %s is another object, so this one leaves %s.",
                          change->from->reconciler->tool, identity_format(arena, change->renamed_to->id),
                          change->from->chart ? "the release" : "git");
    return change->from->chart ? "The chart no longer renders it." : "It leaves git.";
}

const char *explain_loss(Arena *arena, const Change *change) {
    return str_format(arena, "%s %s%s.", what_git_does(arena, change), explain_reason(arena, change),
                      consequence(change));
}

static void list_some(Arena *arena, Strings *lines, Map *listed, const OwnedObjects *also_deleted) {
    vec_each (deleted, also_deleted)
        if (lines->len < DELETED_LISTED && map_add(arena, listed, deleted.object->key, NULL))
            vec_push(arena, lines,
                     str_format(arena, "with it: %s (%s)", identity_format(arena, deleted.object->id),
                                location_format(arena, deleted.object->at)));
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
        if (name_index < DELETED_LISTED)
            vec_push(arena, &lines, str_format(arena, "with it: what git does not show of %s", name));
    return lines;
}

void suggest_protection(Arena *arena, Finding *finding, const Plan *plan, const Change *change,
                        const char *step) {
    if (change->reason == REASON_NEW_RECREATES) {
        finding->fix = "take off the annotation that has it recreated, such as that of a hook";
        return;
    }
    Advice advice = (change->reason == REASON_ADOPTION_UNDONE ? change->to : change->from)
                        ->reconciler->protect(arena, plan, change, step);
    finding->fix = advice.text;
    if (change->reason == REASON_OLD_SOURCE)
        finding->fix =
            str_format(arena,
                       "change %s in a push of its own, so that it yields the object before and after the "
                       "%s, and let %s apply that first; or %s",
                       identity_format(arena, change->old_source->id), step, change->from->reconciler->tool,
                       advice.text);
    finding->fix_lines = advice.lines;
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

const char *first_and_more(Arena *arena, const Strings *names) {
    return names->len == 1 ? names->items[0]
                           : str_format(arena, "%s and %zu more", names->items[0], names->len - 1);
}
