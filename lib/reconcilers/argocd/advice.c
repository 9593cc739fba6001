#include "reconcilers/argocd/advice.h"

#include "reconcilers/argocd/rendering.h"
#include "releases/release.h"

static Advice advice_of(Arena *arena, const char *text, const char *line) {
    Advice advice = {.text = text};
    vec_push(arena, &advice.lines, line);
    return advice;
}

const char *application_describe(Arena *arena, const Owner *owner) {
    return str_format(arena, "%s%s renders %s of %s", owner->name, owner->parent ? "" : ", a root,",
                      *owner->path ? str_format(arena, "./%s", owner->path) : "the top", owner->source);
}

const char *application_explain(Reason reason) {
    static const char *const words[REASON_COUNT] = {
        [REASON_PROTECTED] = "Its sync options keep Argo CD from deleting it for now. It keeps the tracking "
                             "annotation of {A}, which shows it as out of sync",
        [REASON_NO_PRUNE] = "{A} does not prune by itself. The object keeps its tracking annotation, so a "
                            "sync with pruning deletes it, and so does a cascading delete of {A}",
        [REASON_LEFT_EMPTY] = "{A} is left with no object and lacks allowEmpty, so it stops syncing. The "
                              "first push that gives it an object again prunes this one",
        [REASON_OWNER_ORPHANS] = "{A} is deleted, but has no resources finalizer",
        [REASON_OWNER_STAYS] = "{A} leaves git, but nothing deletes it",
        [REASON_RETARGETED] = "{A} has another cluster as its destination now, and forgets this one",
        [REASON_OLD_SPEC] = "{A} can sync the new commit before it gets its new spec. With the old one it "
                            "does not find the object there, so it prunes it",
        [REASON_SHARED] = "Both apply it today, and it bears the tracking annotation of whichever synced "
                          "last. If that is {A}, {A} deletes it",
        [REASON_NOT_ADOPTED] = "{B} does not apply it, so it keeps the tracking annotation of {A}. {A} "
                               "deletes it",
        [REASON_REFUSED] = "{B} does not take over an object that another owner tracks, so it cannot save "
                           "it. {A} deletes it",
        [REASON_NEW_IS_CHILD] = "{A} prunes before it creates {B}, so it is deleted",
        [REASON_UNORDERED] = "Applications sync in no order. If {A} syncs before {B}, it prunes it",
        [REASON_OWNER_DELETED] = "{A} is deleted, and its resources finalizer waits for nobody. If that "
                                 "runs before {B} has synced, it deletes the object",
        [REASON_OWNER_REPLACED] = "{A} is deleted before the new {B} has synced. Its resources finalizer "
                                  "deletes the object",
        [REASON_UNTRACKED] = "It becomes a hook, and {A} deletes the object that it has tracked so far",
        [REASON_LEFT_OVER] = "It left {A} in an earlier push, but was not pruned then and kept its tracking "
                             "annotation. Unless someone has removed it since, {A} deletes it now",
        [REASON_RECREATED] = "As a hook, or with both Replace=true and Force=true, it is deleted and "
                             "created anew whenever {A} syncs",
    };
    return words[reason];
}

Advice application_protect(Arena *arena, const Plan *plan, const Change *change, const char *step) {
    (void)plan;
    if (change->reason == REASON_RECREATED || change->reason == REASON_UNTRACKED)
        return (Advice){.text = "take the hook annotation off it, or one of Replace=true and Force=true"};
    if (change->reason == REASON_LEFT_OVER)
        return advice_of(arena,
                         "put it back in git with this annotation, let Argo CD sync, then push this again:",
                         ARGO_PROTECTION);
    if ((change->before->marks & MARK_PROTECTED) == MARK_PROTECTED && change->reason != REASON_SHARED)
        return advice_of(
            arena, "keep this annotation on it in this push, and drop it in a later one:", ARGO_PROTECTION);
    const char *half = !(change->before->marks & MARK_PROTECTED) ? ""
                       : change->before->marks & MARK_NO_PRUNE
                           ? " (Prune=false alone does not stop a cascade)"
                           : " (Delete=false alone does not stop a prune)";
    return advice_of(arena,
                     str_format(arena,
                                "push this annotation on %s first%s, let Argo CD sync, then push the %s:",
                                change->reason == REASON_SHARED ? "both copies" : "it", half, step),
                     ARGO_PROTECTION);
}

static Advice preserve_resources(Arena *arena, const char *set, const char *step) {
    return advice_of(arena,
                     str_format(arena,
                                "push this in the spec of %s first, with no finalizer in its template, let "
                                "Argo CD sync, then push the %s:",
                                set, step),
                     "syncPolicy: {preserveResourcesOnDeletion: true}");
}

Advice application_spare_objects(Arena *arena, const Change *change, const char *step) {
    if (owner_is_application_set(change->from))
        return preserve_resources(arena, change->from->name, step);
    return advice_of(
        arena,
        str_format(
            arena,
            "take this out of its metadata.finalizers first, let Argo CD sync, then push the %s:", step),
        "- " ARGO_FINALIZER);
}

const char *application_set_describe(Arena *arena, const Owner *owner) {
    return str_format(arena, "%s%s generates Applications", owner->name, owner->parent ? "" : ", a root,");
}

const char *application_set_explain(Reason reason) {
    static const char *const words[REASON_COUNT] = {
        [REASON_NO_PRUNE] = "The applicationsSync policy of {A} lets it delete no Application",
        [REASON_OWNER_STAYS] = "{A} leaves git, but nothing deletes it",
        [REASON_OWNER_ORPHANS] = "{A} is pruned in a way that takes its owner reference off the Application",
        [REASON_PRUNED] = "{A} no longer generates it, and so deletes it",
        [REASON_OLD_SPEC] = "{A} can meet the new files before it gets its new spec. Its old generators do "
                            "not find the Application there, so it deletes it",
        [REASON_PRUNE_ENABLED] = "{A} may delete Applications from this push on, and no longer generates it",
        [REASON_NOT_YIELDED] = "It keeps its owner reference to {A}, which {B} does not replace, so it is "
                               "deleted all the same",
    };
    return words[reason];
}

Advice application_set_protect(Arena *arena, const Plan *plan, const Change *change, const char *step) {
    (void)plan;
    return preserve_resources(arena, change->from->name, step);
}

Advice application_set_spare_objects(Arena *arena, const Change *change, const char *step) {
    (void)change;
    return preserve_resources(arena, "the ApplicationSet", step);
}

const char *argo_remedy(const Owner *owner, const Remark *remark) {
    static const struct {
        const char *subject, *remedy;
    } remedies[] = {
        {UNSEEN_REPOSITORY, "list its repository under `sources` in the server's config"},
        {UNSEEN_REVISION, "push the revision that it selects"},
        {UNSEEN_CHART, "allow the chart under `charts.allow` in the server's config (see `custody charts`)"},
        {UNSEEN_CLUSTERS, "list the clusters under `argocd.clusters` in the config"},
        {UNSEEN_PROGRAM, ""},
    };
    (void)owner;
    if (is_in_remote_chart(remark->at))
        return "";
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        if (str_starts(remark->subject, remedies[i].subject))
            return remedies[i].remedy;
    return NULL;
}
