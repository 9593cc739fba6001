#include "timeline/history.h"

#include "base/attempt.h"
#include "git/ancestry.h"
#include "workspace/tenancy.h"

/* How far history reaches beyond the pushes that have not settled. */
enum { MOST_STATES = 300 };

struct DeployHistory {
    VEC(DeployedState *) states;
    bool ledger_read;
    Landings pushes;      /* newest first */
    size_t unsettled;     /* how many of them are younger than policy.settle */
    size_t undone;        /* how many of them the cursor has gone back over */
    size_t unrecorded;    /* how many commits it has gone back over since */
    DeployedState cursor; /* the repository without those */
};

typedef struct {
    Arena *arena;
    Millis since;
    size_t more;
    Landings all;
} DeploymentList;

/* Both are newest first. */
static Landings merged(Arena *arena, const Landings *ours, const Landings *theirs) {
    Landings all = {0};
    for (size_t i = 0, j = 0; i < ours->len || j < theirs->len;) {
        bool takes_ours =
            j == theirs->len || (i < ours->len && ours->items[i].steady_at >= theirs->items[j].steady_at);
        vec_push(arena, &all, takes_ours ? ours->items[i++] : theirs->items[j++]);
    }
    return all;
}

static bool add_linked_deployments(void *context, Workspace *other, const char *url, Error *err) {
    (void)url;
    DeploymentList *list = context;
    Landings recorded = ledger_deployments(list->arena, other->ledger, list->since, list->more), usable = {0};
    vec_each (push, &recorded) {
        push.ref = ref_of_other(list->arena, other->repo, push.ref);
        if (!push.base || repo_has_commit(other->repo, push.base))
            vec_push(list->arena, &usable, push);
    }
    list->all = merged(list->arena, &list->all, &usable);
    return ledger_ok(other->ledger, err);
}

bool history_deployments(Arena *arena, Workspace *workspace, Millis since, size_t more, Landings *pushes,
                         Error *err) {
    DeploymentList list = {arena, since, more, ledger_deployments(arena, workspace->ledger, since, more)};
    bool ok = ledger_ok(workspace->ledger, err) &&
              tenancy_each_linked(workspace, add_linked_deployments, &list, err);
    *pushes = list.all;
    return ok;
}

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
    Landing push = history->pushes.items[history->undone++];
    state->ended_by = push.ref;
    state->ended_at = push.steady_at;
    state->ended_by_push = push.push;
    state->ended_by_edit = state->ended_by_edit && effect_only_edits(push.effect);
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

/* How many pushes landed after the cursor's commit stopped being the tip; all, if it never was one. */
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
    Workspace *workspace = state->ref_context.workspace;
    Millis since = clock_now() - workspace->config->policy.settle;
    if (!history_deployments(state->ref_context.arena, workspace, since, MOST_STATES, &history->pushes, &err))
        abandon(ERROR_SYSTEM, "%s", err.message);
    vec_each_ref (push, &history->pushes)
        history->unsettled += push->steady_at > since;
    const char *id = state->id;
    for (size_t later = pushes_since(history); history->undone < later;)
        undo_next(history);
    state->id = id;
}

/* The ledger has no push of the commit, as after it was lost. It cannot have been pushed before it was made.
 */
static void date_by_commit(DeployHistory *history, const char *successor) {
    DeployedState *state = &history->cursor;
    const RefContext *ref_context = &state->ref_context;
    const Commit *commit =
        history->ledger_read && successor && history->unrecorded++ < MOST_UNRECORDED_COMMITS
            ? repo_commit(ref_context->arena, ref_context->workspace->repo, successor,
                          &(Error){.arena = ref_context->arena})
            : NULL;
    state->ended_by = commit ? str_or(ref_context->root_branch.name, ref_context->pushed_ref) : NULL;
    state->ended_at = commit ? moment_time((Moment){.time = commit->time}, clock_moment()) : 0;
    state->ended_by_push = 0;
    state->ended_by_edit = false;
}

/* Moves the cursor one push back, or past the ledger's beginning one commit. */
static bool step_back(DeployHistory *history) {
    DeployedState *state = &history->cursor;
    const char **root_commit =
        state->ref_context.root_branch.name ? &state->ref_context.root_branch.id : &state->id;
    state->ended_by_edit = true;
    while (*root_commit && history->undone < history->pushes.len)
        if (undo_next(history))
            return *root_commit != NULL;
    date_by_commit(history, *root_commit);
    return (*root_commit = ref_context_parent(&state->ref_context, *root_commit)) != NULL;
}

DeployedState *history_state(DeployHistory *history, size_t age) {
    Arena *arena = history->cursor.ref_context.arena;
    while (age >= history->states.len) {
        read_ledger(history);
        if (history->states.len > history->unsettled + MOST_STATES || !step_back(history))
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
                      before ? str_or(before->ended_by, "") : "",
                      before ? (long long)before->ended_by_push : 0);
}
