/* What `custody doctor` asks of each cluster that has a kubeconfig. */
#include "checks/stateful.h"
#include "config/policy.h"
#include "handover/handover.h"
#include "handover/live_cluster.h"

/* The kinds that the cluster's owners apply, each as an Object of it. */
static Map kinds_in(Arena *arena, const Cluster *cluster) {
    Map kinds = {0};
    vec_each (owner, &cluster->owners) {
        if (!owner->reconciler->hands_over || !owner_is_local(owner))
            continue;
        vec_each (object, &owner->inventory->objects)
            map_add(arena, &kinds, str_format(arena, "%s/%s", object->id.group, object->id.kind), object);
    }
    return kinds;
}

static bool find_unpinnable(const Config *config, const Fleet *fleet, const LiveCluster *seen,
                            Strings *denied, Error *err) {
    const Policy *policy = config_policy(config, seen->cluster);
    Map kinds = kinds_in(seen->arena, seen->cluster);
    vec_each (entry, &kinds) {
        Identity id = ((const Object *)entry.value)->id;
        if (!is_stateful(policy, fleet, id) && !pin_is_required(policy, id))
            continue;
        const KubeResource *resource;
        bool get = true, patch = true;
        if (!kube_discover(seen->kube, id.group, id.kind, &resource, err) ||
            (resource && !(kube_may(seen->kube, "get", resource, "", &get, err) &&
                           kube_may(seen->kube, "patch", resource, "", &patch, err))))
            return false;
        if (!get || !patch)
            vec_push(seen->arena, denied,
                     str_format(seen->arena, "%s%s%s", resource->plural, *id.group ? "." : "", id.group));
    }
    strings_sort(denied);
    return true;
}

static void examine_permissions(const Examination *exam, const Config *config, const Fleet *fleet,
                                const LiveCluster *seen) {
    Error err = error_in(exam->arena);
    Strings denied = {0};
    if (!find_unpinnable(config, fleet, seen, &denied, &err))
        exam_note(exam, HEALTH_BROKEN, NULL, "%s", error_format(&err));
    else if (denied.len)
        exam_note(exam, HEALTH_WARNING,
                  "grant get and patch on those that you want handed over, as in contrib/rbac/handover.yaml",
                  "may not pin %s in every namespace, so an unsafe move of one would be held",
                  str_join(exam->arena, &denied, ", "));
    else
        exam_note(exam, HEALTH_OK, NULL, "reachable, and may pin every stateful kind that git holds for it");
}

static void examine_cluster(const Examination *exam, Workspace *workspace, const Fleet *fleet,
                            const char *name) {
    Error err = error_in(exam->arena);
    const LiveCluster *seen = live_cluster_read(exam->arena, workspace, name, fleet, NULL, NULL, &err);
    if (!seen) {
        exam_note(exam, HEALTH_BROKEN, "check the kubeconfig, and grant contrib/rbac/observe.yaml", "%s",
                  error_format(&err));
    } else if (!seen->cluster) {
        exam_note(exam, HEALTH_WARNING, "name it as `custody tree` does, or give its path",
                  "reachable, but the repository has no cluster of this name");
    } else if (!live_confirm_cluster(&seen->live, seen->cluster, &err)) {
        exam_note(exam, HEALTH_BROKEN, "point the kubeconfig's current-context at this cluster", "%s",
                  error_format(&err));
    } else {
        if (!config_mirror_of(workspace->config, seen->cluster))
            exam_note(exam, HEALTH_WARNING, "add the URL that Flux reads to a mirror's known_as",
                      "it reads none of the mirrors, so unsafe moves are refused, not handed over");
        examine_permissions(exam, workspace->config, fleet, seen);
    }
}

static void examine_pins(const Examination *exam, const Workspace *workspace) {
    Arena *arena = exam->arena;
    Error err = error_in(arena);
    Pins pins;
    if (!workspace->ledger || !handover_open_pins(arena, workspace->ledger, NULL, &pins, &err))
        return;
    vec_each_ref (pin, &pins) {
        const char *object =
            str_format(arena, "%s in cluster %s", identity_format(arena, pin->id), pin->cluster);
        Millis age = clock_now() - pin->since;
        if (!config_kubeconfig(workspace->config, pin->cluster))
            exam_note(exam, HEALTH_BROKEN, "configure the kubeconfig again until the daemon has unpinned it",
                      "%s is pinned, and its kubeconfig is gone", object);
        else if (age > HOURS(1))
            exam_note(exam, HEALTH_WARNING, NULL, "%s has been pinned for %s: %s", object,
                      duration_format(arena, age), str_or(pin->waits_for, "the daemon has not looked since"));
    }
}

void handover_diagnose(Arena *arena, Workspace *workspace, const Fleet *fleet, Diagnoses *diagnoses) {
    Examination exam = {arena, diagnoses, "hand-over"};
    examine_pins(&exam, workspace);
    vec_each_ref (cluster, &workspace->config->layout.clusters) {
        exam.subject = str_format(arena, "cluster %s", cluster->name);
        if (cluster->kubeconfig)
            examine_cluster(&exam, workspace, fleet ? fleet : &(Fleet){0}, cluster->name);
    }
}
