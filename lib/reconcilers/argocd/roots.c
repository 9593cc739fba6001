#include "reconcilers/argocd/roots.h"

#include "base/path.h"
#include "base/url.h"
#include "reconcilers/argocd/argocd.h"
#include "reconcilers/argocd/search.h"
#include "sources/sources.h"

bool argo_may_move_roots(Arena *arena, FileChange edit, bool is_read) {
    (void)arena;
    return !is_read && (may_hold_definitions(edit.before) || may_hold_definitions(edit.after));
}

/* Of two that apply each other, the root is the one that was, or else the first. */
static bool is_applied_by_another(const RootSearch *search, const Candidate *candidate) {
    bool is_earlier = false;
    vec_each (other, &search->candidates) {
        is_earlier |= other == candidate;
        if (other == candidate || !candidate_is_sure(other) ||
            !search_trial_reads(search, other, candidate->at.file))
            continue;
        bool mutual = search_trial_reads(search, candidate, other->at.file);
        if (!mutual || (!candidate->was != !other->was ? other->was != NULL : !is_earlier))
            return true;
    }
    return false;
}

static bool covers(const Cluster *cluster, const char *file) {
    vec_each (owner, &cluster->owners)
        if (*owner->path && owner->inventory->state != INVENTORY_FOREIGN && path_within(owner->path, file))
            return true;
    return false;
}

/* One that lies where an owner builds, and is passed over, has been switched off. So has one that an owner
 * applied until this push. */
static bool is_switched_off(const RootSearch *search, const Candidate *candidate) {
    FleetRender *render = search->render;
    const char *file = candidate->at.file;
    if (candidate->was || (candidate_is_sure(candidate) && covers(candidate->trial, file)))
        return false;
    vec_each (other, &search->candidates)
        if (other != candidate && candidate_is_sure(other) && covers(other->trial, file) &&
            !search_trial_reads(search, candidate, other->at.file))
            return true;
    vec_each (walk, &render->walks)
        if (covers(&walk->cluster, file))
            return true;
    for (size_t i = 0; render->request.previous && i < render->request.previous->clusters.len; i++) {
        const Owner *old =
            cluster_find_owner(render->request.previous->clusters.items[i], candidate->definition->key);
        if (old && old->parent && !(candidate_is_sure(candidate) && candidate->applies_itself))
            return render->fleet.inherits = true;
    }
    return false;
}

/* The URL under which most paths are found here. NULL if two are equally likely. */
static const char *likeliest_url(const RootSearch *search, const Candidates *candidates) {
    Arena *arena = search->arena;
    Map scores = {0};
    vec_each (candidate, candidates)
        if (*candidate->url)
            *MAP_ENSURE(arena, &scores, url_identity(arena, candidate->url), int64_t) +=
                (int64_t)candidate->found - (int64_t)candidate->missing;
    const char *best = NULL;
    int64_t highest = -1;
    vec_each (entry, &scores) {
        int64_t score = *(int64_t *)entry.value;
        best = score > highest ? entry.key : score == highest ? NULL : best;
        highest = score > highest ? score : highest;
    }
    return best;
}

static bool is_named(const FleetRender *render, const char *text) {
    Arena *arena = render->renderer->arena;
    vec_each (path, &render->request.roots)
        if (str_eq(root_text_clean(arena, path), text))
            return true;
    vec_each (entry, &render->renderer->config->layout.clusters)
        if (!render->request.roots.len && entry.path && str_eq(root_text_clean(arena, entry.path), text))
            return true;
    return false;
}

static void add_cluster(RootSearch *search, Root root, const char *dir) {
    FleetRender *render = search->render;
    const char *text = map_has(&render->roots, path_display(dir)) ? root.at.file : path_display(dir);
    root.named = is_named(render, text);
    if (render->request.roots.len && !root.named)
        return;
    ClusterWalk *walk = render_add_cluster(render, root, text, text);
    if (!walk)
        return;
    const Sources *sources = sources_of(walk, walk->cluster.name);
    walk->cluster.source_url = str_or(node_str(sources_root_spec(sources), "url"), NULL);
    walk->cluster.source_ref = sources_root_ref(sources);
}

static void add_sure(RootSearch *search, const Candidate *candidate) {
    const char *dir = candidate_directory(search->arena, candidate);
    const ClusterWalk *same = map_get(&search->render->roots, path_display(dir));
    if (same && str_eq(same->root.definition->key, candidate->definition->key))
        return;
    Root root = candidate_root(search->render, candidate);
    root.is_sure = true;
    add_cluster(search, root, dir);
}

