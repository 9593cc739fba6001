#include "handover/survey.h"

#include "base/path.h"
#include "push/judge.h"
#include "reconcilers/flux/flux.h"

const Fleet *survey_fleet(Arena *arena, Workspace *workspace, const char *ref, const char *commit,
                          Error *err) {
    Strings main_branches = workspace_main_branches(workspace);
    if (!strings_contain(&main_branches, ref)) {
        /* Its roots may be on another branch, which the judge knows how to find. */
        const Plan *plan = judge_plan(arena, workspace, ref, commit, commit, err);
        return plan ? plan->after : NULL;
    }
    RenderRequest request = {
        .tree = workspace_snapshot(workspace, commit, err), .ref = ref, .roots = workspace->roots};
    return request.tree ? workspace_render(workspace, &request) : NULL;
}

Survey *survey_take(Arena *arena, Workspace *workspace, const char *cluster, const Fleet *fleet,
                    const char *ref, const char *commit, Error *err) {
    const char *kubeconfig = config_kubeconfig(workspace->config, cluster);
    if (!kubeconfig) {
        error_set(err, ERROR_SYSTEM, NOWHERE, "the config gives it no kubeconfig");
        return NULL;
    }
    Survey *survey = NEW(arena, Survey);
    *survey = (Survey){.arena = arena,
                       .kube = kube_open(arena, kubeconfig, err),
                       .repo = workspace->repo,
                       .ref = ref,
                       .commit = commit,
                       .cluster = fleet_cluster(fleet, cluster)};
    return survey->kube && live_owners_read(arena, survey->kube, &survey->live, err) ? survey : NULL;
}

const Owner *survey_wanted(const Survey *survey, const char *name) {
    return flux_owner_named(survey->arena, survey->cluster, name);
}

const LiveOwner *survey_live(const Survey *survey, const char *name) {
    const Owner *wanted = survey_wanted(survey, name);
    return wanted ? live_owner_for(&survey->live, wanted) : map_get(&survey->live, name);
}

RevisionMatch survey_revision(const Survey *survey, const LiveOwner *owner) {
    const char *commit = revision_commit(owner->revision);
    if (!*owner->revision)
        return REVISION_OTHER;
    if (str_eq(commit, survey->commit))
        return REVISION_CURRENT;
    Error unknown = error_in(survey->arena);
    bool ours = commit && revision_follows(survey->arena, owner->revision, survey->ref) &&
                repo_commit(survey->arena, survey->repo, commit, &unknown);
    return ours ? REVISION_OTHER : REVISION_OPAQUE;
}

const char *survey_lag(const Survey *survey, const char *name) {
    Arena *arena = survey->arena;
    const LiveOwner *live = survey_live(survey, name);
    const Owner *wanted = survey_wanted(survey, name);
    if (!live)
        return wanted ? str_format(arena, "%s does not exist yet", name) : NULL;
    if (live->deleting)
        return str_format(arena, "%s is still being deleted", name);
    if (wanted && wanted->inventory->state == INVENTORY_WHOLE && !str_eq(wanted->path, live->path))
        return str_format(arena, "%s still has the path %s", name, path_display(live->path));
    if (live->applied && survey_revision(survey, live) != REVISION_OTHER)
        return NULL;
    if (live->suspended)
        return str_format(arena, "%s is suspended", name);
    if (live->failure)
        return str_format(arena, "%s fails: %s", name, live->failure);
    return str_format(arena, "%s has not applied %.12s yet", name, survey->commit);
}
