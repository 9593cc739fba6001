/* The plan against a model of Flux, on random pushes to random fleets. CUSTODY_MODEL_PUSHES asks
 * for more of them. */
#include "tests/support/flux_model.h"
#include "tests/support/sketch.h"
#include "tests/support/unit.h"

enum { DEFAULT_PUSHES = 1000 };

static bool one_in(uint64_t *seed, uint32_t n) {
    return random_below(seed, n) == 0;
}

static int random_path(uint64_t *seed) {
    return 1 + (int)random_below(seed, MODEL_DIRS - 1);
}

static void remove_item(ModelCommit *commit, int item) {
    for (int dir = 0; dir < MODEL_DIRS; dir++)
        commit->files[dir][item] = (ModelFile){0};
}

static void place_item(ModelCommit *commit, uint64_t *seed, int item) {
    int dir = item != MODEL_CLAIM && one_in(seed, 2) ? 0 : (int)random_below(seed, MODEL_DIRS);
    commit->has_dir[dir] = true;
    commit->files[dir][item] = (ModelFile){true, one_in(seed, 5), item == MODEL_CLAIM && one_in(seed, 12)};
}

static ModelSpec random_spec(uint64_t *seed, int owner) {
    ModelSpec spec = {random_path(seed), !one_in(seed, 5), one_in(seed, 12),
                      one_in(seed, 12),  POLICY_MIRROR,    0};
    if (one_in(seed, 4))
        spec.policy = random_below(seed, 3);
    for (int other = 0; other < MODEL_OWNERS; other++)
        if (other != owner && one_in(seed, 3))
            spec.waits |= 1U << other;
    return spec;
}

static void edit_spec(ModelCommit *commit, uint64_t *seed, int owner) {
    ModelSpec *spec = &commit->specs[owner], fresh = random_spec(seed, owner);
    switch (random_below(seed, 6)) {
    case 0:
        spec->prune = !spec->prune;
        break;
    case 1:
        spec->suspend = !spec->suspend;
        break;
    case 2:
        spec->waits = fresh.waits;
        break;
    case 3:
        spec->policy = random_below(seed, 3);
        break;
    default:
        spec->dir = fresh.dir;
    }
}

static void remove_dir(ModelCommit *commit, int dir) {
    commit->has_dir[dir] = false;
    memset(commit->files[dir], 0, sizeof commit->files[dir]);
}

static void edit(ModelCommit *commit, uint64_t *seed) {
    int owner = (int)random_below(seed, MODEL_OWNERS);
    uint32_t choice = random_below(seed, 10);
    if (choice < 3) {
        if (!one_in(seed, 6))
            remove_item(commit, MODEL_CLAIM);
        place_item(commit, seed, MODEL_CLAIM);
    } else if (choice < 6) {
        edit_spec(commit, seed, owner);
    } else if (choice < 9) {
        remove_item(commit, owner);
        if (choice > 6)
            place_item(commit, seed, owner);
    } else {
        remove_dir(commit, random_path(seed));
    }
}

/* Whether every owner builds a directory of its own, and none waits for itself or for nobody. */
static bool is_sound(const ModelCommit *commit) {
    unsigned reached = model_reached(commit), dirs = 0, runnable = 0;
    for (int owner = 0; owner < MODEL_OWNERS; owner++) {
        int dir = commit->specs[owner].dir;
        if (!(reached & 1U << owner))
            continue;
        if (!commit->has_dir[dir] || dirs & 1U << dir)
            return false;
        dirs |= 1U << dir;
    }
    for (int round = 0; round < MODEL_OWNERS; round++)
        for (int owner = 0; owner < MODEL_OWNERS; owner++)
            if (!(commit->specs[owner].waits & ~runnable))
                runnable |= reached & 1U << owner;
    return runnable == reached;
}

static ModelCommit random_commit(uint64_t *seed) {
    for (;;) {
        ModelCommit commit = {0};
        for (int dir = 0; dir < MODEL_DIRS; dir++)
            commit.has_dir[dir] = true;
        for (int owner = 0; owner < MODEL_OWNERS; owner++) {
            commit.specs[owner] = random_spec(seed, owner);
            if (!one_in(seed, 6))
                place_item(&commit, seed, owner);
        }
        do
            place_item(&commit, seed, MODEL_CLAIM);
        while (one_in(seed, 10));
        if (is_sound(&commit))
            return commit;
    }
}

static ModelCommit random_successor(const ModelCommit *before, uint64_t *seed) {
    for (;;) {
        ModelCommit commit = *before;
        for (uint32_t edits = 1 + random_below(seed, 4); edits; edits--)
            edit(&commit, seed);
        if (is_sound(&commit))
            return commit;
    }
}

static bool loses_claim(const Plan *plan) {
    vec_each (change, &plan->changes) {
        if (str_eq(change.id.name, "x") && outcome_loses(change.outcome))
            return true;
        vec_each (casualty, &change.also_deleted)
            if (str_eq(casualty.object->id.name, "x"))
                return true;
    }
    return false;
}

typedef struct {
    size_t deleted, missed, needless;
} Score;

static void play(uint64_t seed, Score *score) {
    ModelCommit before = random_commit(&seed), after = random_successor(&before, &seed);
    const char *old = model_sketch(arena, &before), *new = model_sketch(arena, &after);
    const Plan *plan = sketch_plan(old, old, new);
    bool deleted = model_can_delete(arena, &before, &after), foreseen = loses_claim(plan);
    score->deleted += deleted;
    score->missed += deleted && !foreseen;
    score->needless += foreseen && !deleted;
    if (deleted && !foreseen)
        print_error("Flux deletes x:\n  %s\n  %s\n  plan: %s\n", old, new, plan_summary(plan));
}

TEST(no_order_of_steps_deletes_what_the_plan_keeps) {
    int64_t pushes = DEFAULT_PUSHES;
    if (getenv("CUSTODY_MODEL_PUSHES"))
        assert_true(str_to_int(getenv("CUSTODY_MODEL_PUSHES"), &pushes));
    Score score = {0};
    Arena *outer = arena;
    for (int64_t push = 1; push <= pushes; push++) {
        arena = arena_new(outer, "push");
        play(push, &score);
        arena_free(arena);
    }
    arena = outer;
    print_message("%lld pushes: the model deletes in %zu, the plan misses %zu and fears %zu more\n",
                  (long long)pushes, score.deleted, score.missed, score.needless);
    assert_int_equal(score.missed, 0);
    assert_true(score.deleted > (size_t)pushes / 10);
    /* A plan that feared everything would miss nothing either. */
    assert_true(score.needless < score.deleted / 20);
}

RUN_TESTS(UNIT_TEST(no_order_of_steps_deletes_what_the_plan_keeps))
