#include "push/roots.h"

#include "base/path.h"
#include "timeline/planning.h"

static bool has_root(Arena *arena, const Snapshot *tree, const Cluster *cluster) {
    return snapshot_list(tree, path_confine(arena, cluster->root)) != NULL;
}

bool is_missing_root(Arena *arena, const Fleet *fleet, const Owner *owner) {
    return !owner->parent && !owner->cluster->discovered && !owner->cluster->fleet &&
           owner->inventory->state == INVENTORY_FAILED && !has_root(arena, fleet->snapshot, owner->cluster);
}

static Finding *build_finding_of(const Verdict *verdict, const Owner *root) {
    vec_each_ref (finding, &verdict->findings)
        if (finding->rule == RULE_BUILD && str_eq(finding->cluster, root->cluster->name) &&
            str_eq(finding->owner, root->name))
            return finding;
    return NULL;
}

/* A config may be ahead of the repository, which no first push is to blame for. */
static void explain_missing(Arena *arena, const Owner *root, Verdict *verdict) {
    const Cluster *cluster = root->cluster;
    Finding *finding = build_finding_of(verdict, root);
    if (finding && verdict->base) {
        finding->fix = "restore it; to retire the cluster, have the server's admin take it out of the "
                       "config's `clusters` first";
    } else if (finding && !verdict->ref) {
        finding->fix = "name a directory that exists";
    } else {
        if (finding)
            vec_remove(&verdict->findings, finding - verdict->findings.items);
        vec_push(arena, &verdict->notes,
                 str_format(arena, "cluster %s is not checked: its root %s, %s, does not exist",
                            cluster->name, cluster->root, cluster->evidence));
    }
}

/* The age of the last state that had the cluster, or 0. Only one with its path is worth a render. */
static size_t last_seen(Arena *arena, DeployHistory *history, const Cluster *cluster) {
    for (size_t age = 1; history_state(history, age); age++) {
        DeployedState *state = history_state(history, age);
        if (has_root(arena, ref_context_tree(&state->ref_context, state_commit(state)), cluster))
            return fleet_cluster(state_fleet(state), cluster->name) ? age : 0;
    }
    return 0;
}

/* Git cannot tell a cluster that has been waiting for its files from one that is built anew. */
static void warn_of_return(Arena *arena, DeployHistory *history, const CheckInput *input,
                           const Cluster *cluster, Verdict *verdict) {
    size_t age =
        has_root(arena, input->plan->before->snapshot, cluster) ? 0 : last_seen(arena, history, cluster);
    if (!age)
        return;
    CheckInput across = {.config = input->config, .plan = plan_from_state(history, age, input->plan->after)};
    CheckResult result = checks_run(arena, &across);
    vec_each (finding, &result.findings) {
        if ((finding.rule != RULE_STATEFUL_DELETE && finding.rule != RULE_UNSAFE_MOVE) ||
            finding.severity != SEVERITY_ERROR || !str_eq(finding.cluster, cluster->name))
            continue;
        finding.severity = SEVERITY_WARNING;
        finding.message = str_format(arena, "%s, if the cluster still runs", finding.message);
        finding.why =
            str_format(arena, "The cluster was last in git at %.12s, and returns with this push. %s",
                       state_commit(history_state(history, age)), finding.why);
        finding.fix =
            "unless the cluster is a new one, restore its files as they were, and change them later";
        finding.fix_lines = (Strings){0};
        vec_push(arena, &verdict->findings, finding);
    }
}

void review_roots(DeployHistory *history, const CheckInput *input, Verdict *verdict) {
    Arena *arena = history_state(history, 0)->ref_context.arena;
    const Plan *plan = input->plan;
    vec_each (cluster, &plan->after->clusters)
        if (cluster->owners.len && is_missing_root(arena, plan->after, cluster->owners.items[0]))
            explain_missing(arena, cluster->owners.items[0], verdict);
    vec_each (pair, &plan->clusters)
        if (!pair.before && pair.after->owners.len && pair.after->owners.items[0]->kind == OWNER_FLUX)
            warn_of_return(arena, history, input, pair.after, verdict);
}
