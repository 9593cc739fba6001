#include "reconcilers/argocd/application.h"

#include "base/glob.h"
#include "base/path.h"
#include "base/url.h"
#include "builder/builder.h"
#include "reconcilers/argocd/join.h"
#include "reconcilers/argocd/orders.h"
#include "reconcilers/argocd/settings.h"
#include "reconcilers/flux/owner.h"
#include "releases/release.h"

/* Owner.spec */
typedef struct {
    const Inventory *rendered; /* before Argo CD's settings are applied */
    Strings unresolved;
    bool has_charts;
    Version kubernetes; /* that those were told */
} ApplicationSpec;

Nodes application_sources(Arena *arena, const Node *spec) {
    Nodes sources = *node_items(node_get(spec, "sources"));
    if (sources.len == 0 && node_is(node_get(spec, "source"), NODE_MAP)) {
        sources = (Nodes){0};
        vec_push(arena, &sources, node_get(spec, "source"));
    }
    return sources;
}

bool application_is_automated(const Object *definition) {
    const Node *automated = node_at(definition_spec(definition), "syncPolicy.automated");
    return node_is(automated, NODE_MAP) &&
           (node_is_nil(node_get(automated, "enabled")) || node_true(automated, "enabled"));
}

bool application_has_option(const Object *definition, const char *option) {
    vec_each (item, node_items(node_at(definition_spec(definition), "syncPolicy.syncOptions")))
        if (str_eq(node_text(item), option))
            return true;
    return false;
}

bool application_survives_deletion(const Object *definition) {
    vec_each (item, node_items(node_at(object_manifest(definition), "metadata.finalizers")))
        if (words_contain(WORDS(ARGO_FINALIZER, ARGO_FINALIZER "/foreground", ARGO_FINALIZER "/background"),
                          node_text(item)))
            return false;
    return true;
}

/* Argo CD's own owners substitute nothing, but pass on what was left to them. */
static Strings unresolved_in(Arena *arena, const Owner *owner) {
    const Owner *top = owner;
    while (top->parent && owner_is_application_set(top->parent))
        top = top->parent;
    return top->parent && !owner_is_application(top->parent) ? flux_unresolved(arena, top) : (Strings){0};
}

void application_read_spec(Arena *arena, Owner *owner) {
    const Node *spec = definition_spec(owner->definition), *automated = node_at(spec, "syncPolicy.automated");
    owner->spec = arena_copy(arena, &(ApplicationSpec){.unresolved = unresolved_in(arena, owner)},
                             sizeof(ApplicationSpec));
    owner->secrets = secrets_in_definition(arena, owner);
    owner->prune = application_is_automated(owner->definition) && node_true(automated, "prune");
    owner->refuses_empty = !node_true(automated, "allowEmpty");
    owner->cascades = !application_survives_deletion(owner->definition);
    Nodes sources = application_sources(arena, spec);
    const Node *main = sources.len ? sources.items[0] : NULL;
    for (size_t i = sources.len; i-- > 0;)
        if (*node_str(sources.items[i], "path"))
            main = sources.items[i];
    if (!main)
        return;
    owner->path = path_confine(arena, node_str(main, "path"));
    owner->source = url_identity(arena, node_str(main, "repoURL"));
    if (*node_str(main, "chart"))
        owner->source = url_join(arena, owner->source, node_str(main, "chart"));
}

static bool is_local_server(const char *server) {
    const char *rest = str_after(server, LOCAL_CLUSTER_SERVER);
    return rest && words_contain(WORDS("", "/", ":443", ".cluster.local", ".cluster.local:443"), rest);
}

/* Another cluster is known by its name, or by its address where git does not show the name. */
static const char *target_of(ClusterWalk *walk, const Owner *owner) {
    Arena *arena = walk->fleet->renderer->arena;
    const Node *destination = node_get(definition_spec(owner->definition), "destination");
    const char *here = owner_controller_cluster(owner), *name = node_str(destination, "name"),
               *server = node_str(destination, "server");
    if (*server ? is_local_server(server) : !*name || str_eq(name, LOCAL_CLUSTER_NAME))
        return here;
    Nodes clusters = settings_clusters(walk, owner);
    vec_each (cluster, &clusters) {
        if (!str_eq(node_str(cluster, *server ? "server" : "name"), str_or(server, name)))
            continue;
        if (is_local_server(node_str(cluster, "server")))
            return here;
        name = node_str(cluster, "name");
    }
    Url url = url_split(arena, server, URL_LENIENT);
    return *name ? str_concat(arena, WORDS(here, "+", name))
                 : str_concat(arena,
                              WORDS(here, "+", url.host, url.port, str_eq(url.path, "/") ? "" : url.path));
}

static const Checkout *checkout_of(ClusterWalk *walk, const Owner *owner, const Node *source) {
    return checkout_find(walk, owner_controller_cluster(owner), node_str(source, "repoURL"),
                         node_str(source, "targetRevision"));
}

