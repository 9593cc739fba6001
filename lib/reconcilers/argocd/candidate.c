#include "reconcilers/argocd/candidate.h"

#include "base/path.h"
#include "base/url.h"
#include "config/mirrors.h"
#include "reconcilers/argocd/application.h"
#include "reconcilers/argocd/application_set.h"
#include "reconcilers/argocd/checkout.h"

enum { MOST_URLS_TRIED = 3 };

/* The URLs on other hosts that the mirrors and the remotes give this repository. */
static Strings repository_urls(const FleetRender *render) {
    const Renderer *renderer = render->renderer;
    Arena *arena = renderer->arena;
    Strings all = {0}, urls = {0}, remotes = renderer->repo ? repo_remotes(renderer->repo) : (Strings){0};
    vec_each (remote, &remotes)
        vec_push(arena, &all, repo_setting(renderer->repo, str_format(arena, "remote.%s.url", remote)));
    vec_each (mirror, &renderer->config->mirrors) {
        vec_push(arena, &all, mirror->url);
        vec_append(arena, &all, &mirror->known_as);
    }
    vec_each (url, &all)
        if (url && strchr(url, ':') && !str_starts(url, "file:"))
            vec_push(arena, &urls, url);
    return urls;
}

bool is_known_url(const FleetRender *render, const char *url) {
    Arena *arena = render->renderer->arena;
    const Fleet *previous = render->request.previous;
    Strings known = repository_urls(render);
    vec_each (walk, &render->walks)
        vec_push(arena, &known, walk->cluster.source_url);
    for (size_t i = 0; previous && i < previous->clusters.len; i++)
        vec_push(arena, &known, previous->clusters.items[i]->source_url);
    vec_each (other, &known)
        if (other && url_same_repository(arena, url, other))
            return true;
    return false;
}

bool has_another_name(const FleetRender *render, const char *url) {
    const Repo *repo = render->renderer->repo;
    Arena *arena = render->renderer->arena;
    Strings names = repository_urls(render);
    vec_each (walk, &render->walks)
        if (walk->cluster.source_url)
            vec_push(arena, &names, walk->cluster.source_url);
    if (names.len && repo)
        vec_push(arena, &names, repo->work_dir ? repo->work_dir : repo->git_dir);
    vec_each (name, &names)
        if (str_eq(path_base(url_identity(arena, name)), path_base(url_identity(arena, url))))
            return false;
    return names.len > 0;
}

/* The git generators and sources of a definition, each with a repoURL. */
static Nodes readers_in(Arena *arena, const Object *definition) {
    const Node *spec = definition_spec(definition);
    Nodes readers = application_set_generators(arena, spec, "git");
    Nodes sources =
        application_sources(arena, node_get(spec, "template") ? node_at(spec, "template.spec") : spec);
    vec_each (source, &sources)
        if (!*node_str(source, "chart") && !strstr(node_str(source, "repoURL"), "{{"))
            vec_push(arena, &readers, source);
    return readers;
}

static bool is_listed_source(const FleetRender *render, const char *url) {
    vec_each (source, &render->renderer->config->sources)
        if (url_same_repository(render->renderer->arena, url, source.url))
            return true;
    return false;
}

Root candidate_root(const FleetRender *render, const Candidate *candidate) {
    const char *evidence = candidate->applies_itself   ? "an Application that applies itself"
                           : candidate->applies_owners ? "an app of apps that nothing in git applies"
                           : str_eq(candidate->definition->id.kind, "Application")
                               ? "Applications that nothing in git applies"
                               : "an ApplicationSet that nothing in git applies";
    return (Root){.dir = "",
                  .definition = candidate->definition,
                  .source = checkout_root_source(render, candidate->url, candidate->revision),
                  .evidence = evidence,
                  .at = candidate->at,
                  .was = candidate->was};
}

const char *candidate_directory(Arena *arena, const Candidate *candidate) {
    const Owner *root = candidate->trial->roots.items[0];
    return candidate->applies_owners && owner_is_application(root) ? root->path
                                                                   : path_dir(arena, candidate->at.file);
}

