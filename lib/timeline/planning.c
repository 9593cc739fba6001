#include "timeline/planning.h"

#include "timeline/last_run.h"
#include "timeline/leftovers.h"
#include "timeline/stall.h"
#include "workspace/tenancy.h"

typedef struct {
    Arena *arena;
    Workspace *workspace;
    DeployHistory *history;
    size_t age;
    const Fleet *before, *after;
    size_t searches; /* for the leftovers of owners that did prune */
} PlanSources;

static const Inventory *with_old_spec(const PlanSources *sources, const Owner *owner, const Fleet *later) {
    Counterpart other = tenancy_counterpart(sources->workspace, owner, later);
    return render_old_spec(other.renderer, owner, other.fleet);
}

static const Owner *with_old_sources(const PlanSources *sources, const Owner *owner, const Objects *old) {
    Counterpart other = tenancy_counterpart(sources->workspace, owner, sources->after);
    return render_old_sources(other.renderer, owner, old, other.fleet);
}

static const Owner *transient_owner(const PlanSources *sources, const Owner *parent,
                                    const Object *definition) {
    Counterpart other = tenancy_counterpart(sources->workspace, parent, sources->after);
    return render_transient(other.renderer, parent, definition, other.fleet);
}

/* An owner that has only ever waited for others is taken to have run, as git may not show what let it. */
static LastRun last_run(const PlanSources *sources, const Owner *owner) {
    LastRun last = last_run_of(sources->history, sources->age, owner, RUN_UNHINDERED);
    return last.owner ? last : last_run_of(sources->history, sources->age, owner, RUN_ABLE);
}

static const Inventory *last_applied(const PlanSources *sources, const Owner *owner) {
    static const Inventory never_applied = {.state = INVENTORY_WHOLE};
    LastRun last = last_run(sources, owner);
    if (last.owner)
        return last.owner->inventory;
    return last.never || is_missing_root(sources->arena, sources->before, owner) ? &never_applied : NULL;
}

static bool descends_from(const Owner *owner, const Owner *ancestor) {
    while (owner->parent && owner->parent != ancestor)
        owner = owner->parent;
    return owner->parent != NULL;
}

static PlanAnswer hidden_children(const PlanSources *sources, const Owner *owner) {
    PlanAnswer answer = {0};
    const Owner *then = last_run(sources, owner).owner;
    for (size_t i = 0; then && i < then->cluster->owners.len; i++) {
        const Owner *other = then->cluster->owners.items[i];
        if (!descends_from(other, then))
            continue;
        /* A child that has lost its source holds what it last had. */
        const Inventory *now = with_old_spec(sources, other, sources->before);
        vec_push(sources->arena, &answer.children,
                 (HiddenChild){other, now->state == INVENTORY_FOREIGN ? other->inventory : now});
    }
    return answer;
}

/* The copy of an object that the owner has in that cluster, or else any other owner with its target. */
static OwnedObject find_copy(const Cluster *cluster, const Owner *owner, Identity id) {
    const Owner *same = cluster_find_owner(cluster, owner->key);
    OwnedObject found = {same, same ? inventory_find(same->inventory, id) : NULL};
    vec_each (other, &cluster->owners)
        if (!found.object && owners_share_target(other, owner))
            found = (OwnedObject){other, inventory_find(other->inventory, id)};
    return found;
}

static bool any_is_failing(const Cluster *cluster) {
    vec_each (owner, &cluster->owners)
        if (owner_hides_children(owner))
            return true;
    return false;
}

/* Each state costs a render of the fleet, and the answer is not remembered. */
enum { MOST_STATES_FOR_A_MARK = 100 };

static ProtectionHistory protection_history(const PlanSources *sources, const Owner *owner,
                                            const Object *live) {
    for (size_t back = 1; back <= MOST_STATES_FOR_A_MARK; back++) {
        DeployedState *state = history_state(sources->history, sources->age + back);
        const Cluster *cluster = state ? fleet_same_cluster(state_fleet(state), owner->cluster) : NULL;
        if (!cluster)
            break;
        OwnedObject then = find_copy(cluster, owner, live->id);
        if (!then.object && !any_is_failing(cluster))
            return PROTECTION_WRITTEN;
        if (then.object && !(then.object->marks & MARK_PROTECTED))
            return PROTECTION_NOT_WRITTEN;
        if (then.object && !owner_ignored_marks(then.owner, then.object) &&
            !stall_of(sources->arena, then.owner))
            return PROTECTION_WRITTEN;
    }
    return PROTECTION_UNKNOWN;
}

/* An owner that prunes leaves only what is marked. That is rare, and not worth a search for each of hundreds.
 */
enum { MOST_SEARCHES = 20 };

static const Inventory *leftovers(PlanSources *sources, const Owner *owner) {
    if (owner_is_pruning(owner) && ++sources->searches > MOST_SEARCHES)
        return NULL;
    return leftovers_of(sources->history, sources->age, owner);
}

static PlanAnswer answer(PlanSources *sources, PlanQuestion question) {
    switch (question.kind) {
    case QUESTION_OLD_SPEC:
        return (PlanAnswer){.inventory = with_old_spec(sources, question.owner, sources->after)};
    case QUESTION_OLD_SOURCES:
        return (PlanAnswer){.owner = with_old_sources(sources, question.owner, &question.sources)};
    case QUESTION_PROTECTION:
        return (PlanAnswer){.protection = protection_history(sources, question.owner, question.definition)};
    case QUESTION_LAST_APPLIED:
        return (PlanAnswer){.inventory = last_applied(sources, question.owner)};
    case QUESTION_LEFTOVERS:
        return (PlanAnswer){.inventory = leftovers(sources, question.owner)};
    case QUESTION_HIDDEN_CHILDREN:
        return hidden_children(sources, question.owner);
    default:
        return (PlanAnswer){.owner = transient_owner(sources, question.owner, question.definition)};
    }
}

const Plan *plan_from_state(DeployHistory *history, size_t age, const Fleet *after) {
    DeployedState *state = history_state(history, age);
    Arena *arena = state->ref_context.arena;
    PlanSources sources = {arena, state->ref_context.workspace, history, age, state_fleet(state), after, 0};
    PlanInput input = {.before = sources.before,
                       .after = after,
                       .files = snapshot_diff(sources.before->snapshot, after->snapshot),
                       .skip_hidden_owners = state->ref_context.skip_hidden_owners};
    const Plan *plan;
    for (PlanQuestions questions; !(plan = plan_make(arena, &input, &questions));)
        vec_each (question, &questions)
            plan_answer(arena, &input, question, answer(&sources, question));
    return plan;
}
