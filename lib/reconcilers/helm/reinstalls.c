/* Finds the HelmReleases that stay, but whose releases are uninstalled by an edit. */
#include "plan/planner.h"
#include "reconcilers/helm/release.h"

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

static const Reinstall *reinstall_of(ChartSources *charts, OwnedObject before, OwnedObject after) {
    Planner *planner = charts->planner;
    HelmSide old = {before.object, NULL}, new = {after.object, NULL};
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

void helm_find_reinstalls(Planner *planner) {
    ChartSources charts = {.planner = planner};
    vec_each (change, &planner->changes)
        if (change->before && change->after && identity_is(change->id, GROUP_FLUX_SOURCE, "OCIRepository") &&
            !str_eq(helm_published_name(change->before), helm_published_name(change->after)))
            map_put(planner->arena, &charts.renamed, change->after->key, change);
    if (charts.renamed.len)
        add_untouched_releases(&charts);
    vec_each (change, &planner->changes)
        if (change->before && change->after && is_helm_release(change->id) && owner_is_applied(change->to))
            change->reinstall = reinstall_of(&charts, (OwnedObject){change->from, change->before},
                                             (OwnedObject){change->to, change->after});
}
