#include "import/range.h"
#include "kpt/upstream.h"

/* An owner that stays broken for longer is taken to be broken for good. */
enum { LONGEST_BREAK = 50 };

typedef struct {
    Arena *arena;
    Past *past;
    CommitRange *stretch;
    const char *base;
    Map broken_anyway; /* the owners that did not build before the stretch either */
    bool over;
} Walker;

static const Plan *try_plan(Arena *arena, Past *past, const char *before, const char *after, Error *err) {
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

static bool mend_break(Arena *scratch, const Walker *walker, Error *err) {
    ImportSteps *steps = &walker->stretch->steps;
    const Plan *across = try_plan(scratch, walker->past, steps->items[0].base, walker->base, err);
    if (across)
        steps_mend(walker->arena, steps, &across->changes);
    return across || err->kind != ERROR_SYSTEM;
}

/* A commit that passes a limit makes no step, so the next one is planned across it. The last one
 * always makes a step, which marks the import as done. */
static bool take_step(Arena *scratch, Walker *walker, Error *err) {
    CommitRange *stretch = walker->stretch;
    ImportStep step = {.commit = walker->past->commits->items[stretch->end++], .base = walker->base};
    const Plan *plan = try_plan(scratch, walker->past, step.base, step.commit, err);
    if (!plan && err->kind == ERROR_SYSTEM)
        return false;
    walker->over = stretch->end == walker->past->commits->len;
    stretch->unreadable += !plan;
    if (plan) {
        step.changes = changes_detach(walker->arena, &plan->changes);
        step.upstreams = upstream_changes(walker->arena, &plan->files);
    }
    if (plan || walker->over)
        vec_push(walker->arena, &stretch->steps, step);
    if (!plan)
        return true;
    walker->base = step.commit;
    if (stretch->steps.len == 1)
        walker->broken_anyway = failed_owners(walker->arena, plan->before);
    walker->over |=
        stretch->steps.len >= LONGEST_BREAK || !fails_anew(scratch, plan->after, &walker->broken_anyway);
    return !walker->over || stretch->steps.len == 1 || mend_break(scratch, walker, err);
}

bool range_plan(Arena *arena, Past *past, size_t first, size_t limit, CommitRange *stretch, Error *err) {
    *stretch = (CommitRange){.first = first, .end = first};
    Walker walker = {.arena = arena,
                     .past = past,
                     .stretch = stretch,
                     .base = first > 0 ? past->commits->items[first - 1] : NULL};
    bool ok = true;
    while (ok && !walker.over) {
        if (stretch->end == limit)
            return fail(err, "the stretch from %s is too long", past->commits->items[first]);
        Arena *scratch = arena_new(arena, "commit");
        ok = take_step(scratch, &walker, err);
        arena_free(scratch);
        if (memory_trim(&past->memory))
            past->last.fleet = NULL;
    }
    return ok;
}
