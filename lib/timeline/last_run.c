#include "timeline/last_run.h"

#include "base/attempt.h"
#include "render/still_stuck.h"
#include "timeline/stall.h"
#include "workspace/tenancy.h"

/* Plain bytes, as it goes into the cache. */
typedef struct {
    enum { UNKNOWN, NEVER, RAN } outcome;
    unsigned depth; /* states back */
} LastRunAnswer;

typedef struct {
    DeployHistory *history;
    const Owner *owner;
    RunTest test;
} LastRunSearch;

static Digest question(const LastRunSearch *search, size_t age) {
    const RefContext *ref_context = &history_state(search->history, age)->ref_context;
    Workspace *workspace = ref_context->workspace;
    return digest_with(tenancy_config(workspace)->digest,
                       str_format(ref_context->arena, "last run\n%d\n%s\n%s\n%s\n%s", search->test,
                                  history_state_key(search->history, age),
                                  str_join(ref_context->arena, &workspace->roots, " "),
                                  search->owner->cluster->name, search->owner->key));
}

static bool recall(const RefContext *ref_context, Digest key, LastRunAnswer *answer) {
    const void *known = map_get(&ref_context->workspace->last_runs, digest_hex(ref_context->arena, key));
    Bytes stored = known ? (Bytes){known, sizeof *answer} : cache_get(ref_context->workspace->cache, key, 0);
    if (stored.len == sizeof *answer)
        memcpy(answer, stored.data, sizeof *answer);
    return stored.len == sizeof *answer;
}

static void remember(const RefContext *ref_context, Digest key, const LastRunAnswer *answer) {
    Workspace *workspace = ref_context->workspace;
    map_put(workspace->arena, &workspace->last_runs, digest_hex(workspace->arena, key),
            arena_copy(workspace->arena, answer, sizeof *answer));
    cache_put(workspace->cache, key, (Bytes){(const char *)answer, sizeof *answer});
}

static bool any_hides_children(const Cluster *cluster) {
    vec_each (owner, &cluster->owners)
        if (owner_hides_children(owner))
            return true;
    return false;
}

/* Returns whether the search ends at this state, with `answer` or without one. */
static bool examine(const LastRunSearch *search, DeployedState *state, LastRunAnswer *answer) {
    const Cluster *cluster = fleet_cluster(state_fleet(state), search->owner->cluster->name);
    const Owner *then = cluster_find_owner(cluster, search->owner->key);
    if (then && !owner_is_dormant(then) && !owner_lacks_source(then) &&
        (search->test == RUN_ABLE || !stall_of(state->ref_context.arena, then)))
        answer->outcome = RAN;
    else if (cluster && !then && !any_hides_children(cluster))
        answer->outcome = NEVER;
    return !cluster || answer->outcome != UNKNOWN;
}

/* What keeps the owner from running in a state: itself, or a lone root that fails. NULL for any other cause.
 */
static const Owner *stuck_owner(const LastRunSearch *search, DeployedState *state) {
    const Cluster *cluster = fleet_cluster(state_fleet(state), search->owner->cluster->name);
    const Owner *then = cluster_find_owner(cluster, search->owner->key);
    if (then)
        return owner_is_dormant(then) ? then : NULL;
    const Owner *root = cluster && cluster->roots.len == 1 ? cluster->roots.items[0] : NULL;
    return root && !root->suspended && root->inventory->state == INVENTORY_FAILED ? root : NULL;
}

/* `shown` is the last state whose fleet was rendered. */
static bool was_stuck_too(const LastRunSearch *search, DeployedState *shown, DeployedState *state) {
    const Owner *stuck = state->fleet ? NULL : stuck_owner(search, shown);
    if (!stuck)
        return false;
    RenderRequest request = ref_context_request(&state->ref_context, state->id, NULL);
    return request.tree && owner_is_still_stuck(state->ref_context.workspace->renderer, stuck, &request);
}

/* A state may cost a render of the fleet. Beyond this many, the search gives up before it passes a limit, as
 * an old fault must not have a harmless push refused. */
enum { FEWEST_STATES = 20 };

static LastRunAnswer look_back(const LastRunSearch *search, size_t age) {
    LastRunAnswer answer = {0};
    DeployedState *shown = history_state(search->history, age);
    for (unsigned depth = 1; history_state(search->history, age + depth); depth++) {
        DeployedState *state = history_state(search->history, age + depth);
        if (depth > FEWEST_STATES && attempt_is_half_spent())
            break;
        if (!was_stuck_too(search, shown, state))
            shown = state;
        if ((shown == state && examine(search, state, &answer)) ||
            recall(&state->ref_context, question(search, age + depth), &answer)) {
            answer.depth += depth;
            break;
        }
    }
    return answer;
}

LastRun last_run_of(DeployHistory *history, size_t age, const Owner *owner, RunTest test) {
    const LastRunSearch search = {history, owner, test};
    const RefContext *ref_context = &history_state(history, age)->ref_context;
    Digest key = question(&search, age);
    LastRunAnswer answer;
    if (!recall(ref_context, key, &answer)) {
        answer = look_back(&search, age);
        remember(ref_context, key, &answer);
    }
    /* What is remembered may not reach further than a fresh look would. */
    DeployedState *then = answer.outcome == UNKNOWN ? NULL : history_state(history, age + answer.depth);
    if (!then || answer.outcome == NEVER)
        return (LastRun){.never = then != NULL};
    return (LastRun){.owner = state_owner(then, owner), .age = age + answer.depth};
}
