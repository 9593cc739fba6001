#include "reconcilers/argocd/checkout.h"

#include "base/url.h"
#include "reconcilers/argocd/rendering.h"
#include "snapshot/compose.h"
#include "sources/sources.h"

enum { SHORTEST_COMMIT = 7 };

static Node *ref_of(Arena *arena, const char *field, const char *value) {
    Node *ref = node_new(arena, NODE_MAP, NOWHERE);
    node_set_string(arena, ref, field, value);
    return ref;
}

static bool has_branch(Arena *arena, const Repo *repo, const char *name) {
    const char *branch = name ? str_after(name, "refs/heads/") : NULL;
    return branch && (repo_ref(arena, repo, name) ||
                      repo_ref(arena, repo, str_concat(arena, WORDS("refs/remotes/origin/", branch))));
}

/* What HEAD means to Argo CD. In a clone, HEAD itself is only the branch at hand. */
static const char *default_branch(const FleetRender *render) {
    const Renderer *renderer = render->renderer;
    Arena *arena = renderer->arena;
    const Repo *repo = renderer->repo;
    if (!repo)
        return "refs/heads/main";
    const char *head = repo_head_branch(arena, repo);
    Strings names = {0};
    if (!repo->work_dir)
        vec_push(arena, &names, head);
    vec_append(arena, &names, &renderer->config->branches);
    vec_push(arena, &names, "refs/heads/main");
    vec_push(arena, &names, "refs/heads/master");
    vec_each (name, &names)
        if (has_branch(arena, repo, name))
            return name;
    return str_or(render->request.ref, str_or(head, "refs/heads/main"));
}

/* The readings of a revision as a GitRepository's spec.ref, in the order in which Argo CD tries them. */
static Nodes readings_of(const FleetRender *render, const char *revision) {
    Arena *arena = render->renderer->arena;
    Nodes refs = {0};
    size_t digits = strspn(revision, "0123456789abcdef");
    /* A plain directory has no branches to tell apart. */
    if (!*revision || str_eq(revision, "HEAD") || (!render->renderer->repo && str_eq(revision, "master"))) {
        vec_push(arena, &refs, ref_of(arena, "name", default_branch(render)));
    } else if (str_starts(revision, "refs/")) {
        vec_push(arena, &refs, ref_of(arena, "name", revision));
    } else if (strpbrk(revision, "*^~<>= ") || str_ends(revision, ".x")) {
        vec_push(arena, &refs, ref_of(arena, "semver", revision));
    } else {
        vec_push(arena, &refs, ref_of(arena, "branch", revision));
        vec_push(arena, &refs, ref_of(arena, "tag", revision));
        if (digits >= SHORTEST_COMMIT && !revision[digits])
            vec_push(arena, &refs, ref_of(arena, "commit", revision));
    }
    return refs;
}

static void resolve(ClusterWalk *walk, const char *cluster, Checkout *checkout) {
    Arena *arena = walk->fleet->renderer->arena;
    Sources *sources = sources_of(walk, cluster);
    if (!sources_has_repository(sources, checkout->url)) {
        checkout->subject =
            str_concat(arena, WORDS(UNSEEN_REPOSITORY, checkout->name, " ", checkout->revision));
        checkout->why = str_format(arena, "it reads another repository, %s", checkout->name);
        return;
    }
    Nodes refs = readings_of(walk->fleet, checkout->revision);
    vec_each (ref, &refs)
        if ((checkout->files = sources_git_tree(sources, checkout->url, ref)))
            return;
    checkout->subject = str_concat(arena, WORDS(UNSEEN_REVISION, checkout->name, " ", checkout->revision));
    checkout->why = str_format(arena, "it selects %s of %s, which is not here",
                               str_or(checkout->revision, "HEAD"), checkout->name);
}

const Checkout *checkout_find(ClusterWalk *walk, const char *cluster, const char *url, const char *revision) {
    Arena *arena = walk->fleet->renderer->arena;
    Checkout *checkout = MAP_ENSURE(arena, &walk_index(walk, cluster)->memo,
                                    str_concat(arena, WORDS("checkout\n", url, "\n", revision)), Checkout);
    if (!checkout->url) {
        *checkout = (Checkout){.url = url, .revision = revision, .name = url_identity(arena, url)};
        resolve(walk, cluster, checkout);
    }
    return checkout;
}

const Snapshot *checkouts_prepare(Renderer *renderer, const Checkouts *checkouts, InventoryJob *job) {
    const Snapshot *first = NULL;
    vec_each (checkout, checkouts) {
        const Snapshot *files = checkout->files;
        first = first ? first : files;
        if (!files || files->root == first->root) {
            job->key = digest_with(job->key, files ? "" : checkout->subject);
        } else if (digest_known(entry_id(files->root))) {
            job->key = digest_join(job->key, entry_id(files->root), "");
        } else {
            /* A directory on disk has no id, so the result holds only in this process. */
            job->key = digest_with(job->key, map_address_key(renderer->arena, files->root));
            job->has_secrets = true;
        }
        if (files && files->root != first->root && renderer->trace)
            renderer->trace->incomplete = true;
    }
    return first ? first : snapshot_empty(renderer->store);
}

const Object *checkout_root_source(const FleetRender *render, const char *url, const char *revision) {
    Arena *arena = render->renderer->arena;
    const RenderRequest *request = &render->request;
    Revisions revisions = {render->renderer, render->renderer->repo, request->tree,
                           request->ref,     request->moved,         NULL};
    Nodes refs = readings_of(render, revision);
    Node *selected = refs.items[0];
    for (size_t i = refs.len; i-- > 0;)
        if (revisions_tree(&revisions, revisions_select(&revisions, refs.items[i])))
            selected = refs.items[i];
    Node *manifest = node_new(arena, NODE_MAP, NOWHERE), *spec = node_ensure_map(arena, manifest, "spec");
    node_set_string(arena, spec, "url", url);
    node_set(arena, spec, "ref", selected);
    return object_new(arena, (Identity){GROUP_FLUX_SOURCE, "GitRepository", "", ""}, manifest);
}
