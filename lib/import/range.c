#include "import/range.h"
#include "kpt/upstream.h"
#include "ledger/chart_bumps.h"

/* An owner that stays broken for longer is taken to be broken for good. */
enum { LONGEST_BREAK = 50 };

typedef struct {
    Arena *arena;
    BranchPast *past;
    CommitRange *range;
    const char *base;
    Map broken_anyway; /* the owners that did not build before the range began */
    bool over;
} RangePlanner;

static const Plan *try_plan(Arena *arena, BranchPast *past, const char *before, const char *after,
                            Error *err) {
    const Plan *plan =
        judge_plan_onward(arena, past->memory.workspace, past->ref, before, after, &past->last, err);
    if (!plan)
        memory_forget(&past->memory);
    return plan;
}

static Map failed_owners(Arena *arena, const Fleet *fleet) {
    Map failed = {0};
    vec_each (cluster, &fleet->clusters)
        vec_each (owner, &cluster->owners)
            if (owner->inventory->state == INVENTORY_FAILED)
                map_put(arena, &failed, str_concat(arena, WORDS(cluster->name, "\n", owner->name)), NULL);
    return failed;
}

static bool fails_anew(Arena *arena, const Fleet *fleet, const Map *failed_before) {
    Map failed = failed_owners(arena, fleet);
    vec_each (entry, &failed)
        if (!map_has(failed_before, entry.key))
            return true;
    return false;
}

static bool complete_steps(Arena *scratch, const RangePlanner *planner, Error *err) {
    ImportSteps *steps = &planner->range->steps;
    const Plan *across = try_plan(scratch, planner->past, steps->items[0].base, planner->base, err);
    if (across)
        steps_complete(planner->arena, steps, &across->changes);
    return across || err->kind != ERROR_SYSTEM;
}

/* A commit that passes a limit makes no step, so the next one is planned across it. The last one
 * always makes a step, which marks the import as done. */
static bool take_step(Arena *scratch, RangePlanner *planner, Error *err) {
    CommitRange *range = planner->range;
    ImportStep step = {.commit = planner->past->commits->items[range->end++], .base = planner->base};
    const Plan *plan = try_plan(scratch, planner->past, step.base, step.commit, err);
    if (!plan && err->kind == ERROR_SYSTEM)
        return false;
    planner->over = range->end == planner->past->commits->len;
    range->unreadable += !plan;
    if (plan) {
        Changes changes = changes_with_chart_bumps(scratch, plan);
        step.changes = changes_detach(planner->arena, &changes);
        step.clusters = cluster_steps_of_plan(planner->arena, plan, planner->past->ref);
        step.upstreams = upstream_changes(planner->arena, &plan->files);
    }
    if (plan || planner->over)
        vec_push(planner->arena, &range->steps, step);
    if (!plan)
        return true;
    planner->base = step.commit;
    if (range->steps.len == 1)
        planner->broken_anyway = failed_owners(planner->arena, plan->before);
    planner->over |=
        range->steps.len >= LONGEST_BREAK || !fails_anew(scratch, plan->after, &planner->broken_anyway);
    return !planner->over || range->steps.len == 1 || complete_steps(scratch, planner, err);
}

bool range_plan(Arena *arena, BranchPast *past, size_t first, size_t limit, CommitRange *range, Error *err) {
    *range = (CommitRange){.end = first};
    RangePlanner planner = {.arena = arena,
                            .past = past,
                            .range = range,
                            .base = first > 0 ? past->commits->items[first - 1] : NULL};
    bool ok = true;
    while (ok && !planner.over) {
        if (range->end == limit)
            return fail(err, "the range from %s is too long", past->commits->items[first]);
        Arena *scratch = arena_new(arena, "commit");
        ok = take_step(scratch, &planner, err);
        arena_free(scratch);
        if (memory_trim(&past->memory))
            past->last.fleet = NULL;
    }
    return ok;
}
