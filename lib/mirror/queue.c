#include "mirror/queue.h"

#include "git/ancestry.h"
#include "ledger/releases.h"

/* How far back to look where the ledger does not say which push a mirror holds. */
enum { MOST_UNPLACED_LANDINGS = 1000, MOST_UNRECORDED_STEPS = 300 };

typedef struct {
    Arena *arena;
    const Workspace *workspace;
    const char *mirror;
    MirrorQueue queue;
    const char *must_include; /* a commit that someone else put on the mirror; or NULL */
    Map ahead;                /* the commits that the branch's tip has, and the mirror lacks */
    const char *last_id;      /* of the last entry, or what the mirror holds */
    Landing last_reached;     /* the last entry that the server still has, or what the mirror holds */
} BranchQueue;

/* The hook saw only a part of what a late push does. Once it has passed, all that it loses is accepted. */
static QueueEntry entry_of(Arena *arena, const Workspace *workspace, const char *mirror,
                           const Landing *landing, bool is_stop) {
    LatePush late = late_push_find(arena, workspace->ledger, landing->push);
    return (QueueEntry){.landing = *landing,
                        .push = {.effect = late.push ? EFFECT_RESHAPES : landing->effect,
                                 .losses = late.judged_at && !late.error ? NULL : landing->losses,
                                 .released = release_opens_barriers(workspace->ledger, mirror, landing),
                                 .is_stop = is_stop},
                        .late = late};
}

const QueueEntry *queue_late_obstacle(const MirrorQueue *queue, const Workspace *workspace, int position) {
    const QueueEntry *obstacle = NULL;
    int64_t reached = position > 0 ? queue->entries.items[position - 1].landing.push : 0;
    for (int at = 0; at < position; at++) {
        const QueueEntry *entry = &queue->entries.items[at];
        const LatePush *late = &entry->late;
        const Landing *landing = &entry->landing;
        bool has_error = late->error && (!late->fixed_by || late->fixed_by > reached);
        if (!obstacle && late->push && landing->enforcement == REF_ENFORCED &&
            (!late->judged_at || has_error))
            obstacle = entry;
        if (obstacle && release_was_given(workspace->ledger, landing->ref, landing->id, landing->push))
            obstacle = NULL;
    }
    return obstacle;
}

/* None if the history cannot be walked, as from a commit that git has collected. */
static Strings commits_between(const BranchQueue *branch, const char *from, const char *to,
                               ParentChoice walk) {
    Strings commits = {0};
    Error ignored = error_in(branch->arena);
    return repo_range(branch->arena, branch->workspace->repo, from, to, walk, &commits, &ignored)
               ? commits
               : (Strings){0};
}

static bool keeps_mirrors_commit(const BranchQueue *branch, const char *id) {
    return !branch->must_include || repo_includes(branch->workspace->repo, id, branch->must_include);
}

/* The landing does not start where the queue has got to: the ledger was lost, or the pushes between were
 * rewritten. Its first parents then serve as stops. Those from before the commit that it was judged against
 * count as pushes of their own, and the others as parts of it. */
static void add_first_parents(BranchQueue *branch, const Landing *landing) {
    const Repo *repo = branch->workspace->repo;
    Strings commits = commits_between(branch, branch->last_reached.id, landing->id, WALK_FIRST_PARENTS);
    size_t first = commits.len > MOST_UNRECORDED_STEPS ? commits.len - MOST_UNRECORDED_STEPS : 0;
    bool adjoins = first == 0 && str_eq(branch->last_id, branch->last_reached.id);
    for (size_t i = first; i + 1 < commits.len; i++) {
        const char *id = commits.items[i];
        bool was_push = !landing->losses || !landing->base || repo_includes(repo, landing->base, id);
        QueueEntry entry = {
            .landing = branch->last_reached,
            .push = {.losses = was_push && adjoins ? NULL : "", .is_stop = keeps_mirrors_commit(branch, id)},
            .is_unjudged = !was_push};
        entry.landing.id = branch->last_id = id;
        vec_push(branch->arena, &branch->queue.entries, entry);
        adjoins = true;
    }
}

