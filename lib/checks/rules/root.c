/* root: the push touches a cluster whose root may have been misread. */
#include "base/path.h"
#include "checks/check.h"
#include "why/misread.h"

static bool is_touched(const Plan *plan, const Cluster *cluster, const Strings *dirs) {
    vec_each (pair, &plan->clusters)
        if (pair.after == cluster)
            return true;
    vec_each (file, &plan->files)
        vec_each (dir, dirs)
            if (path_within(dir, file.path))
                return true;
    return false;
}

static void judge(Inspection *inspection) {
    Arena *arena = inspection->arena;
    const Plan *plan = inspection->input->plan;
    vec_each (cluster, &plan->after->clusters) {
        Misreading misreading = cluster_misreading(arena, plan->after, cluster);
        if ((!misreading.message && !cluster->config_line) || !is_touched(plan, cluster, &misreading.dirs))
            continue;
        if (cluster->config_line)
            vec_push(arena, &inspection->result->notes,
                     str_format(arena, "%s %s", cluster_ambiguity(arena, cluster), cluster->config_line));
        else
            report_finding(
                inspection,
                (Finding){.rule = RULE_ROOT,
                          .severity = SEVERITY_WARNING,
                          .key = cluster->name,
                          .cluster = cluster->name,
                          .at = cluster->evidence_at,
                          .message = misreading.message,
                          .why =
                              "If they do read this repository, a push can delete their objects unnoticed.",
                          .fix = misreading.fix});
    }
}

const Check root_check = {.judge = judge};
