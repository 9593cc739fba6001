#include "judge/lineage.h"

#include "base/attempt.h"
#include "judge/tenancy.h"

enum { MOST_ERAS = 300 };

struct Lineage {
    VEC(Era *) eras;
    bool ledger_read;
    Deployments pushes; /* newest first */
    size_t undone;      /* how many of them */
    Era cursor;         /* the repository without those */
};

Lineage *lineage_of(Stage *stage, const char *id) {
    Lineage *lineage = NEW(stage->arena, Lineage);
    Era present = {.stage = *stage, .id = id};
    present.fleet = stage_fleet(stage, id);
    lineage->cursor = (Era){.stage = *stage, .id = id};
    lineage->cursor.stage.moved = (Refs){0};
    vec_push(stage->arena, &lineage->eras, arena_copy(stage->arena, &present, sizeof present));
    return lineage;
}

const char *era_commit(const Era *era) {
    return era->stage.home.name ? era->stage.home.id : era->id;
}

const Fleet *era_fleet(Era *era) {
    if (!era->fleet)
        era->fleet = stage_successor(&era->stage, NULL, era->id, NULL);
    return era->fleet;
}

const Owner *era_owner(Era *era, const Owner *owner) {
    return fleet_owner(era_fleet(era), owner);
}

static const char *commit_of(const Stage *stage, const char *id) {
    Error ignored = error_in(stage->arena);
    return id ? repo_resolve(stage->arena, stage->workspace->repo, id, &ignored) : NULL;
}

static Refs with_ref(Arena *arena, const Refs *refs, Ref changed) {
    Refs result = {0};
    vec_each (ref, refs)
        if (!str_eq(ref.name, changed.name))
            vec_push(arena, &result, ref);
    vec_push(arena, &result, changed);
    return result;
}

/* False if git no longer has the commit that the push replaced. */
static bool undo_next(Lineage *lineage) {
    Era *era = &lineage->cursor;
    Stage *stage = &era->stage;
    Deployment push = lineage->pushes.items[lineage->undone++];
    era->ended_by = push.ref;
    era->ended_at = push.landed_at;
    if (push.base && !ref_is_of_other(push.ref) && !commit_of(stage, push.base))
        return false;
    if (str_eq(push.ref, stage->pushed_ref))
        era->id = push.base;
    else if (str_eq(push.ref, stage->home.name))
        stage->home.id = push.base;
    else
        stage->moved = with_ref(stage->arena, &stage->moved, (Ref){push.ref, push.base});
    return true;
}

/* How many pushes lie after the commit's time as a tip: all of them if it had none. */
static size_t pushes_since(const Lineage *lineage) {
    const Era *era = &lineage->cursor;
    bool seen = false;
    vec_each (push, &lineage->pushes) {
        if (!str_eq(push.ref, era->stage.pushed_ref))
            continue;
        if (!seen && str_eq(commit_of(&era->stage, push.id), era->id))
            return 0;
        if (str_eq(push.base, era->id))
            return push_index + 1;
        seen = true;
    }
    return seen ? lineage->pushes.len : 0;
}

static void read_ledger(Lineage *lineage) {
    Era *era = &lineage->cursor;
    Ledger *ledger = era->stage.workspace->ledger;
    Error err = error_in(era->stage.arena);
    if (lineage->ledger_read || !ledger || !era->stage.pushed_ref)
        return;
    lineage->ledger_read = true;
    if (!ledger_deployments(era->stage.arena, ledger, MOST_ERAS, &lineage->pushes, &err))
        abandon(ERROR_SYSTEM, "%s", err.message);
    tenancy_add_deployments(era->stage.arena, era->stage.workspace, MOST_ERAS, &lineage->pushes);
    const char *id = era->id;
    for (size_t later = pushes_since(lineage); lineage->undone < later;)
        undo_next(lineage);
    era->id = id;
}

/* Moves the cursor one push back, or past the ledger's beginning one commit. */
static bool step_back(Lineage *lineage) {
    Era *era = &lineage->cursor;
    const char **spine = era->stage.home.name ? &era->stage.home.id : &era->id;
    while (*spine && lineage->undone < lineage->pushes.len)
        if (undo_next(lineage))
            return *spine != NULL;
    era->ended_by = NULL;
    era->ended_at = 0;
    return (*spine = stage_parent(&era->stage, *spine)) != NULL;
}

Era *lineage_era(Lineage *lineage, size_t age) {
    Arena *arena = lineage->cursor.stage.arena;
    while (age >= lineage->eras.len) {
        read_ledger(lineage);
        if (lineage->eras.len > MOST_ERAS || !step_back(lineage))
            return NULL;
        vec_push(arena, &lineage->eras, arena_copy(arena, &lineage->cursor, sizeof(Era)));
    }
    return lineage->eras.items[age];
}

Era *lineage_era_since(Lineage *lineage, size_t age, Millis since) {
    Era *era = lineage_era(lineage, age);
    return era && era->ended_by && era->ended_at > since ? era : NULL;
}

const char *lineage_era_name(Lineage *lineage, size_t age) {
    const Era *era = lineage_era(lineage, age), *before = lineage_era(lineage, age + 1);
    return str_format(era->stage.arena, "%s\n%s\n%s\n%s\n%lld", str_or(era->id, ""),
                      str_or(era->stage.ref, ""), str_or(era->stage.home.id, ""),
                      before ? str_or(before->ended_by, "") : "", before ? (long long)before->ended_at : 0);
}