/* Every repository has a top, so only a longer path shows that this one is meant. */
static void count_paths(Arena *arena, Candidate *candidate, const Snapshot *tree, const Owner *owner) {
    if (*owner->path &&
        (str_eq(owner->source, url_identity(arena, candidate->url)) || owner->inventory->objects.len))
        ++*(snapshot_list(tree, owner->path) ? &candidate->found : &candidate->missing);
    vec_each (remark, &owner->inventory->remarks)
        candidate->found += remark.kind == REMARK_MAY_READ && *remark.subject &&
                            !str_eq(remark.subject, owner->path) && snapshot_find(tree, remark.subject);
    const ReadSet *reads = *owner->path || !owner_is_application(owner) ? NULL : owner->inventory->reads;
    for (size_t i = 0; reads && node_get(definition_spec(owner->definition), "sources") && i < reads->all.len;
         i++)
        candidate->found += read_is_of_file(&reads->all.items[i]) && strchr(reads->all.items[i].path, '/');
}

/* The copy that it applies has what its kustomization adds, such as its namespace. */
static void note_applied(Candidate *candidate, const Object *object) {
    Identity own = candidate->definition->id;
    candidate->applies_owners = true;
    if (!candidate->applies_itself && identity_is(object->id, own.group, own.kind) &&
        str_eq(object->id.name, own.name) &&
        (str_eq(object->id.namespace, own.namespace) || str_eq(object->at.file, candidate->at.file))) {
        candidate->applies_itself = true;
        candidate->definition = object;
    }
}

static void run_trial(FleetRender *render, Candidate *candidate) {
    Arena *arena = render->renderer->arena;
    FleetRender trial = render_trial(render), *lasting = arena_copy(arena, &trial, sizeof trial);
    /* The files at hand decide, whatever revision it follows. */
    lasting->request.ref = NULL;
    candidate->trial = &render_add_cluster(lasting, candidate_root(lasting, candidate), "", "")->cluster;
    vec_each (owner, &candidate->trial->owners) {
        count_paths(arena, candidate, render->request.tree, owner);
        if (!owner_is_application(owner))
            continue;
        vec_each (object, &owner->inventory->objects)
            if (is_argo_definition(object->id))
                note_applied(candidate, object);
    }
}

Candidate *candidate_try(FleetRender *render, const Object *definition, Location at) {
    Arena *arena = render->renderer->arena;
    Nodes readers = readers_in(arena, definition), known = {0};
    vec_each (reader, &readers)
        if (is_known_url(render, node_str(reader, "repoURL")))
            vec_push(arena, &known, reader);
    Candidate *candidate = NEW(arena, Candidate);
    Strings tried = {0};
    vec_each (reader, known.len ? &known : &readers) {
        const char *url = node_str(reader, "repoURL");
        const char *revision = str_or(node_str(reader, "targetRevision"), node_str(reader, "revision"));
        if (strings_contain(&tried, url) || tried.len == MOST_URLS_TRIED || is_listed_source(render, url))
            continue;
        vec_push(arena, &tried, url);
        *candidate = (Candidate){.definition = definition,
                                 .at = at,
                                 .url = url,
                                 .revision = strstr(revision, "{{") ? "" : revision,
                                 .url_is_known = known.len > 0,
                                 .url_is_foreign = known.len == 0 && has_another_name(render, url)};
        run_trial(render, candidate);
        if (candidate->found || candidate->url_is_known)
            return candidate;
    }
    if (tried.len)
        return candidate;
    *candidate = (Candidate){.definition = definition, .at = at, .url = "", .revision = ""};
    run_trial(render, candidate);
    return candidate;
}

bool candidate_is_plausible(const Candidate *candidate) {
    if (candidate->was)
        return true;
    if (candidate->url_is_foreign)
        return false;
    if (candidate->url_is_known)
        return candidate->found || candidate->trial->roots.items[0]->inventory->objects.len;
    return candidate->found && (candidate->applies_owners || candidate->found >= candidate->missing);
}

bool candidate_is_sure(const Candidate *candidate) {
    return candidate->applies_owners && candidate_is_plausible(candidate);
}
