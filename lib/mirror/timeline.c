#include "mirror/timeline.h"

#include "mirror/selection.h"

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

bool history_has(const Repo *repo, const char *id) {
    return history_includes(repo, id, id);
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

/* What a line is made of. */
typedef struct {
    const Landing *tip;
    Landings tags;        /* the tips of all tags, if `tip` is one */
    const char *forebear; /* a tag that sources selected though it was not pushed for them; or NULL */
} Line;

/* Sources select the newest tag, so only under its name does a plan show what they would do. */
static bool add_tag_landings(Arena *arena, Ledger *ledger, const Line *line, Millis since, Timeline *timeline,
                             Error *err) {
    vec_each_ref (tag, &line->tags)
        if ((landing_deploys(tag) || str_eq(tag->ref, line->forebear)) && tag->landed_at >= since &&
            !add_landings(arena, ledger, tag->ref, since, &timeline->landings, err))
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

static void add_showings(Arena *arena, const Steps *shown, Showings *showings) {
    for (size_t i = 0; i < shown->len; i++)
        vec_push(arena, showings,
                 (Showing){shown->items[i].id, shown->items[i].landed_at,
                           i + 1 < shown->len ? shown->items[i + 1].time : 0});
}

/* It is what the sources select without the tags that landed after the last settled one. */
static const char *find_forebear(Arena *arena, Workspace *workspace, const Landings *tags, Millis settled) {
    Strings later = {0};
    Map unjudged = {0};
    vec_each_ref (tag, tags) {
        if (!landing_deploys(tag))
            map_put(arena, &unjudged, tag->ref, tag);
        else if (tag->landed_at > settled)
            vec_push(arena, &later, tag->ref);
    }
    Strings selected = unjudged.len > 0 ? selected_tags(arena, workspace, &later) : (Strings){0};
    vec_each (tag, &selected)
        if (map_has(&unjudged, tag))
            return tag;
    return NULL;
}

static Showings read_tag_showings(Arena *arena, Workspace *workspace, const char *mirror, Millis since,
                                  Line *line) {
    Ledger *ledger = workspace->ledger;
    Showings showings = {0};
    /* Flux goes back from a deleted tag to the one before, so the deletion is what replaces it. */
    Steps deletions = steps_deleting_tags(arena, ledger, mirror, since);
    vec_each_ref (step, &deletions)
        vec_push(arena, &showings, (Showing){step->remote_id, step->landed_at, step->time});
    Steps shown = steps_showing_tags(arena, ledger, mirror, line->tip->ref, since);
    Millis settled = shown.len > 0 && shown.items[0].time <= since ? shown.items[0].landed_at : 0;
    if ((line->forebear = find_forebear(arena, workspace, &line->tags, settled)))
        shown = steps_showing_tags(arena, ledger, mirror, line->forebear, since);
    add_showings(arena, &shown, &showings);
    return showings;
}

static bool read_tags(Arena *arena, Ledger *ledger, Line *line, Error *err) {
    Landings tips;
    if (!ledger_tips(arena, ledger, &tips, err))
        return false;
    vec_each (tip, &tips)
        if (tip.id && ref_is_tag(tip.ref))
            vec_push(arena, &line->tags, tip);
    return true;
}

static bool lay_out(Arena *arena, const Workspace *workspace, const Line *line, const Showings *showings,
                    Timeline *timeline, Error *err) {
    const Landing *tip = line->tip;
    Millis since = tip->landed_at;
    vec_each_ref (showing, showings)
        if (showing->landed_at < since)
            since = showing->landed_at;

    *timeline = (Timeline){.ref = tip->ref};
    if (ref_is_tag(tip->ref)
            ? !add_tag_landings(arena, workspace->ledger, line, since, timeline, err)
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
        if (!history_has(workspace->repo, showing->id))
            continue;
        Running running = place(workspace->repo, &timeline->landings, &last_landing, showing->id);
        if (showing->replaced_at)
            running.until = showing->replaced_at + workspace->config->policy.settle;
        vec_push(arena, &timeline->running, running);
    }
    return true;
}

bool timeline_read(Arena *arena, Workspace *workspace, const MirrorConfig *mirror, const Landing *tip,
                   Timeline *timeline, Error *err) {
    Millis since = clock_now() - workspace->config->policy.settle;
    Line line = {.tip = tip};
    Showings showings = {0};
    if (ref_is_tag(tip->ref)) {
        if (!read_tags(arena, workspace->ledger, &line, err))
            return false;
        showings = read_tag_showings(arena, workspace, mirror->name, since, &line);
    } else {
        Steps shown = steps_shown(arena, workspace->ledger, mirror->name, tip->ref, since);
        add_showings(arena, &shown, &showings);
    }
    return lay_out(arena, workspace, &line, &showings, timeline, err);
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
    return lay_out(arena, workspace, &(Line){.tip = tip}, &showings, timeline, err);
}
