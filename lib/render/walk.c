#include "render/walk.h"

#include "base/attempt.h"
#include "base/limits.h"
#include "render/fan_out.h"
#include "render/scopes.h"
#include "render/versions.h"

/* Flux itself would flap for ever on definitions that keep redefining each other. */
enum { MOST_PASSES = 8 };

typedef VEC(FluxOwner *) Queue;

typedef struct {
    Arena *arena;
    FluxCluster *walk;
    Queue queue;
    Map named;   /* every owner that has been queued */
    Map unbuilt; /* the owners that are failed or foreign */
    size_t objects;
    FanOut fan_out;
} Pass;

static bool is_kustomization(const Object *object) {
    return identity_is(object->id, GROUP_FLUX_KUSTOMIZE, "Kustomization");
}

static Sources *sources_new(Setting *setting, const Root *root, bool remote) {
    Arena *arena = setting->revisions.renderer->arena;
    Sources *sources = NEW(arena, Sources);
    *sources = (Sources){.setting = setting, .root = root, .site = NEW(arena, Site), .remote = remote};
    sources->site->arena = arena;
    return sources;
}

/* Notes what has been looked up, and the root's own source, which never has to be. */
static void trace_questions(const Sources *sources) {
    Renderer *renderer = sources->setting->revisions.renderer;
    Map *consulted = &renderer->trace->consulted;
    map_add(renderer->arena, consulted, site_key_of(renderer->arena, sources->root->source->id), NULL);
    vec_each (question, &sources->site->asked)
        map_add(renderer->arena, consulted, question.key, NULL);
}

static const Object *own_definition(Arena *arena, const Root *root, const Inventory *inventory) {
    const Object *same_name = inventory_find(inventory, root->definition->id);
    if (same_name || !root->assumed)
        return same_name;
    vec_each (object, &inventory->objects) {
        const Node *manifest = is_kustomization(object) ? object_manifest(object) : NULL;
        if (*node_str(manifest, "spec.path") &&
            str_eq(kustomization_path(arena, manifest), root_path(arena, root)))
            return object;
    }
    return NULL;
}

/* Where nothing shows the root's source, it is the one that the root's children find their paths in. */
static void infer_source(Arena *arena, Root *root, const Inventory *inventory, const Snapshot *files) {
    const Object *witness = NULL;
    vec_each (object, &inventory->objects) {
        if (!is_kustomization(object))
            continue;
        const Node *manifest = object_manifest(object), *reference = node_at(manifest, "spec.sourceRef");
        const char *path = kustomization_path(arena, manifest), *kind = node_str(reference, "kind");
        if (str_eq(kind, root->source->id.kind) && str_eq(node_str(reference, "name"), root->source->id.name))
            return;
        if (!witness && *path && !str_eq(kind, "ExternalArtifact") && snapshot_list(files, path))
            witness = object;
    }
    if (witness)
        root_set_source(arena, root, node_at(object_manifest(witness), "spec.sourceRef"),
                        witness->id.namespace);
}

static void adopt(Arena *arena, Root *root, const Inventory *inventory, const Snapshot *files) {
    const Object *definition = own_definition(arena, root, inventory);
    if (definition) {
        const Object *source =
            root_of_kustomization(arena, object_manifest(definition), &(Nodes){0}, NULL).source;
        root->definition = definition;
        root->assumed = false;
        if (!identity_eq(source->id, root->source->id))
            root->source = source;
    } else if (root->assumed && !root->bootstrapped && files &&
               !inventory_find(inventory, root->source->id)) {
        infer_source(arena, root, inventory, files);
    }
    const Object *source = inventory_find(inventory, root->source->id);
    if (source)
        root->source = source;
}

const Inventory *walk_settle_root(Setting *setting, Root *root, const Map *vars) {
    Arena *arena = setting->revisions.renderer->arena;
    /* The given tree decides what the root follows, whichever ref that turns out to be. */
    Setting given = {.revisions = setting->revisions, .layout = setting->layout};
    given.revisions.ref = NULL;
    Cluster nameless = {.name = ""};
    for (int pass = 1;; pass++) {
        Root before = *root;
        Sources *sources = sources_new(&given, &before, false);
        FluxOwner *owner = owner_new(arena, &nameless, NULL, root->definition);
        owner_render(owner, sources, vars);
        adopt(arena, root, owner->owner.inventory, sources_artifact(sources, owner->owner.source).files);
        trace_questions(sources);
        if (pass == MOST_PASSES || (digest_eq(before.definition->digest, root->definition->digest) &&
                                    digest_eq(before.source->digest, root->source->digest)))
            return owner->owner.inventory;
    }
}

static Sources *sources_at(FluxCluster *walk, const char *site) {
    if (!map_has(&walk->sites, site))
        map_put(walk->setting->revisions.renderer->arena, &walk->sites, site,
                sources_new(walk->setting, &walk->root, !str_eq(site, walk->cluster.name)));
    return map_get(&walk->sites, site);
}

static void enqueue(Pass *pass, const FluxOwner *parent, const Object *definition) {
    FluxOwner *owner = owner_new(pass->arena, &pass->walk->cluster, parent, definition);
    if (!map_add(pass->arena, &pass->named, owner->owner.name, owner))
        return;
    vec_push(pass->arena, &pass->queue, owner);
    fan_out_expect(&pass->fan_out, &owner->owner);
}

