#include "reconcilers/argocd/application.h"

#include "base/glob.h"
#include "base/path.h"
#include "base/url.h"
#include "reconcilers/argocd/settings.h"
#include "reconcilers/argocd/source.h"

/* Owner.spec */
typedef struct {
    const Inventory *rendered; /* before Argo CD's settings are applied */
    Version kubernetes;        /* that its charts were told */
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

static bool has_resources_finalizer(const Object *definition) {
    vec_each (item, node_items(node_at(object_manifest(definition), "metadata.finalizers")))
        if (words_contain(WORDS(ARGO_FINALIZER, ARGO_FINALIZER "/foreground", ARGO_FINALIZER "/background"),
                          node_text(item)))
            return true;
    return false;
}

void application_read_spec(Arena *arena, Owner *owner) {
    const Node *spec = definition_spec(owner->definition), *automated = node_at(spec, "syncPolicy.automated");
    owner->spec = NEW(arena, ApplicationSpec);
    owner->prune = application_is_automated(owner->definition) && node_true(automated, "prune");
    owner->refuses_empty = !node_true(automated, "allowEmpty");
    owner->cascades = has_resources_finalizer(owner->definition);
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

/* Of objects that several sources have, the last wins. */
static void join_objects(Arena *arena, Inventory *joined, Map *positions, const Inventory *part) {
    vec_each (object, &part->objects) {
        size_t *position = MAP_ENSURE(arena, positions, object->key, size_t);
        if (*position == 0) {
            vec_push(arena, &joined->objects, object);
            *position = joined->objects.len;
        }
        joined->objects.items[*position - 1] = object;
    }
}

typedef VEC(const Inventory *) Inventories;

static const Inventory *join(Arena *arena, const Inventories *parts) {
    if (parts->len == 1)
        return parts->items[0];
    Inventory *joined = NEW(arena, Inventory);
    ReadSet *reads = NEW(arena, ReadSet);
    Map positions = {0};
    size_t in_state[INVENTORY_FAILED + 1] = {0};
    *joined = (Inventory){.failure = error_in(arena), .reads = reads};
    vec_each (part, parts) {
        if (in_state[part->state]++ == 0 && part->state == INVENTORY_FAILED)
            joined->failure = part->failure;
        join_objects(arena, joined, &positions, part);
        vec_append(arena, &joined->remarks, &part->remarks);
        vec_append(arena, &joined->inclusions, &part->inclusions);
        if (part->reads)
            vec_append(arena, &reads->all, &part->reads->all);
        joined->digest = digest_join(joined->digest, part->digest, "");
    }
    if (in_state[INVENTORY_FAILED]) {
        joined->state = INVENTORY_FAILED;
        joined->objects = (Objects){0};
    } else if (in_state[INVENTORY_WHOLE] < parts->len) {
        joined->state = in_state[INVENTORY_FOREIGN] == parts->len ? INVENTORY_FOREIGN : INVENTORY_PARTIAL;
    }
    return joined;
}

static const Checkout *checkout_of(ClusterWalk *walk, const Owner *owner, const Node *source) {
    return checkout_find(walk, owner_controller_cluster(owner), node_str(source, "repoURL"),
                         node_str(source, "targetRevision"));
}

static Version kubernetes_of(const Owner *owner) {
    return owner_is_local(owner) ? owner->cluster->kubernetes : (Version){0};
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

static const Inventory *render_sources(ClusterWalk *walk, const Owner *owner) {
    Renderer *renderer = walk->fleet->renderer;
    Arena *arena = renderer->arena;
    const Node *spec = definition_spec(owner->definition);
    Nodes sources = application_sources(arena, spec);
    SourceSpec common = {.application = owner->definition->id.name,
                         .project = node_str(spec, "project"),
                         .namespace = node_str(spec, "destination.namespace"),
                         .replaces = application_has_option(owner->definition, "Replace=true"),
                         .kubernetes = ((const ApplicationSpec *)owner->spec)->kubernetes};
    vec_each (source, &sources)
        if (*node_str(source, "ref"))
            map_put(arena, &common.refs, node_str(source, "ref"), checkout_of(walk, owner, source));
    Inventories parts = {0};
    vec_each (source, &sources) {
        bool is_chart = *node_str(source, "chart");
        if (!is_chart && !*node_str(source, "path") && (sources.len > 1 || *node_str(source, "ref")))
            continue;
        SourceSpec *one = arena_copy(arena, &common, sizeof common);
        one->source = source;
        one->checkout = is_chart ? NULL : checkout_of(walk, owner, source);
        if (!node_get(source, "helm"))
            one->refs = (Map){0};
        vec_push(arena, &parts, source_inventory(renderer, one, owner->name));
    }
    return parts.len ? join(arena, &parts) : without_sources(arena, owner->definition);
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
    spec->kubernetes = kubernetes_of(owner);
    spec->rendered = render_sources(walk, owner);
    owner->inventory = with_settings(walk, owner, spec->rendered);
}

bool application_is_outdated(const Owner *owner) {
    ClusterWalk *walk = cluster_walk(owner->cluster);
    const ApplicationSpec *spec = owner->spec;
    Version kubernetes = kubernetes_of(owner);
    return !str_eq(owner->target, target_of(walk, owner)) || kubernetes.minor != spec->kubernetes.minor ||
           (owner->inventory->failure.kind != ERROR_LIMIT &&
            !digest_eq(owner->inventory->digest, with_settings(walk, owner, spec->rendered)->digest));
}
