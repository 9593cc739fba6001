#include "timeline/planning.h"

#include "builder/top_file.h"
#include "push/roots.h"
#include "timeline/last_run.h"
#include "workspace/tenancy.h"

typedef struct {
    Arena *arena;
    Workspace *workspace;
    DeployHistory *history;
    size_t age;
    const Fleet *before, *after;
} Planning;

static const Inventory *render_crossed(const Planning *planning, const Owner *owner, const Fleet *later) {
    Counterpart other = tenancy_counterpart(planning->workspace, owner, later);
    return flux_render_crossed(other.renderer, owner, other.fleet);
}

static const Inventory *crossed(void *context, const Owner *owner) {
    const Planning *planning = context;
    if (owner->kind == OWNER_KPT) { /* it has no spec in the cluster that could lag behind its files */
        const Owner *later = fleet_owner(planning->after, owner);
        return later ? later->inventory : owner->inventory;
    }
    return render_crossed(planning, owner, planning->after);
}

/* One that has only ever waited for others is taken to have run, as git may not show what let it. */
static LastRun last_run(const Planning *planning, const Owner *owner) {
    LastRun last = last_run_of(planning->history, planning->age, owner, RUN_UNHINDERED);
    return last.owner ? last : last_run_of(planning->history, planning->age, owner, RUN_ABLE);
}

static const Owner *passing(void *context, const Owner *parent, const Object *definition) {
    const Planning *planning = context;
    Counterpart other = tenancy_counterpart(planning->workspace, parent, planning->after);
    return flux_render_passing(other.renderer, parent, definition, other.fleet);
}

static const Inventory *held(void *context, const Owner *owner) {
    static const Inventory never_applied = {.state = INVENTORY_WHOLE};
    const Planning *planning = context;
    LastRun last = last_run(planning, owner);
    if (last.owner)
        return last.owner->inventory;
    return last.never || is_missing_root(planning->arena, planning->before, owner) ? &never_applied : NULL;
}

static bool descends_from(const Owner *owner, const Owner *ancestor) {
    while (owner->parent && owner->parent != ancestor)
        owner = owner->parent;
    return owner->parent != NULL;
}

static Remnants remnants(void *context, const Owner *owner) {
    const Planning *planning = context;
    Remnants found = {0};
    const Owner *then = last_run(planning, owner).owner;
    for (size_t i = 0; then && i < then->cluster->owners.len; i++) {
        const Owner *other = then->cluster->owners.items[i];
        if (!descends_from(other, then))
            continue;
        /* One that has lost its source holds what it last had. */
        const Inventory *now = render_crossed(planning, other, planning->before);
        vec_push(planning->arena, &found,
                 (Remnant){other, now->state == INVENTORY_FOREIGN ? other->inventory : now});
    }
    return found;
}

/* Not if the owners in sight account for all the YAML that changes, and lose nothing by it. Where no
 * file differs, the push is to a ref that only a source selects. */
static bool may_reach_hidden(Arena *arena, const Plan *plan) {
    vec_each_ref (change, &plan->changes)
        if (change->outcome != OUTCOME_NONE)
            return true;
    FileChanges files = snapshot_diff(arena, plan->before->snapshot, plan->after->snapshot);
    Map read = plan_files_read(arena, plan);
    vec_each (file, &files)
        if ((!file.after || is_yaml_name(file.path)) && !map_has(&read, file.path))
            return true;
    return files.len == 0;
}

const Plan *plan_from_state(DeployHistory *history, size_t age, const Fleet *after) {
    DeployedState *state = history_state(history, age);
    Arena *arena = state->ref_context.arena;
    Planning planning = {arena, state->ref_context.workspace, history, age, state_fleet(state), after};
    PlanInput input = {.before = planning.before,
                       .after = after,
                       .crossed = crossed,
                       .held = held,
                       .remnants = remnants,
                       .passing = passing,
                       .context = &planning};
    Plan *plan = plan_make(arena, &input);
    if (plan->passed_over_hidden && !state->ref_context.skip_hidden_owners && may_reach_hidden(arena, plan)) {
        input.seeks_hidden = true;
        plan = plan_make(arena, &input);
    }
    plan->upstreams = upstream_changes(arena, input.before->snapshot, after->snapshot);
    return plan;
}
