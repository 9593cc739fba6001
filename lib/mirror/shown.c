#include "mirror/shown.h"

#include "git/ancestry.h"
#include "git/ref_list.h"
#include "timeline/history.h"
#include "workspace/tenancy.h"

typedef struct {
    Arena *arena;
    Workspace *workspace;
    Millis since;
    const Fleet *(*fleet)(void *context);
    void *context;
    ShownRefs *shown;
} ShownReader;

static bool is_other(const ShownReader *reader, const Workspace *of) {
    return of != reader->workspace;
}

static const char *name_of(const ShownReader *reader, const Workspace *of, const char *ref) {
    return is_other(reader, of) ? ref_of_other(reader->arena, of->repo, ref) : ref;
}

/* Only its own barrier can wait for a commit that git has lost, so another repository's is left out. */
static bool can_be_read(const ShownReader *reader, const Workspace *of, const char *id) {
    return !is_other(reader, of) || !id || repo_has_commit(of->repo, id);
}

static void add_present(ShownReader *reader, const Workspace *of, const MirrorState *state) {
    bool tags_wait = false;
    vec_each_ref (ref, &state->refs)
        tags_wait = tags_wait || is_waiting_deploy_tag(ref);
    vec_each_ref (ref, &state->refs) {
        bool waits = !str_eq(ref->shown.id, ref->tip.id), deploys = landing_deploys(&ref->tip);
        const char *name = name_of(reader, of, ref->tip.ref);
        if (waits && deploys)
            vec_push(reader->arena, &reader->shown->behind, name);
        /* A branch is named even if it is up to date: the server's may have moved without the hook. */
        if ((ref_is_tag(ref->tip.ref) ? waits && tags_wait : deploys) &&
            can_be_read(reader, of, ref->shown.id))
            vec_push(reader->arena, &reader->shown->now, (Ref){name, ref->shown.id});
    }
}

/* Adds the steps back from a commit that was found on the mirror, and returns the oldest that it reached. */
static const char *add_first_parents(ShownReader *reader, Workspace *of, const MirrorUpdate *update) {
    const char *id = update->step.id;
    const RefContext ref_context = {.arena = reader->arena, .workspace = of};
    for (int count = 0; count < MOST_UNRECORDED_COMMITS; count++) {
        const char *parent = ref_context_parent(&ref_context, id);
        if (!parent || repo_includes(of->repo, update->replaced, parent))
            break;
        vec_push(reader->arena, &reader->shown->changes,
                 (ShownChange){.replaced = {name_of(reader, of, update->step.ref), parent},
                               .id = id,
                               .push = count == 0 ? update->step.push : 0,
                               .time = update->steady_at});
        id = parent;
    }
    return id;
}

static void add_updates(ShownReader *reader, Workspace *of, const char *mirror) {
    Arena *arena = reader->arena;
    MirrorUpdates updates = steps_updating_since(arena, of->ledger, mirror, reader->since);
    size_t first = reader->shown->changes.len;
    Refs newest_tags = {0};
    vec_each_ref (update, &updates) {
        const MirrorStep *step = &update->step;
        ShownChange change = {.replaced = {name_of(reader, of, step->ref), update->replaced},
                              .id = step->id,
                              .push = step->push,
                              .time = update->steady_at,
                              .only_edits = step->only_edits};
        size_t count = reader->shown->changes.len;
        if (!step->deploys) {
            if (ref_is_tag(step->ref) && !update->replaced)
                vec_push(arena, count > first ? &reader->shown->changes.items[count - 1].with : &newest_tags,
                         change.replaced);
            continue;
        }
        /* Clusters could read the mirror's own commit until the divergence ended. */
        if (update->diverged_to && !str_eq(update->diverged_to, step->id) &&
            can_be_read(reader, of, update->diverged_to))
            vec_push(arena, &reader->shown->changes,
                     (ShownChange){.replaced = {change.replaced.name, update->diverged_to},
                                   .id = step->id,
                                   .push = step->push,
                                   .time = update->steady_at});
        bool was_found = str_eq(step->remote_id, step->id);
        if (was_found && ref_is_branch(step->ref))
            change.id = add_first_parents(reader, of, update);
        /* Nothing is known of what a mirror held before it was first looked at. */
        if ((update->replaced || !was_found) && can_be_read(reader, of, update->replaced))
            vec_push(arena, &reader->shown->changes, change);
    }
    if (reader->shown->changes.len > first)
        vec_append(arena, &reader->shown->changes.items[first].with, &newest_tags);
}