/* Among several sources, one with neither path nor chart only lends its files. */
static bool is_rendered(const Nodes *sources, const Node *source) {
    return *node_str(source, "chart") || *node_str(source, "path") ||
           (sources->len == 1 && !*node_str(source, "ref"));
}

static size_t count_rendered_sources(Arena *arena, const Object *definition) {
    Nodes sources = application_sources(arena, definition_spec(definition));
    size_t count = 0;
    vec_each (source, &sources)
        count += is_rendered(&sources, source);
    return count;
}

static const Inventory *without_sources(Arena *arena, const Object *definition) {
    const Node *hydrator = node_get(definition_spec(definition), "sourceHydrator");
    if (hydrator)
        return inventory_foreign(arena, node_location(hydrator), UNSEEN_PROGRAM "hydrator",
                                 "it applies what Argo CD's source hydrator commits");
    Error err = error_in(arena);
    error_set(&err, ERROR_INVALID, definition->at, "the Application has no source with a path or a chart");
    return inventory_failed(arena, &err);
}

/* What is left of a release once kustomize has taken its objects: its remarks, and what it read. */
static const Inventory *without_objects(Arena *arena, const Inventory *release) {
    Inventory *rest = arena_copy(arena, release, sizeof *release);
    rest->objects = (Objects){0};
    return rest;
}

/* A build runs first without its charts, to show which those are, and again if any of them is in sight. */
static const Inventory *render_source(ClusterWalk *walk, const Owner *owner, const SourceSpec *spec) {
    Renderer *renderer = walk->fleet->renderer;
    Arena *arena = renderer->arena;
    const Inventory *first = source_inventory(renderer, spec);
    SourceSpec with_charts = *spec;
    Inventories parts = {0};
    vec_push(arena, &parts, first);
    vec_each_ref (remark, &first->remarks) {
        const Inventory *release = is_order(remark) ? order_render(walk, owner, spec, remark) : NULL;
        if (release && order_is_whole_source(remark)) {
            vec_push(arena, &parts, release);
            Inventory *joined = inventories_join(arena, &parts);
            joined->state = release->state;
            return joined;
        }
        if (release)
            vec_push(arena, &parts, without_objects(arena, release));
        if (release && release->state != INVENTORY_FOREIGN)
            map_put(arena, &with_charts.releases, remark->subject, release);
    }
    if (with_charts.releases.len)
        parts.items[0] = source_inventory(renderer, arena_copy(arena, &with_charts, sizeof with_charts));
    return parts.len == 1 ? first : inventories_join(arena, &parts);
}

static const Inventory *render_sources(ClusterWalk *walk, const Owner *owner) {
    Arena *arena = walk->fleet->renderer->arena;
    const Node *spec = definition_spec(owner->definition);
    Nodes sources = application_sources(arena, spec);
    SourceSpec common = {.application = owner->definition->id.name,
                         .project = node_str(spec, "project"),
                         .namespace = node_str(spec, "destination.namespace"),
                         .unresolved = ((const ApplicationSpec *)owner->spec)->unresolved,
                         .has_secrets = owner->secrets.len > 0,
                         .replaces = application_has_option(owner->definition, "Replace=true")};
    vec_each (source, &sources)
        if (*node_str(source, "ref"))
            map_put(arena, &common.refs, node_str(source, "ref"), checkout_of(walk, owner, source));
    Inventories parts = {0};
    vec_each (source, &sources) {
        bool is_chart = *node_str(source, "chart");
        if (!is_rendered(&sources, source))
            continue;
        SourceSpec *one = arena_copy(arena, &common, sizeof common);
        one->source = source;
        one->checkout = is_chart ? NULL : checkout_of(walk, owner, source);
        if (!node_get(source, "helm"))
            one->refs = (Map){0};
        vec_push(arena, &parts, render_source(walk, owner, one));
    }
    if (parts.len == 0)
        return without_sources(arena, owner->definition);
    return parts.len == 1 ? parts.items[0] : inventories_join(arena, &parts);
}

/* The first thing that kustomize needed and Argo CD does not allow it, or NULL. */
static const Remark *forbidden_need(ClusterWalk *walk, const Owner *owner, const Inventory *inventory) {
    const char *version = node_str(definition_spec(owner->definition), "source.kustomize.version");
    vec_each_ref (remark, &inventory->remarks) {
        if (remark->kind != REMARK_NEEDS ||
            !words_contain(WORDS(NEEDS_HELM, NEEDS_ANY_FILE), remark->subject))
            continue;
        const char *options = settings_build_options(walk, owner, version);
        if (options && !strstr(options, remark->subject))
            return remark;
    }
    return NULL;
}

static bool matches_any(const Node *globs, const char *text) {
    vec_each (glob, node_items(globs))
        if (glob_matches(node_str(glob, ""), text))
            return true;
    return node_items(globs)->len == 0;
}

