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

/* A commit that Flux was shown, before it has its place on the line. */
typedef struct {
    const char *id;
    Millis landed_at;
    Millis replaced_at; /* 0 if it has not been */
} Showing;

typedef VEC(Showing) Showings;

/* Flux goes back from a deleted tag to the one before, so the deletion is what replaces it. */
static Showings read_showings(Arena *arena, Ledger *ledger, const char *mirror, const char *ref,
                              Millis since) {
    Showings showings = {0};
    bool tags = ref_is_tag(ref);
    Steps deletions = tags ? steps_deleting_tags(arena, ledger, mirror, since) : (Steps){0};
    vec_each_ref (step, &deletions)
        vec_push(arena, &showings, (Showing){step->remote_id, step->landed_at, step->time});
    Steps shown = steps_shown(arena, ledger, mirror, tags ? NULL : ref, since);
    for (size_t i = 0; i < shown.len; i++)
        vec_push(arena, &showings,
                 (Showing){shown.items[i].id, shown.items[i].landed_at,
                           i + 1 < shown.len ? shown.items[i + 1].time : 0});
    return showings;
}

static bool lay_out(Arena *arena, const Workspace *workspace, const Landing *tip, const Showings *showings,
                    Timeline *timeline, Error *err) {
    Millis since = tip->landed_at;
    vec_each_ref (showing, showings)
        if (showing->landed_at < since)
            since = showing->landed_at;

    *timeline = (Timeline){.ref = tip->ref};
    if (ref_is_tag(tip->ref)
            ? !add_tag_landings(arena, workspace->ledger, since, timeline, err)
            : !add_landings(arena, workspace->ledger, tip->ref, since, &timeline->landings, err))
        return false;
    while (timeline->tip < timeline->landings.len &&
           timeline->landings.items[timeline->tip].push != tip->push)
        timeline->tip++;
    if (timeline->tip == timeline->landings.len)
        vec_push(arena, &timeline->landings, *tip);

    Map last_landing = {0};
    vec_each_ref (landing, &timeline->landings)
        map_put(arena, &last_landing, landing->id, landing);
    vec_each_ref (showing, showings) {
        /* A rewritten commit that git has since collected cannot be planned from. */
        if (!history_includes(workspace->repo, showing->id, showing->id))
            continue;
        Running running = place(workspace->repo, &timeline->landings, &last_landing, showing->id);
        if (showing->replaced_at)
            running.until = showing->replaced_at + workspace->config->policy.settle;
        vec_push(arena, &timeline->running, running);
    }
    return true;
}

bool timeline_read(Arena *arena, const Workspace *workspace, const MirrorConfig *mirror, const Landing *tip,
                   Timeline *timeline, Error *err) {
    Showings showings = read_showings(arena, workspace->ledger, mirror->name, tip->ref,
                                      clock_now() - workspace->config->policy.settle);
    return lay_out(arena, workspace, tip, &showings, timeline, err);
}

bool timeline_presume(Arena *arena, const Workspace *workspace, const Landing *tip, Timeline *timeline,
                      Error *err) {
    Landings recent;
    if (!ledger_landings(arena, workspace->ledger, tip->ref, clock_now() - workspace->config->policy.settle,
                         &recent, err))
        return false;
    Showings showings = {0};
    vec_each_ref (landing, &recent) {
        if (landing->push == tip->push)
            break;
        if (showings.len > 0)
            showings.items[showings.len - 1].replaced_at = landing->landed_at;
        vec_push(arena, &showings, (Showing){.id = landing->id, .landed_at = landing->landed_at});
    }
    return lay_out(arena, workspace, tip, &showings, timeline, err);
}
