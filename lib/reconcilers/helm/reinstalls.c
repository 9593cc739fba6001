/* Finds the HelmReleases that stay, but whose releases are uninstalled by an edit; and makes one loss of
 * all that an uninstall takes. */
#include "plan/planner.h"
#include "reconcilers/helm/moves.h"
#include "reconcilers/helm/release.h"
#include "releases/release.h"

typedef struct {
    Planner *planner;
    Map renamed; /* keys of the OCIRepositories that turn to a chart of another name */
    OwnerIndex wanted;
    bool wanted_indexed;
} ChartSources;

static const Object *first_object(OwnedObjects copies) {
    return copies.len ? copies.items[0].object : NULL;
}

static const Object *wanted_source(ChartSources *charts, const Owner *near, const char *key) {
    Planner *planner = charts->planner;
    if (!charts->wanted_indexed)
        charts->wanted = owner_index_of(planner->arena, planner->clusters.after, NULL);
    charts->wanted_indexed = true;
    return first_object(owner_index_find(planner->arena, &charts->wanted, near, key));
}

static const Remark *chart_of(const Owner *owner) {
    return owner ? release_chart(owner->inventory) : NULL;
}

static const Reinstall *reinstall_of(ChartSources *charts, OwnedObject before, OwnedObject after) {
    Planner *planner = charts->planner;
    const OwnerTransition *release = planner_transition(planner, after.object->key);
    HelmSide old = {before.object, NULL, chart_of(release ? release->before : NULL)},
             new = {after.object, NULL, chart_of(release ? release->after : NULL)};
    const char *old_key = helm_chart_source_key(planner->arena, old.release);
    const char *new_key = helm_chart_source_key(planner->arena, new.release);
    bool same_chart = str_eq(old_key, new_key) && !(new_key && map_has(&charts->renamed, new_key));
    if (old_key && !same_chart)
        old.chart_source = first_object(planner_live_copies(planner, before.owner, old_key));
    if (new_key && !same_chart)
        new.chart_source = wanted_source(charts, after.owner, new_key);
    return helm_reinstall(planner->arena, old, new);
}

static void add_untouched_releases(ChartSources *charts) {
    Planner *planner = charts->planner;
    vec_each (owner, &planner->clusters.before->owners)
        vec_each (object, &owner->inventory->objects) {
            const char *key =
                is_helm_release(object->id) ? helm_chart_source_key(planner->arena, object) : NULL;
            if (key && map_has(&charts->renamed, key))
                planner_change_in_place(planner, planner_transition(planner, owner->key), object);
        }
}

/* A chart may get another name while its HelmRelease stays as it is. */
static void add_renamed_chart(Planner *planner, const OwnerTransition *release) {
    const Remark *old = chart_of(release->before), *new = chart_of(release->after);
    if (old && new && !str_eq(old->subject, new->subject) && release->before->parent)
        planner_change_in_place(planner, planner_transition(planner, release->before->parent->key),
                                release->before->definition);
}

static void delete_with(Planner *planner, Change *root, OwnerTransition *release, Change *change,
                        const Object *live) {
    vec_push(planner->arena, &root->also_deleted, (OwnedObject){release->before, live});
    if (!change)
        return;
    change->cause = root->before;
    change->pins = (Objects){0};
    if (change->kind != CHANGE_REMOVED)
        return;
    vec_append(planner->arena, &root->also_deleted, &change->also_deleted);
    change->also_deleted = (OwnedObjects){0};
}

static void uninstall(Planner *planner, Change *edit) {
    OwnerTransition *release = edit->before ? planner_transition(planner, edit->before->key) : NULL;
    if (!release || !release->before)
        return;
    const Objects *held = &transition_applied(planner, release)->inventory->objects;
    vec_each (live, held) {
        if (live->marks & MARK_NO_CASCADE)
            continue;
        Change *change = planner_change_in_place(planner, release, live);
        if (change) {
            change->outcome = edit->reinstall->inferred ? OUTCOME_RACE : OUTCOME_DELETED;
            change->reason = REASON_REINSTALLED;
        }
        delete_with(planner, edit, release, change, live);
    }
}

/* The new HelmRelease that upgrades the release of a removed one, or NULL. */
static OwnerTransition *successor_of(Planner *planner, const Owner *removed) {
    vec_each (transition, &planner->touched)
        if (!transition->before && !transition->after->suspended && view_builds(&transition->wanted) &&
            owners_share_target(transition->after, removed) &&
            helm_is_same_release(planner->arena, removed, transition->after))
            return transition;
    return NULL;
}

/* What a removed HelmRelease leaves installed, or loses to its own new name, follows from that removal. */
static void join_removal(Planner *planner, OwnerTransition *release) {
    Change *removal = (Change *)release->removal;
    OwnerTransition *successor = successor_of(planner, release->before);
    vec_each (entry, &release->changes) {
        Change *change = entry.value;
        if (successor && change->reason == REASON_OWNER_ORPHANS && !(change->before->marks & MARK_NO_PRUNE) &&
            view_lacks(&successor->wanted, &release->listed, change->before)) {
            change->outcome = OUTCOME_DELETED;
            change->reason = REASON_SUCCESSOR_DROPS;
        }
        if (change->reason == REASON_OWNER_ORPHANS)
            change->cause = release->removed_with;
        if (change->kind == CHANGE_MOVED && outcome_loses(change->outcome) && !change->cause &&
            !removal->cause && helm_is_same_release(planner->arena, change->from, change->to))
            delete_with(planner, removal, release, change, change->before);
    }
}

void helm_find_reinstalls(Planner *planner) {
    ChartSources charts = {.planner = planner};
    vec_each (change, &planner->changes)
        if (change->before && change->after && identity_is(change->id, GROUP_FLUX_SOURCE, "OCIRepository") &&
            !str_eq(helm_published_name(change->before), helm_published_name(change->after)))
            map_put(planner->arena, &charts.renamed, change->after->key, change);
    if (charts.renamed.len)
        add_untouched_releases(&charts);
    vec_each (transition, &planner->touched) {
        if (!transition->before || transition->before->reconciler != &helm_reconciler)
            continue;
        add_renamed_chart(planner, transition);
        if (transition->removal)
            join_removal(planner, transition);
    }
    vec_each (change, &planner->changes)
        if (change->before && change->after && is_helm_release(change->id) && owner_is_applied(change->to))
            change->reinstall = reinstall_of(&charts, (OwnedObject){change->from, change->before},
                                             (OwnedObject){change->to, change->after});
    vec_each (change, &planner->changes)
        if (change->reinstall && is_helm_release(change->id) && !outcome_loses(change->outcome))
            uninstall(planner, change);
}