static bool lists_kind(const Node *entries, const char *server, Identity id) {
    vec_each (entry, node_items(entries))
        if (matches_any(node_get(entry, "kinds"), id.kind) &&
            matches_any(node_get(entry, "apiGroups"), id.group) &&
            matches_any(node_get(entry, "clusters"), server))
            return true;
    return false;
}

/* Argo CD neither applies nor deletes the kinds that argocd-cm keeps from it. */
static const Inventory *mark_excluded(ClusterWalk *walk, const Owner *owner, const Inventory *inventory) {
    Arena *arena = walk->fleet->renderer->arena;
    const Node *exclusions = settings_kinds(walk, owner, "resource.exclusions"),
               *inclusions = settings_kinds(walk, owner, "resource.inclusions");
    if (!exclusions && !inclusions)
        return inventory;
    const char *server = owner_is_local(owner)
                             ? LOCAL_CLUSTER_SERVER
                             : node_str(definition_spec(owner->definition), "destination.server");
    Inventory *copy = NULL;
    vec_each (object, &inventory->objects) {
        if (!lists_kind(exclusions, server, object->id) &&
            (!inclusions || lists_kind(inclusions, server, object->id)))
            continue;
        if (!copy) {
            copy = arena_copy(arena, inventory, sizeof *inventory);
            copy->objects = (Objects){0};
            vec_append(arena, &copy->objects, &inventory->objects);
        }
        Object *excluded = arena_copy(arena, object, sizeof *object);
        excluded->marks |= MARK_PROTECTED | MARK_NOT_APPLIED;
        copy->objects.items[object_index] = excluded;
        copy->digest = digest_with(copy->digest, object->key);
    }
    return copy ? copy : inventory;
}

static const Inventory *with_settings(ClusterWalk *walk, const Owner *owner, const Inventory *inventory) {
    Arena *arena = walk->fleet->renderer->arena;
    const Remark *need = inventory->state == INVENTORY_FAILED ? NULL : forbidden_need(walk, owner, inventory);
    if (!need)
        return mark_excluded(walk, owner, inventory);
    Inventory *failed = NEW(arena, Inventory);
    *failed = (Inventory){.state = INVENTORY_FAILED, .failure = error_in(arena), .reads = inventory->reads};
    error_set(&failed->failure, ERROR_INVALID, need->at, "%s in kustomize.buildOptions of argocd-cm",
              need->message);
    inventory_seal(failed);
    return failed;
}

const Inventory *application_render_again(ClusterWalk *walk, const Owner *owner) {
    return with_settings(walk, owner, render_sources(walk, owner));
}

void application_render(ClusterWalk *walk, Owner *owner) {
    ApplicationSpec *spec = owner->spec;
    owner->target = target_of(walk, owner);
    spec->kubernetes = release_kubernetes(owner);
    spec->rendered = render_sources(walk, owner);
    owner->inventory = with_settings(walk, owner, spec->rendered);
    size_t charts = 0;
    vec_each_ref (remark, &spec->rendered->remarks) {
        spec->has_charts |= is_order(remark);
        if (order_is_whole_source(remark) && ++charts)
            owner->chart = order_chart_name(walk->fleet->renderer, remark);
    }
    if (charts != count_rendered_sources(walk->fleet->renderer->arena, owner->definition))
        owner->chart = NULL;
}

bool application_is_outdated(const Owner *owner) {
    ClusterWalk *walk = cluster_walk(owner->cluster);
    const ApplicationSpec *spec = owner->spec;
    if (!str_eq(owner->target, target_of(walk, owner)) ||
        (spec->has_charts && release_kubernetes(owner).minor != spec->kubernetes.minor))
        return true;
    /* An owner that is nested too deep has been given an inventory by the walk. */
    return owner->inventory->failure.kind != ERROR_LIMIT &&
           !digest_eq(owner->inventory->digest, with_settings(walk, owner, spec->rendered)->digest);
}

SpecEdits application_edits(Arena *arena, const Owner *before, const Owner *after) {
    Nodes old = before ? application_sources(arena, definition_spec(before->definition)) : (Nodes){0};
    Nodes new = application_sources(arena, definition_spec(after->definition));
    SpecEdits edits = {0};
    vec_each (source, &new) {
        const Node *was = source_index < old.len ? old.items[source_index] : NULL;
        const Node *version = node_get(source, "targetRevision");
        if (!node_equal(node_get(was, "targetRevision"), version) ||
            !node_equal(node_get(was, "chart"), node_get(source, "chart")))
            vec_push(arena, &edits, (SpecEdit){.at = node_location(version ? version : source)});
        spec_edits_compare(arena, node_get(was, "helm"), node_get(source, "helm"), "helm",
                           node_location(source), &edits);
    }
    return edits;
}