void check_object_count(size_t count) {
    if ((int64_t)count > limits.objects)
        abandon(ERROR_LIMIT, "more than %lld objects are rendered (limits.objects)",
                (long long)limits.objects);
}

/* What an owner costs even if it renders next to nothing. */
enum { OBJECTS_PER_OWNER = 20 };

static void visit(Pass *pass, FluxOwner *owner) {
    FluxCluster *walk = pass->walk;
    attempt_progress(owner->owner.definition->at.file);
    int64_t bytes_before = (int64_t)arena_bytes_in_use();
    owner_render(owner, sources_at(walk, owner->site), &walk->vars);
    fan_out_check(&pass->fan_out, &owner->owner, (int64_t)arena_bytes_in_use() - bytes_before);
    const Inventory *inventory = owner->owner.inventory;
    check_object_count(pass->objects += OBJECTS_PER_OWNER + inventory->objects.len);
    vec_push(pass->arena, &walk->cluster.owners, &owner->owner);
    map_put(pass->arena, &walk->cluster.owners_by_name, owner->owner.name, &owner->owner);
    if (inventory->state >= INVENTORY_FOREIGN)
        map_put(pass->arena, &pass->unbuilt, owner->owner.name, owner);

    Site *site = sources_at(walk, owner->owner.target)->site;
    bool local = str_eq(owner->owner.target, walk->cluster.name);
    vec_each (object, &inventory->objects) {
        site_learn(site, object);
        if (local)
            versions_learn(&walk->cluster, object);
        if (is_kustomization(object))
            enqueue(pass, owner, object);
    }
}

/* Renders those of the queue that are ready, or else all of it. */
static void run_round(Pass *pass) {
    Queue waiting = {0}, round = pass->queue;
    pass->queue = (Queue){0};
    vec_each (owner, &round) {
        if (owner_is_ready(owner, sources_at(pass->walk, owner->site)))
            visit(pass, owner);
        else
            vec_push(pass->arena, &waiting, owner);
    }
    if (waiting.len < round.len) {
        vec_append(pass->arena, &pass->queue, &waiting);
        return;
    }
    vec_each (owner, &waiting)
        visit(pass, owner);
}

/* What an owner applied before it stopped building is still in the cluster, and others still use
 * it. Without this their variables would turn unknown, and their objects would seem renamed. */
static void learn_what_remains(Pass *pass) {
    const Cluster *previous = pass->walk->previous;
    if (!previous || pass->unbuilt.len == 0)
        return;
    vec_each (owner, &previous->owners) {
        if (owner->parent && map_has(&pass->unbuilt, owner->parent->name) &&
            !map_has(&pass->named, owner->name))
            map_put(pass->arena, &pass->unbuilt, owner->name, owner);
        if (!map_has(&pass->unbuilt, owner->name))
            continue;
        pass->walk->setting->inherits |= owner->inventory->objects.len > 0;
        vec_each (object, &owner->inventory->objects)
            site_learn(sources_at(pass->walk, owner->target)->site, object);
    }
}

/* An assumed root may turn out to be applied by one of its own descendants. */
static const Object *root_definition(FluxCluster *walk, Arena *arena) {
    const Root *root = &walk->root;
    Site *site = sources_at(walk, walk->cluster.name)->site;
    const Object *rendered = root->assumed ? site_find(site, site_key_of(arena, root->definition->id)) : NULL;
    if (!rendered)
        return root->definition;
    const Node *manifest = object_manifest(rendered);
    bool same = str_eq(kustomization_path(arena, manifest), root_path(arena, root)) &&
                str_eq(node_str(manifest, "spec.sourceRef.name"), root->source->id.name);
    return same ? rendered : root->definition;
}

/* False if something was looked up before it was rendered. */
static bool run_pass(FluxCluster *walk) {
    Arena *arena = walk->setting->revisions.renderer->arena;
    Pass pass = {.arena = arena, .walk = walk, .fan_out = {.arena = arena}};

    walk->cluster.owners = (Owners){0};
    walk->cluster.owners_by_name = (Map){0};
    vec_each (entry, &walk->sites)
        site_begin_pass(((Sources *)entry.value)->site);
    enqueue(&pass, NULL, root_definition(walk, pass.arena));
    while (pass.queue.len > 0)
        run_round(&pass);
    learn_what_remains(&pass);
    vec_each (entry, &walk->sites)
        trace_questions(entry.value);

    vec_each (entry, &walk->sites) {
        if (((Sources *)entry.value)->site->stale)
            return false;
    }
    vec_each (owner, &walk->cluster.owners)
        if (owner_outdated_by_version((const FluxOwner *)owner))
            return false;
    return true;
}

void walk_cluster(FluxCluster *walk) {
    for (int pass = 1; !run_pass(walk) && pass < MOST_PASSES;)
        pass++;
    const Sources *sources = sources_at(walk, walk->cluster.name);
    walk->cluster.source_url = str_or(node_str(sources_root_spec(sources), "url"), NULL);
    walk->cluster.source_ref = sources_root_ref(sources);
    scopes_apply(walk);
}
