/* What `custody doctor` asks of each cluster that has a kubeconfig. */
#include "checks/stateful.h"
#include "handover/handover.h"
#include "handover/survey.h"

typedef struct {
    Arena *arena;
    Diagnoses *diagnoses;
    const char *subject;
    const Config *config;
    const Fleet *fleet;
} Report;

static void note(const Report *report, Health health, const char *message, const char *fix) {
    vec_push(report->arena, report->diagnoses, (Diagnosis){health, report->subject, message, fix});
}

/* The kinds that the cluster's owners apply, each as an Object of it. */
static Map kinds_in(Arena *arena, const Cluster *cluster) {
    Map kinds = {0};
    vec_each (owner, &cluster->owners) {
        if (!flux_applies_here(owner))
            continue;
        vec_each (object, &owner->inventory->objects)
            map_add(arena, &kinds, str_format(arena, "%s/%s", object->id.group, object->id.kind), object);
    }
    return kinds;
}

static bool find_unpinnable(const Report *report, const Survey *survey, Strings *denied, Error *err) {
    Map kinds = kinds_in(survey->arena, survey->cluster);
    vec_each (entry, &kinds) {
        Identity id = ((const Object *)entry.value)->id;
        if (!is_stateful(report->config, report->fleet, id) && !pin_is_required(report->config, id))
            continue;
        const KubeResource *resource;
        bool get = true, patch = true;
        if (!kube_discover(survey->kube, id.group, id.kind, &resource, err) ||
            (resource && !(kube_may(survey->kube, "get", resource, "", &get, err) &&
                           kube_may(survey->kube, "patch", resource, "", &patch, err))))
            return false;
        if (!get || !patch)
            vec_push(survey->arena, denied,
                     str_format(survey->arena, "%s%s%s", resource->plural, *id.group ? "." : "", id.group));
    }
    strings_sort(denied);
    return true;
}

static void examine_permissions(const Report *report, const Survey *survey) {
    Arena *arena = report->arena;
    Error err = error_in(arena);
    Strings denied = {0};
    if (!find_unpinnable(report, survey, &denied, &err))
        note(report, HEALTH_BROKEN, error_format(&err), NULL);
    else if (denied.len)
        note(report, HEALTH_WARNING,
             str_format(arena, "may not pin %s in every namespace, so an unsafe move of one would be held",
                        str_join(arena, &denied, ", ")),
             "grant get and patch on those that you want handed over, as in contrib/rbac/handover.yaml");
    else
        note(report, HEALTH_OK, "reachable, and may pin every stateful kind that git holds for it", NULL);
}

static void examine_cluster(const Report *report, Workspace *workspace, const char *name) {
    Arena *arena = report->arena;
    Error err = error_in(arena);
    const Survey *survey = survey_take(arena, workspace, name, report->fleet, NULL, NULL, &err);
    if (!survey) {
        note(report, HEALTH_BROKEN, error_format(&err),
             "check the kubeconfig, and grant contrib/rbac/observe.yaml");
        return;
    }
    if (!survey->cluster) {
        note(report, HEALTH_WARNING, "reachable, but the repository has no cluster of this name",
             "name it as `custody tree` does, or give its path");
        return;
    }
    if (!live_confirm_cluster(&survey->live, survey->cluster, &err)) {
        note(report, HEALTH_BROKEN, error_format(&err),
             "point the kubeconfig's current-context at this cluster");
        return;
    }
    if (!config_mirror_of(workspace->config, survey->cluster))
        note(report, HEALTH_WARNING,
             "it reads none of the mirrors, so unsafe moves are refused, not handed over",
             "add the URL that Flux reads to a mirror's known_as");
    examine_permissions(report, survey);
}

static void examine_pins(const Report *report, Workspace *workspace) {
    Arena *arena = report->arena;
    Error err = error_in(arena);
    Pins pins;
    if (!workspace->ledger || !handover_open_pins(arena, workspace->ledger, NULL, &pins, &err))
        return;
    vec_each_ref (pin, &pins) {
        const char *object =
            str_format(arena, "%s in cluster %s", identity_format(arena, pin->id), pin->cluster);
        Millis age = clock_now() - pin->since;
        if (!config_kubeconfig(workspace->config, pin->cluster))
            note(report, HEALTH_BROKEN, str_format(arena, "%s is pinned, and its kubeconfig is gone", object),
                 "configure the kubeconfig again until the daemon has unpinned it");
        else if (age > HOURS(1))
            note(report, HEALTH_WARNING,
                 str_format(arena, "%s has been pinned for %s: %s", object, duration_format(arena, age),
                            str_or(pin->waits_for, "the daemon has not looked since")),
                 NULL);
    }
}

void handover_diagnose(Arena *arena, Workspace *workspace, Diagnoses *diagnoses) {
    Report report = {arena, diagnoses, "hand-over", workspace->config, NULL};
    examine_pins(&report, workspace);
    if (!config_has_kubeconfig(workspace->config))
        return;
    Error unborn = error_in(arena);
    const Fleet *fleet = workspace_fleet(workspace, NULL, &unborn);
    report.fleet = fleet ? fleet : NEW(arena, Fleet);
    vec_each_ref (cluster, &workspace->config->layout.clusters) {
        report.subject = str_format(arena, "cluster %s", cluster->name);
        if (cluster->kubeconfig)
            examine_cluster(&report, workspace, cluster->name);
    }
}
