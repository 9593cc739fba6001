#include "judge/last_run.h"

enum { HISTORY_DEPTH = 300 };

/* Plain bytes, as it goes into the cache. */
typedef struct {
    enum { UNKNOWN, NEVER, RAN } outcome;
    int depth;                        /* commits back */
    char commit[DIGEST_SIZE * 2 + 4]; /* where it ran */
} Answer;

static Digest question(const Stage *stage, const char *id, const Owner *owner) {
    const Workspace *workspace = stage->workspace;
    return digest_with(workspace->config->digest,
                       str_format(stage->arena, "last run\n%s\n%s\n%s\n%s\n%s\n%s", id,
                                  str_or(stage->ref, ""), str_or(stage->home.id, ""),
                                  str_join(stage->arena, &workspace->roots, " "), owner->cluster->name,
                                  owner->name));
}

static bool recall(const Stage *stage, Digest key, Answer *answer) {
    const void *known = map_get(&stage->workspace->last_runs, digest_hex(stage->arena, key));
    Bytes stored = known ? (Bytes){known, sizeof *answer} : cache_get(stage->workspace->cache, key, 0);
    if (stored.len == sizeof *answer)
        memcpy(answer, stored.data, sizeof *answer);
    return stored.len == sizeof *answer;
}

static void remember(const Stage *stage, Digest key, const Answer *answer) {
    Workspace *workspace = stage->workspace;
    map_put(workspace->arena, &workspace->last_runs, digest_hex(workspace->arena, key),
            arena_copy(workspace->arena, answer, sizeof *answer));
    cache_put(workspace->cache, key, (Bytes){(const char *)answer, sizeof *answer});
}

static bool any_failed(const Cluster *cluster) {
    vec_each (owner, &cluster->owners)
        if (owner->inventory->state == INVENTORY_FAILED)
            return true;
    return false;
}

/* Whether the commit settles the question. */
static bool examine(Stage *stage, const char *id, const Owner *owner, Answer *answer) {
    const Cluster *cluster = fleet_cluster(stage_fleet(stage, id), owner->cluster->name);
    const Owner *then = cluster_owner(cluster, owner->name);
    if (then && !then->suspended && then->inventory->state != INVENTORY_FAILED) {
        answer->outcome = RAN;
        memcpy(answer->commit, id, strnlen(id, sizeof answer->commit - 1));
    } else if (cluster && !then && !any_failed(cluster)) {
        /* Behind a failed parent it would only be out of sight. */
        answer->outcome = NEVER;
    }
    return !cluster || answer->outcome != UNKNOWN;
}

static Answer look_back(Stage *stage, const char *id, const Owner *owner) {
    Answer answer = {0};
    for (int depth = 1; depth <= HISTORY_DEPTH && (id = stage_parent(stage, id)); depth++) {
        if (examine(stage, id, owner, &answer) || recall(stage, question(stage, id, owner), &answer)) {
            answer.depth += depth;
            break;
        }
    }
    /* What is remembered may not reach further than a fresh look would. */
    return answer.depth <= HISTORY_DEPTH ? answer : (Answer){0};
}

LastRun last_run_of(Stage *stage, const char *id, const Owner *owner) {
    if (!id)
        return (LastRun){0};
    Digest key = question(stage, id, owner);
    Answer answer;
    if (!recall(stage, key, &answer)) {
        answer = look_back(stage, id, owner);
        remember(stage, key, &answer);
    }
    if (answer.outcome != RAN)
        return (LastRun){.never = answer.outcome == NEVER};
    const Fleet *then = stage_fleet(stage, str_copy(stage->arena, answer.commit));
    return (LastRun){.owner = cluster_owner(fleet_cluster(then, owner->cluster->name), owner->name)};
}