/* Argo CD goes on running an app of apps whatever becomes of its file. */
static void add_previous(RootSearch *search) {
    FleetRender *render = search->render;
    const Fleet *previous = render->request.previous;
    for (size_t i = 0; previous && i < previous->clusters.len; i++) {
        const Cluster *old = previous->clusters.items[i];
        if (!is_argo_cluster(old) || map_has(&render->continued, old->name) ||
            !cluster_walk(old)->root.is_sure ||
            !cluster_has_root_in(search->arena, old, render->request.tree))
            continue;
        Root root = cluster_walk(old)->root;
        root.was = old;
        add_cluster(search, root, old->root);
        render->fleet.inherits = true;
    }
}

static bool is_application(const Candidate *candidate) {
    return str_eq(candidate->definition->id.kind, "Application");
}

/* The definitions of one directory, as `kubectl apply -f` takes them, are one cluster. A second of the same
 * name has to be for another. */
static void add_directory(RootSearch *search, const char *dir, const Candidates *members,
                          const Candidate *first) {
    Root root = candidate_root(search->render, first);
    Map names = {0};
    Candidates rest = {0};
    map_put(search->arena, &names, first->definition->key, NULL);
    root.is_guess = true;
    vec_each (member, members) {
        root.is_guess &= is_application(member);
        if (map_add(search->arena, &names, member->definition->key, NULL))
            vec_push(search->arena, &root.others, member->definition);
        else if (member != first && candidate_is_plausible(member))
            vec_push(search->arena, &rest, member);
    }
    add_cluster(search, root, dir);
    vec_each (member, &rest)
        add_cluster(search, candidate_root(search->render, member), dir);
}

/* ApplicationSets count beside other roots too. Plain Applications count only where there is none. */
static void add_loose(RootSearch *search, const Candidates *loose) {
    Arena *arena = search->arena;
    FleetRender *render = search->render;
    bool alone = render->walks.len == 0 && !render->request.is_tenant;
    const char *guessed = render->request.is_tenant ? NULL : likeliest_url(search, loose);
    if (guessed && has_another_name(render, guessed))
        guessed = NULL;
    Map by_dir = {0}, firsts = {0};
    vec_each (candidate, loose) {
        const char *dir = path_dir(arena, candidate->at.file);
        bool reads_here = is_known_url(render, candidate->url) ||
                          (*candidate->url ? str_eq(url_identity(arena, candidate->url), guessed) : alone);
        if (candidate_is_plausible(candidate) &&
            (candidate->was || (reads_here && (alone || !is_application(candidate)))))
            map_add(arena, &firsts, dir, candidate);
        Candidates *members = MAP_ENSURE(arena, &by_dir, dir, Candidates);
        vec_push(arena, members, candidate);
    }
    vec_each (first, &firsts)
        add_directory(search, first.key, map_get(&by_dir, first.key), first.value);
}

void argo_find_roots(FleetRender *render) {
    RootSearch *search = search_for_roots(render);
    Candidates roots = {0}, loose = {0};
    vec_each (candidate, &search->candidates)
        if (!is_applied_by_another(search, candidate) && !is_switched_off(search, candidate))
            vec_push(search->arena, &roots, candidate);
    vec_each (candidate, &roots) {
        if (candidate_is_sure(candidate))
            add_sure(search, candidate);
        else if (!search_has_read(search, candidate->at.file))
            vec_push(search->arena, &loose, candidate);
    }
    add_previous(search);
    add_loose(search, &loose);
}

/* A directory that holds other manifests beside Applications is likelier to be a root of Flux's. */
bool argo_has_root_at(FleetRender *render, const char *text) {
    Arena *arena = render->renderer->arena;
    PointerMap *trials = renderer_memo_by_address(render->renderer, "Argo CD's roots");
    FleetRender *trial = pointer_map_get(trials, render);
    if (!trial) {
        FleetRender fresh = render_trial(render);
        fresh.fleet.unapplied = render->fleet.unapplied;
        pointer_map_put(arena, trials, render, trial = arena_copy(arena, &fresh, sizeof fresh));
        argo_find_roots(trial);
    }
    const ClusterWalk *walk = map_get(&trial->roots, text);
    const Entries *entries =
        walk && !walk->root.is_sure ? snapshot_list(render->request.tree, path_confine(arena, text)) : NULL;
    for (size_t i = 0; entries && i < entries->len; i++) {
        const Entry *entry = entries->items[i];
        if (entry->kind == ENTRY_DIR || (is_manifest_file(entry) && !may_hold_definitions(entry)))
            return false;
    }
    return walk != NULL;
}
