#include "mirror/timeline.h"

bool history_includes(const Repo *repo, const char *descendant, const char *ancestor) {
    if (!descendant || !ancestor)
        return false;
    Arena *arena = arena_new(NULL, "ancestry");
    Error absent = error_in(arena);
    const char *older = repo_resolve(arena, repo, ancestor, &absent);
    const char *newer = older ? repo_resolve(arena, repo, descendant, &absent) : NULL;
    bool includes = newer && repo_is_ancestor(repo, older, newer);
    arena_free(arena);
    return includes;
}

static bool add_landings(Arena *arena, Ledger *ledger, const char *ref, Millis since, Landings *line,
                         Error *err) {
    Landings landings;
    if (!ledger_landings(arena, ledger, ref, since - 1, &landings, err))
        return false;
    vec_each (landing, &landings)
        if (landing.id && landing.landed_at >= since)
            vec_push(arena, line, landing);
    return true;
}

static int by_push(const void *a, const void *b) {
    int64_t left = ((const Landing *)a)->push, right = ((const Landing *)b)->push;
    return (left > right) - (left < right);
}

/* Sources select the newest tag, so only under its name does a plan show what they would do. */
static bool add_tag_landings(Arena *arena, Ledger *ledger, Millis since, Timeline *timeline, Error *err) {
    Landings tips;
    if (!ledger_tips(arena, ledger, &tips, err))
        return false;
    vec_each_ref (tip, &tips)
        if (ref_is_tag(tip->ref) && landing_deploys(tip) && tip->id && tip->landed_at >= since &&
            !add_landings(arena, ledger, tip->ref, since, &timeline->landings, err))
            return false;
    vec_sort(&timeline->landings, by_push);
    if (timeline->landings.len > 0)
        timeline->ref = timeline->landings.items[timeline->landings.len - 1].ref;
    return true;
}

static Running place(const Repo *repo, const Landings *line, const Map *last_landing, const char *id) {
    const Landing *landing = map_get(last_landing, id);
    if (landing)
        return (Running){.id = id, .landed = true, .next = (size_t)(landing - line->items) + 1};
    size_t next = line->len;
    while (next > 0 && !history_includes(repo, id, line->items[next - 1].id))
        next--;
    return (Running){.id = id, .next = next};
}

static void place_shown(Arena *arena, const Workspace *workspace, const Steps *shown, Timeline *timeline) {
    Map last_landing = {0};
    vec_each_ref (landing, &timeline->landings)
        map_put(arena, &last_landing, landing->id, landing);
    for (size_t i = 0; i < shown->len; i++) {
        /* A rewritten commit that git has since collected cannot be planned from. */
        if (!history_includes(workspace->repo, shown->items[i].id, shown->items[i].id))
            continue;
        Running running = place(workspace->repo, &timeline->landings, &last_landing, shown->items[i].id);
        if (i + 1 < shown->len)
            running.until = shown->items[i + 1].time + workspace->config->policy.settle;
        vec_push(arena, &timeline->running, running);
    }
}

bool timeline_read(Arena *arena, const Workspace *workspace, const MirrorConfig *mirror, const Landing *tip,
                   Timeline *timeline, Error *err) {
    Ledger *ledger = workspace->ledger;
    bool tags = ref_is_tag(tip->ref);
    Steps shown = steps_shown(arena, ledger, mirror->name, tags ? NULL : tip->ref,
                              clock_now() - workspace->config->policy.settle);
    Millis since = tip->landed_at;
    vec_each_ref (step, &shown)
        if (step->landed_at < since)
            since = step->landed_at;

    *timeline = (Timeline){.ref = tip->ref};
    if (tags ? !add_tag_landings(arena, ledger, since, timeline, err)
             : !add_landings(arena, ledger, tip->ref, since, &timeline->landings, err))
        return false;
    while (timeline->tip < timeline->landings.len &&
           timeline->landings.items[timeline->tip].push != tip->push)
        timeline->tip++;
    if (timeline->tip == timeline->landings.len)
        vec_push(arena, &timeline->landings, *tip);
    place_shown(arena, workspace, &shown, timeline);
    return true;
}
