#include "plan/plan.h"

#include "base/path.h"
#include "plan/cascade.h"
#include "plan/departures.h"
#include "plan/renames.h"
#include "reconcilers/helm/reinstalls.h"

const char *const change_names[] = {"created", "updated", "moved", "removed", NULL};
const char *const outcome_names[] = {"", "kept", "orphaned", "race", "deleted", NULL};

/* A cluster is named after its root's path, so it gets a new name when that path is edited. It is
 * still the same cluster if what describes the new root reaches the Flux that runs the old one. */
static bool becomes(const PlanInput *input, const Cluster *old, const Cluster *new) {
    if (str_eq(old->root, new->root))
        return true;
    if (old->owners.len == 0 || new->owners.len == 0)
        return false;
    const Owner *old_root = old->owners.items[0], *new_root = new->owners.items[0];
    if (old_root->kind != OWNER_FLUX || !str_eq(old_root->name, new_root->name))
        return false;
    const char *evidence = new->evidence_at.file;
    if (evidence && str_eq(evidence, old->evidence_at.file) && !str_eq(path_base(evidence), ".custody.yaml"))
        return true;
    const Object *definition =
        inventory_find(input->crossed(input->context, old_root), new_root->definition->id);
    return definition && digest_eq(definition->digest, new_root->definition->digest);
}

static ClusterPairs pair_clusters(Arena *arena, const PlanInput *input) {
    ClusterPairs pairs = {0};
    VEC(const Cluster *) unpaired = {0};
    vec_each (cluster, &input->after->clusters)
        if (!fleet_cluster(input->before, cluster->name))
            vec_push(arena, &unpaired, cluster);
    vec_each (cluster, &input->before->clusters) {
        const Cluster *successor = fleet_cluster(input->after, cluster->name);
        for (size_t i = 0; !successor && i < unpaired.len; i++)
            if (becomes(input, cluster, unpaired.items[i])) {
                successor = unpaired.items[i];
                vec_remove(&unpaired, i);
            }
        vec_push(arena, &pairs, (ClusterPair){cluster, successor});
    }
    vec_each (cluster, &unpaired)
        vec_push(arena, &pairs, (ClusterPair){NULL, cluster});
    return pairs;
}

static void plan_cluster(Arena *arena, const PlanInput *input, Plan *plan, ClusterPair clusters) {
    Planner planner = {.arena = arena, .input = input, .plan = plan, .clusters = clusters};
    size_t owners_so_far = plan->owners.len;
    planner_add_tenures(&planner);
    plan_departures(&planner);
    if (plan->owners.len == owners_so_far)
        return;
    vec_push(arena, &plan->clusters, clusters);
    plan_cascades(&planner);
    plan_reinstalls(&planner);
    plan_renames(&planner);
    vec_each (change, &planner.changes)
        vec_push(arena, &plan->changes, *change);
}

static int compare_owners(const Owner *a, const Owner *b) {
    return strcmp(a ? a->name : "", b ? b->name : "");
}

static int compare_changes(const void *left, const void *right) {
    const Change *a = left, *b = right;
    int order = strcmp(a->cluster, b->cluster);
    if (!order)
        order = identity_compare(a->id, b->id);
    if (!order)
        order = compare_owners(a->from, b->from);
    return order ? order : compare_owners(a->to, b->to);
}

Plan *plan_make(Arena *arena, const PlanInput *input) {
    Plan *plan = NEW(arena, Plan);
    plan->before = input->before;
    plan->after = input->after;
    ClusterPairs pairs = pair_clusters(arena, input);
    vec_each (pair, &pairs)
        plan_cluster(arena, input, plan, pair);
    vec_sort(&plan->changes, compare_changes);
    return plan;
}

const Change *plan_find(const Plan *plan, const char *cluster, Identity id) {
    const Change wanted = {.cluster = cluster, .id = id};
    size_t low = 0, high = plan->changes.len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_changes(&plan->changes.items[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const Change *found = low < plan->changes.len ? &plan->changes.items[low] : NULL;
    return found && str_eq(found->cluster, cluster) && identity_eq(found->id, id) ? found : NULL;
}

Map plan_files_read(Arena *arena, const Plan *plan) {
    Map files = {0};
    vec_each (pair, &plan->owners)
        if (pair.after && pair.after->inventory->reads)
            vec_each_ref (read, &pair.after->inventory->reads->all)
                if (read_is_of_file(read))
                    map_add(arena, &files, read->origin, NULL);
    return files;
}

const char *place_key(Arena *arena, const char *cluster, const Object *object) {
    return str_concat(arena, WORDS(cluster, "\n", object->key));
}
