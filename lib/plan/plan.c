#include "plan/plan.h"

#include "base/path.h"
#include "config/config.h"
#include "plan/planner.h"

/* A discovered cluster is named after its root's path, so it gets a new name when that path is edited.
 * It is still the same cluster if the new root's definition reaches the controller of the old one. */
static bool becomes(Planning *planning, const Cluster *old, const Cluster *new) {
    if (str_eq(old->root, new->root))
        return true;
    if (old->roots.len == 0 || new->roots.len == 0)
        return false;
    const Owner *old_root = old->roots.items[0], *new_root = new->roots.items[0];
    if (!owner_is_controller(old_root) || !str_eq(old_root->key, new_root->key))
        return false;
    const char *evidence = new->evidence_at.file;
    if (evidence && str_eq(evidence, old->evidence_at.file) && !str_eq(path_base(evidence), LAYOUT_FILE))
        return true;
    const PlanAnswer *old_spec =
        planning_ask(planning, (PlanQuestion){.kind = QUESTION_OLD_SPEC, .owner = old_root});
    const Object *definition =
        old_spec ? inventory_find(old_spec->inventory, new_root->definition->id) : NULL;
    return definition && digest_eq(definition->digest, new_root->definition->digest);
}

typedef enum { MATCH_ID, MATCH_NAME, MATCH_ROOT, MATCH_COUNT } ClusterMatch;

static bool clusters_match(Planning *planning, ClusterMatch match, const Cluster *old, const Cluster *new) {
    if (match == MATCH_ROOT)
        return becomes(planning, old, new);
    return match == MATCH_ID ? str_eq(old->id, new->id) : str_eq(old->name, new->name);
}

static ClusterPairs pair_clusters(Planning *planning) {
    Arena *arena = planning->arena;
    ClusterPairs pairs = {0};
    VEC(const Cluster *) unpaired = {0};
    vec_append(arena, &unpaired, &planning->input->after->clusters);
    vec_each (cluster, &planning->input->before->clusters)
        vec_push(arena, &pairs, (ClusterPair){cluster, NULL});
    for (ClusterMatch match = 0; match < MATCH_COUNT; match++)
        vec_each_ref (pair, &pairs)
            for (size_t i = 0; !pair->after && i < unpaired.len; i++)
                if (clusters_match(planning, match, pair->before, unpaired.items[i])) {
                    pair->after = unpaired.items[i];
                    vec_remove(&unpaired, i);
                }
    vec_each (cluster, &unpaired)
        vec_push(arena, &pairs, (ClusterPair){NULL, cluster});
    return pairs;
}

/* It stops at a step that has questions, since later steps would build on guesses. */
static void plan_cluster(Planning *planning, ClusterPair clusters) {
    Planner planner = {.arena = planning->arena, .planning = planning, .clusters = clusters};
    size_t asked = planning->questions.len;
    planner_pair_owners(&planner);
    if (planning->questions.len == asked)
        planner_find_touched(&planner);
    if (planning->questions.len > asked || planner.touched.len == 0)
        return;
    plan_departures(&planner);
    plan_cascades(&planner);
    each_reconciler (reconciler)
        if (reconciler->find_reinstalls)
            reconciler->find_reinstalls(&planner);
    plan_renames(&planner);
    vec_push(planner.arena, &planning->plan->clusters, clusters);
    if (planner.changes.len)
        vec_reserve(planner.arena, &planning->plan->changes, planner.changes.len);
    vec_each (change, &planner.changes)
        vec_push(planner.arena, &planning->plan->changes, *change);
}

/* False if the owners in sight account for all the YAML that changes, and lose nothing by it. Where no
 * file differs, the push is to a ref that only a source selects. */
static bool may_reach_hidden_owners(Arena *arena, const Plan *plan) {
    vec_each_ref (change, &plan->changes)
        if (change->outcome != OUTCOME_NONE)
            return true;
    Map read = plan_files_read(arena, plan);
    vec_each (file, &plan->files)
        if ((!file.after || is_yaml_name(file.path)) && !map_has(&read, file.path))
            return true;
    return plan->files.len == 0;
}

static void plan_fleet(Planning *planning) {
    ClusterPairs pairs = pair_clusters(planning);
    if (planning->questions.len)
        return;
    vec_each (pair, &pairs)
        plan_cluster(planning, pair);
    if (!planning->questions.len && planning->put_off.len && !planning->input->skip_hidden_owners &&
        may_reach_hidden_owners(planning->arena, planning->plan))
        planning->questions = planning->put_off;
}

const Plan *plan_make(Arena *arena, const PlanInput *input, PlanQuestions *questions) {
    Planning planning = {.arena = arena_new(arena, "plan"), .input = input};
    Plan *plan = planning.plan = NEW(planning.arena, Plan);
    *plan = (Plan){.before = input->before, .after = input->after, .files = input->files};
    plan_fleet(&planning);
    *questions = (PlanQuestions){0};
    vec_each (question, &planning.questions) {
        PlanQuestion copy = question;
        copy.sources = (Objects){0};
        vec_append(arena, &copy.sources, &question.sources);
        vec_push(arena, questions, copy);
    }
    if (questions->len) {
        arena_free(planning.arena);
        return NULL;
    }
    changes_sort(&plan->changes);
    return plan;
}

/* Its questions stay unanswered, so each owner is taken to hold what it lists. */
Change plan_as_deletion(Arena *arena, const Plan *plan, const Change *change) {
    PlanInput input = {.before = plan->before, .after = plan->after, .files = plan->files};
    Planning planning = {.arena = arena, .input = &input, .plan = NEW(arena, Plan)};
    Planner planner = {
        .arena = arena, .planning = &planning, .clusters = {change->from->cluster, change->to->cluster}};
    planner_pair_owners(&planner);
    Change *deletion = planner_add_change(&planner, *change);
    deletion->outcome = OUTCOME_DELETED;
    plan_cascades(&planner);
    return *deletion;
}