/* A commit that a force push has purged is no stop: sending it would publish it. */
static void add_landing(BranchQueue *branch, const Landing *landing, bool is_tip) {
    bool reached =
        is_tip || (landing->id && (map_has(&branch->ahead, landing->id) ||
                                   repo_reaches(branch->workspace->repo, landing->ref, landing->id)));
    if (reached && branch->last_reached.id && !str_eq(landing->base, branch->last_reached.id))
        add_first_parents(branch, landing);
    QueueEntry entry = entry_of(branch->arena, branch->workspace, branch->mirror, landing,
                                is_tip || (reached && keeps_mirrors_commit(branch, landing->id)));
    if (!str_eq(landing->base, branch->last_id))
        entry.push.effect = EFFECT_RESHAPES;
    else if (branch->queue.entries.len == 0)
        branch->queue.follows_start = true;
    if (!landing->base && branch->last_id)
        entry.push.losses = NULL;
    vec_push(branch->arena, &branch->queue.entries, entry);
    branch->last_id = landing->id;
    if (reached)
        branch->last_reached = *landing;
}

/* The index of the first landing that the mirror lacks. */
static size_t first_lacking(const BranchQueue *branch, const Landings *landings, bool is_placed) {
    const char *start = branch->queue.start;
    size_t next = landings->len - 1;
    for (; start && next > 0; next--) {
        const char *id = landings->items[next - 1].id;
        if (str_eq(id, start) || (!is_placed && id && !map_has(&branch->ahead, id) &&
                                  repo_includes(branch->workspace->repo, start, id)))
            break;
    }
    return start ? next : 0;
}

MirrorQueue queue_of_branch(Arena *arena, const Workspace *workspace, const char *mirror,
                            const MirroredRef *ref, bool presume) {
    const Landing *tip = &ref->tip;
    MirrorStep shown = ref->shown;
    Landings recent = {0};
    Millis since = clock_now() - workspace->config->policy.settle;
    if (presume &&
        ledger_landings(arena, workspace->ledger, tip->ref, since, &recent, &(Error){.arena = arena}))
        shown = (MirrorStep){.id = recent.items[0].id, .push = recent.items[0].push};
    BranchQueue branch = {.arena = arena,
                          .workspace = workspace,
                          .mirror = mirror,
                          .queue = {.start = shown.id},
                          .must_include = shown.kind == STEP_FOUND ? shown.id : NULL,
                          .last_id = shown.id,
                          .last_reached = {.ref = tip->ref,
                                           .id = shown.id,
                                           .push = shown.push,
                                           .landed_at = shown.landed_at,
                                           .steady_at = tip->steady_at,
                                           .enforcement = tip->enforcement}};
    if (str_eq(shown.id, tip->id))
        return branch.queue;
    Landings landings = ledger_landings_after(arena, workspace->ledger, tip->ref, shown.push,
                                              shown.push ? INT64_MAX : MOST_UNPLACED_LANDINGS);
    while (landings.len > 0 && landings.items[landings.len - 1].push >= tip->push)
        landings.len--; /* a push may have landed since the tip was read */
    vec_push(arena, &landings, *tip);
    Strings ahead = landings.len > 1 ? commits_between(&branch, shown.id, tip->id, WALK_ALL) : (Strings){0};
    vec_each (id, &ahead)
        map_put(arena, &branch.ahead, id, NULL);
    for (size_t i = first_lacking(&branch, &landings, shown.push != 0); i < landings.len; i++)
        add_landing(&branch, &landings.items[i], i + 1 == landings.len);
    return branch.queue;
}

/* The pushes of tags that are gone again, or cannot be sent, are no stops. They are in the queue for what
 * they were accepted to lose. */
MirrorQueue queue_of_tags(Arena *arena, const Workspace *workspace, const MirrorState *state,
                          const MirroredRefs *waiting) {
    const char *mirror = state->config->name;
    int64_t last_shown = steps_last_tag_push(workspace->ledger, mirror), start = last_shown, end = 0;
    Map by_name = {0};
    vec_each_ref (tag, waiting) {
        map_put(arena, &by_name, tag->tip.ref, tag);
        if (str_eq(tag->shown.id, tag->tip.id))
            continue;
        int64_t before = tag->shown.push ? tag->shown.push : tag->tip.push - 1;
        start = before < start ? before : start;
        end = tag->tip.push > end ? tag->tip.push : end;
    }
    MirrorQueue queue = {0};
    Landings landings = ledger_tag_landings_after(arena, workspace->ledger, start);
    vec_each_ref (landing, &landings) {
        const MirroredRef *tag = map_get(&by_name, landing->ref);
        if (landing->push > end || landing->push <= (tag ? tag->shown.push : last_shown))
            continue;
        bool is_stop = tag && (landing->push == tag->tip.push ||
                               (landing->push < tag->tip.push && tag->tip.id &&
                                repo_reaches(workspace->repo, landing->ref, landing->id)));
        if (queue.entries.len == 0)
            queue.follows_start = landing->push > last_shown;
        vec_push(arena, &queue.entries, entry_of(arena, workspace, mirror, landing, is_stop));
    }
    return queue;
}
