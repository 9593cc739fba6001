#include "timeline/history.h"

#include "base/attempt.h"
#include "workspace/tenancy.h"

enum { MOST_STATES = 300 };

struct DeployHistory {
    VEC(DeployedState *) states;
    bool ledger_read;
    Deployments pushes;   /* newest first */
    size_t undone;        /* how many of them */
    DeployedState cursor; /* the repository without those */
};

DeployHistory *history_of(RefContext *ref_context, const char *id) {
    DeployHistory *history = NEW(ref_context->arena, DeployHistory);
    DeployedState present = {.ref_context = *ref_context, .id = id};
    present.fleet = ref_context_fleet(ref_context, id);
    history->cursor = (DeployedState){.ref_context = *ref_context, .id = id};
    history->cursor.ref_context.moved = (Refs){0};
    vec_push(ref_context->arena, &history->states, arena_copy(ref_context->arena, &present, sizeof present));
    return history;
}

const char *state_commit(const DeployedState *state) {
    return state->ref_context.root_branch.name ? state->ref_context.root_branch.id : state->id;
}

const Fleet *state_fleet(DeployedState *state) {
    if (!state->fleet)
        state->fleet = ref_context_next_fleet(&state->ref_context, NULL, state->id, NULL);
    return state->fleet;
}

const Owner *state_owner(DeployedState *state, const Owner *owner) {
    return fleet_owner(state_fleet(state), owner);
}

static const char *commit_of(const RefContext *ref_context, const char *id) {
    Error ignored = error_in(ref_context->arena);
    return id ? repo_resolve(ref_context->arena, ref_context->workspace->repo, id, &ignored) : NULL;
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
static bool undo_next(DeployHistory *history) {
    DeployedState *state = &history->cursor;
    RefContext *ref_context = &state->ref_context;
    Deployment push = history->pushes.items[history->undone++];
    state->ended_by = push.ref;
    state->ended_at = push.landed_at;
    if (push.base && !ref_is_of_other(push.ref) && !commit_of(ref_context, push.base))
        return false;
    if (str_eq(push.ref, ref_context->pushed_ref))
        state->id = push.base;
    else if (str_eq(push.ref, ref_context->root_branch.name))
        ref_context->root_branch.id = push.base;
    else
        ref_context->moved = with_ref(ref_context->arena, &ref_context->moved, (Ref){push.ref, push.base});
    return true;
}

/* How many pushes lie after the commit's time as a tip: all of them if it had none. */
static size_t pushes_since(const DeployHistory *history) {
    const DeployedState *state = &history->cursor;
    bool seen = false;
    vec_each (push, &history->pushes) {
        if (!str_eq(push.ref, state->ref_context.pushed_ref))
            continue;
        if (!seen && str_eq(commit_of(&state->ref_context, push.id), state->id))
            return 0;
        if (str_eq(push.base, state->id))
            return push_index + 1;
        seen = true;
    }
    return seen ? history->pushes.len : 0;
}

static void read_ledger(DeployHistory *history) {
    DeployedState *state = &history->cursor;
    Ledger *ledger = state->ref_context.workspace->ledger;
    Error err = error_in(state->ref_context.arena);
    if (history->ledger_read || !ledger || !state->ref_context.pushed_ref)
        return;
    history->ledger_read = true;
    if (!ledger_deployments(state->ref_context.arena, ledger, MOST_STATES, &history->pushes, &err))
        abandon(ERROR_SYSTEM, "%s", err.message);
    tenancy_add_deployments(state->ref_context.arena, state->ref_context.workspace, MOST_STATES,
                            &history->pushes);
    const char *id = state->id;
    for (size_t later = pushes_since(history); history->undone < later;)
        undo_next(history);
    state->id = id;
}

/* Moves the cursor one push back, or past the ledger's beginning one commit. */
static bool step_back(DeployHistory *history) {
    DeployedState *state = &history->cursor;
    const char **spine =
        state->ref_context.root_branch.name ? &state->ref_context.root_branch.id : &state->id;
    while (*spine && history->undone < history->pushes.len)
        if (undo_next(history))
            return *spine != NULL;
    state->ended_by = NULL;
    state->ended_at = 0;
    return (*spine = ref_context_parent(&state->ref_context, *spine)) != NULL;
}

DeployedState *history_state(DeployHistory *history, size_t age) {
    Arena *arena = history->cursor.ref_context.arena;
    while (age >= history->states.len) {
        read_ledger(history);
        if (history->states.len > MOST_STATES || !step_back(history))
            return NULL;
        vec_push(arena, &history->states, arena_copy(arena, &history->cursor, sizeof(DeployedState)));
    }
    return history->states.items[age];
}

DeployedState *history_state_since(DeployHistory *history, size_t age, Millis since) {
    DeployedState *state = history_state(history, age);
    return state && state->ended_by && state->ended_at > since ? state : NULL;
}

const char *history_state_key(DeployHistory *history, size_t age) {
    const DeployedState *state = history_state(history, age), *before = history_state(history, age + 1);
    return str_format(state->ref_context.arena, "%s\n%s\n%s\n%s\n%lld", str_or(state->id, ""),
                      str_or(state->ref_context.ref, ""), str_or(state->ref_context.root_branch.id, ""),
                      before ? str_or(before->ended_by, "") : "", before ? (long long)before->ended_at : 0);
}
