#include "plan/source_runs.h"

#include "plan/order.h"

/* Up to this many changed sources, every mix of old and new is tried. Beyond it, each is tried as the
 * only old one, and then all are old. */
enum { MOST_MIXED_SOURCES = 4 };

static const Object *find_source(const Owner *owner, const char *key) {
    for (size_t i = 0; owner && i < owner->source_definitions.len; i++)
        if (str_eq(owner->source_definitions.items[i]->key, key))
            return owner->source_definitions.items[i];
    return NULL;
}

/* The root, if `owner` looks its sources up in the root's cluster; or NULL. */
static const Owner *root_beside(const Cluster *cluster, const Owner *owner) {
    bool beside = cluster && cluster->roots.len && (!owner->parent || owner_is_local(owner->parent));
    return beside ? cluster->roots.items[0] : NULL;
}

static const Object *live_source(Planner *planner, const OwnerTransition *transition, const char *key) {
    const Owner *after = transition->after;
    const Object *live = find_source(transition->before, key);
    if (!live)
        live = find_source(root_beside(planner->clusters.before, after), key);
    if (live || !after->parent || !planner->clusters.before)
        return live;
    OwnedObjects copies = planner_live_copies(planner, after->parent, key);
    return copies.len ? copies.items[0].object : NULL;
}

static bool differs(const Object *live, const Object *wanted) {
    return live && !(wanted && digest_eq(live->digest, wanted->digest));
}

/* The live definitions that the push changes, or may, among the sources of either spec. */
static Objects changed_sources(Planner *planner, const OwnerTransition *transition) {
    const Owner *before = transition->before, *after = transition->after;
    Objects changed = {0};
    for (size_t i = 0; after && i < after->source_definitions.len; i++) {
        const Object *wanted = after->source_definitions.items[i];
        const Object *live = live_source(planner, transition, wanted->key);
        if (differs(live, wanted))
            vec_push(planner->arena, &changed, live);
    }
    for (size_t i = 0; before && i < before->source_definitions.len; i++) {
        const Object *live = before->source_definitions.items[i];
        if (!find_source(after, live->key) &&
            differs(live, find_source(root_beside(planner->clusters.after, before), live->key)))
            vec_push(planner->arena, &changed, live);
    }
    return changed;
}

/* An old source may be this repository only by the old URL of the root's. */
static void add_root_source(Planner *planner, const Owner *owner, Objects *changed) {
    const Owner *root = root_beside(planner->clusters.before, owner);
    const Object *live = root && root->source_definitions.len ? root->source_definitions.items[0] : NULL;
    if (!live || !differs(live, find_source(root_beside(planner->clusters.after, owner), live->key)))
        return;
    vec_each (source, changed)
        if (str_eq(source->key, live->key))
            return;
    vec_push(planner->arena, changed, live);
}

static bool same_files(const Inventory *a, const Inventory *b) {
    return a == b || digest_eq(a->digest, b->digest);
}

/* Whether the owner applies the source itself, and can do so only with the spec that it has. */
static bool brings_new_spec(OwnerTransition *transition, const Owner *spec, const Object *source) {
    return spec == transition->before && transition_keeps(transition, source->key) &&
           view_find(&transition->listed, source->key) &&
           (!spec->parent || digest_eq(spec->definition->digest, transition->after->definition->digest));
}

typedef struct {
    Planner *planner;
    OwnerTransition *transition;
    const Owner *spec;
    const InventoryView *with_new_sources;
} SpecRuns;

static void add_run(const SpecRuns *runs, Objects old) {
    Planner *planner = runs->planner;
    OwnerTransition *transition = runs->transition;
    if (old.len == 0)
        return;
    const PlanAnswer *answer = planning_ask(
        planner->planning, (PlanQuestion){.kind = QUESTION_OLD_SOURCES, .owner = runs->spec, .sources = old});
    const Owner *lagging = answer ? answer->owner : NULL, *after = transition->after;
    if (!lagging || lagging->source_state == SOURCE_SUSPENDED ||
        same_files(lagging->inventory, runs->with_new_sources->inventory))
        return;
    SourceRun run = {.spec = runs->spec,
                     .source = old.items[0],
                     .view = view_of(planner->arena, lagging->inventory),
                     .same_revision = lagging->source_revision &&
                                      (!after || str_eq(lagging->source_revision, after->source_revision)),
                     .certain = old.len == 1 && brings_new_spec(transition, runs->spec, old.items[0])};
    if (run.certain && lagging->inventory->state == INVENTORY_FAILED && view_builds(runs->with_new_sources))
        vec_push(
            planner->arena, &planner->planning->plan->deadlocks,
            (Deadlock){after, transition_keeps(transition, run.source->key), &lagging->inventory->failure});
    const Reconciler *reconciler = runs->spec->reconciler;
    if (view_builds(&run.view) &&
        !(reconciler->stops_at && reconciler->stops_at(runs->spec, lagging->inventory)))
        vec_push(planner->arena, &transition->source_runs, run);
}

static void add_runs(const SpecRuns *runs, const Objects *changed) {
    Arena *arena = runs->planner->arena;
    Objects lagging = {0};
    vec_each (source, changed)
        if (!order_source_is_first(runs->planner, runs->spec, source))
            vec_push(arena, &lagging, source);
    if (lagging.len > MOST_MIXED_SOURCES) {
        vec_each (source, &lagging) {
            Objects alone = {0};
            vec_push(arena, &alone, source);
            add_run(runs, alone);
        }
        add_run(runs, lagging);
        return;
    }
    for (unsigned mix = 1; mix < 1U << lagging.len; mix++) {
        Objects old = {0};
        vec_each (source, &lagging)
            if (mix & (1U << source_index))
                vec_push(arena, &old, source);
        add_run(runs, old);
    }
}

static void find_source_runs(Planner *planner, OwnerTransition *transition) {
    const Owner *before = transition->before, *after = transition->after, *either = after ? after : before;
    /* The sources of a hidden owner are from an older commit than the live one. */
    if (!either->reconciler->read_source || (before && before->cluster != planner->clusters.before))
        return;
    Objects changed = changed_sources(planner, transition);
    if (changed.len == 0)
        return;
    add_root_source(planner, either, &changed);
    if (order_old_spec_runs(planner, transition))
        add_runs(&(SpecRuns){planner, transition, before, transition_lagged(planner, transition)}, &changed);
    if (after && !after->suspended && (!before || transition_can_lag(planner, transition)))
        add_runs(&(SpecRuns){planner, transition, after, &transition->wanted}, &changed);
}

SourceRuns *transition_source_runs(Planner *planner, OwnerTransition *transition) {
    if (!transition->source_runs_known)
        find_source_runs(planner, transition);
    transition->source_runs_known = true;
    return &transition->source_runs;
}
