#include "judge/last_run.h"

#include "judge/stall.h"
#include "judge/tenancy.h"

/* Plain bytes, as it goes into the cache. */
typedef struct {
    enum { UNKNOWN, NEVER, RAN } outcome;
    unsigned depth; /* eras back */
} Answer;

typedef struct {
    Lineage *lineage;
    const Owner *owner;
    RunTest test;
} Search;

static Digest question(const Search *search, size_t age) {
    const Stage *stage = &lineage_era(search->lineage, age)->stage;
    Workspace *workspace = stage->workspace;
    return digest_with(tenancy_config(workspace)->digest,
                       str_format(stage->arena, "last run\n%d\n%s\n%s\n%s\n%s", search->test,
                                  lineage_era_name(search->lineage, age),
                                  str_join(stage->arena, &workspace->roots, " "),
                                  search->owner->cluster->name, search->owner->name));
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

static bool any_hides_children(const Cluster *cluster) {
    vec_each (owner, &cluster->owners)
        if (owner_hides_children(owner))
            return true;
    return false;
}

/* Whether the era settles the question. */
static bool examine(const Search *search, Era *era, Answer *answer) {
    const Cluster *cluster = fleet_cluster(era_fleet(era), search->owner->cluster->name);
    const Owner *then = cluster_owner(cluster, search->owner->name);
    if (then && !owner_is_dormant(then) && !owner_lacks_source(then) &&
        (search->test == RUN_ABLE || !stall_of(era->stage.arena, then)))
        answer->outcome = RAN;
    else if (cluster && !then && !any_hides_children(cluster))
        answer->outcome = NEVER;
    return !cluster || answer->outcome != UNKNOWN;
}

static Answer look_back(const Search *search, size_t age) {
    Answer answer = {0};
    for (unsigned depth = 1; lineage_era(search->lineage, age + depth); depth++) {
        Era *era = lineage_era(search->lineage, age + depth);
        if (examine(search, era, &answer) || recall(&era->stage, question(search, age + depth), &answer)) {
            answer.depth += depth;
            break;
        }
    }
    return answer;
}

LastRun last_run_of(Lineage *lineage, size_t age, const Owner *owner, RunTest test) {
    const Search search = {lineage, owner, test};
    const Stage *stage = &lineage_era(lineage, age)->stage;
    Digest key = question(&search, age);
    Answer answer;
    if (!recall(stage, key, &answer)) {
        answer = look_back(&search, age);
        remember(stage, key, &answer);
    }
    /* What is remembered may not reach further than a fresh look would. */
    Era *then = answer.outcome == UNKNOWN ? NULL : lineage_era(lineage, age + answer.depth);
    if (!then || answer.outcome == NEVER)
        return (LastRun){.never = then != NULL};
    return (LastRun){.owner = era_owner(then, owner), .age = age + answer.depth};
}
