/* dependency: an Application in a namespace that its AppProject does not admit. */
#include "checks/wording.h"
#include "reconcilers/argocd/project.h"

static void report(Inspection *inspection, const Owner *owner, const Object *project) {
    Arena *arena = inspection->arena;
    const Object *application = owner->definition;
    Finding finding = finding_for_object(RULE_DEPENDENCY, SEVERITY_WARNING,
                                         owner->parent ? owner->parent : owner, application);
    finding.key = "project";
    finding.message = str_format(arena, "%s is in a namespace that its project does not admit", owner->name);
    finding.group = "are in a namespace that their project does not admit";
    finding.why = str_format(
        arena, "%s (%s) does not list %s under sourceNamespaces, so Argo CD would not sync it.",
        identity_format(arena, project->id), location_format(arena, project->at), application->id.namespace);
    finding.fix = str_format(arena,
                             "put it into the namespace %s; or list %s there, and under "
                             "application.namespaces in argocd-cmd-params-cm",
                             project->id.namespace, application->id.namespace);
    report_finding(inspection, finding);
}

static void judge_cluster(Inspection *inspection, ClusterPair pair) {
    OwnedObjects projects = projects_of(inspection->arena, pair.after);
    if (projects.len == 0)
        return;
    OwnedObjects old_projects = projects_of(inspection->arena, pair.before);
    vec_each (owner, &pair.after->owners) {
        const Object *project = project_against(&projects, owner);
        const Owner *before = project ? cluster_find_owner(pair.before, owner->key) : NULL;
        if (project && !(before && project_against(&old_projects, before)))
            report(inspection, owner, project);
    }
}

static void judge(Inspection *inspection) {
    vec_each (pair, &inspection->input->plan->clusters)
        judge_cluster(inspection, pair);
}

const Check project_namespace_check = {.judge = judge};