/* For a repository that clusters read directly, or whose daemon has yet to run. */
static void add_landings(ShownReader *reader, const Workspace *of) {
    Landings pushes = ledger_deployments(reader->arena, of->ledger, reader->since, 1);
    vec_each_ref (push, &pushes)
        if (push->steady_at > reader->since && can_be_read(reader, of, push->base))
            vec_push(reader->arena, &reader->shown->changes,
                     (ShownChange){.replaced = {name_of(reader, of, push->ref), push->base},
                                   .id = push->id,
                                   .time = push->steady_at,
                                   .only_edits = effect_only_edits(push->effect)});
}

static bool is_read(const ShownReader *reader, const MirrorConfig *mirror, const char *url) {
    if (url)
        return mirror_is_known_by(reader->arena, mirror, url);
    const Fleet *fleet = reader->fleet(reader->context);
    for (size_t i = 0; fleet && i < fleet->clusters.len; i++) {
        const Cluster *cluster = fleet->clusters.items[i];
        if (cluster->fleet && cluster->source_url &&
            mirror_is_known_by(reader->arena, mirror, cluster->source_url))
            return true;
    }
    return false;
}

/* Of the mirrors that clusters read, the one that is furthest behind. If none is known to be read, as when
 * known_as is missing, the first. */
static const MirrorState *slowest_read(const ShownReader *reader, const MirrorStates *states,
                                       const char *url) {
    const MirrorState *slowest = NULL;
    vec_each_ref (state, states)
        if (states->len > 1 && is_read(reader, state->config, url) &&
            (!slowest || (state->behind_since &&
                          (!slowest->behind_since || state->behind_since < slowest->behind_since))))
            slowest = state;
    return slowest || states->len == 0 ? slowest : &states->items[0];
}

static bool add_linked(void *context, Workspace *other, const char *url, Error *err) {
    ShownReader *reader = context;
    MirrorStates states;
    if (!mirror_states(reader->arena, other, &states, err))
        return false;
    const MirrorState *state = slowest_read(reader, &states, url);
    if (state && steps_show_any(other->ledger, state->config->name)) {
        add_present(reader, other, state);
        add_updates(reader, other, state->config->name);
    } else {
        add_landings(reader, other);
    }
    return ledger_ok(other->ledger, err);
}

/* Moves the changes of other repositories to their places in time, keeping those of one ref in order. */
static void sort_newest_first(ShownChange *changes, size_t count) {
    for (size_t i = 1; i < count; i++) {
        ShownChange change = changes[i];
        size_t at = i;
        for (; at > 0 && changes[at - 1].time < change.time && ref_is_of_other(change.replaced.name) &&
               !str_eq(changes[at - 1].replaced.name, change.replaced.name);
             at--)
            changes[at] = changes[at - 1];
        changes[at] = change;
    }
}

bool shown_read(Arena *arena, Workspace *workspace, const MirrorState *state, Millis since,
                const Fleet *(*fleet)(void *context), void *context, ShownRefs *shown, Error *err) {
    *shown = (ShownRefs){0};
    ShownReader reader = {arena, workspace, since, fleet, context, shown};
    add_present(&reader, workspace, state);
    add_updates(&reader, workspace, state->config->name);
    if (!ledger_ok(workspace->ledger, err) || !tenancy_each_linked(workspace, add_linked, &reader, err))
        return false;
    sort_newest_first(shown->changes.items, shown->changes.len);
    return true;
}
