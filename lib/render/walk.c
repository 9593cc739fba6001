#include "render/walk.h"

#include "base/attempt.h"
#include "base/limits.h"
#include "base/path.h"
#include "render/ahead.h"
#include "render/clusters.h"
#include "render/fan_out.h"
#include "render/scopes.h"
#include "render/versions.h"

typedef VEC(Owner *) OwnerQueue;

typedef struct {
    Arena *arena;
    ClusterWalk *walk;
    OwnerQueue queue;
    Map queued;  /* the keys of all owners that have been */
    Map unbuilt; /* the keys of the owners that are failed or foreign */
    size_t objects;
    FanOut fan_out;
} WalkPass;

static Arena *arena_of(const ClusterWalk *walk) {
    return walk->fleet->renderer->arena;
}

ClusterWalk *cluster_walk(const Cluster *cluster) {
    return cluster && cluster->roots.len && owner_is_controller(cluster->roots.items[0])
               ? (ClusterWalk *)cluster
               : NULL;
}

ObjectIndex *walk_index(ClusterWalk *walk, const char *cluster) {
    ObjectIndex *index = MAP_ENSURE(arena_of(walk), &walk->indexes, cluster, ObjectIndex);
    index->arena = arena_of(walk);
    return index;
}

bool walk_is_root_source(const ClusterWalk *walk, const char *cluster, const char *key) {
    return walk->root.source && str_eq(cluster, walk->cluster.name) &&
           str_eq(key, index_key_of(arena_of(walk), walk->root.source->id));
}

bool walk_knows(const ClusterWalk *walk, const char *cluster, const char *key) {
    const ObjectIndex *index = map_get(&walk->indexes, cluster);
    return (index && map_has(&index->known, key)) || walk_is_root_source(walk, cluster, key);
}

/* The root's own source counts too, though it never has to be looked up. */
void walk_trace(const ClusterWalk *walk) {
    Arena *arena = arena_of(walk);
    Map *consulted = &walk->fleet->renderer->trace->consulted;
    if (walk->root.source)
        map_add(arena, consulted, index_key_of(arena, walk->root.source->id), NULL);
    vec_each (entry, &walk->indexes)
        vec_each (question, &((const ObjectIndex *)entry.value)->asked)
            map_add(arena, consulted, question.key, NULL);
}

static void forget_owners(Cluster *cluster) {
    cluster->roots = cluster->owners = (Owners){0};
    cluster->owners_by_key = (Map){0};
}

ClusterWalk *walk_carry_over(const ClusterWalk *walk, FleetRender *fleet) {
    ClusterWalk *copy = arena_copy(arena_of(walk), walk, sizeof *walk);
    copy->fleet = fleet;
    copy->previous = NULL;
    copy->indexes = (Map){0};
    forget_owners(&copy->cluster);
    vec_each (entry, &walk->indexes)
        map_put(arena_of(walk), &copy->indexes, entry.key, index_borrow(entry.value));
    return copy;
}

Owner *owner_read(Arena *arena, const Cluster *cluster, const Owner *parent, const Object *definition) {
    Owner *owner = owner_new(arena, reconciler_of_owner(definition->id), cluster, parent, definition);
    owner->reconciler->read_spec(arena, owner);
    return owner;
}

bool owner_is_ready(ClusterWalk *walk, const Owner *owner) {
    return !owner->reconciler->is_ready || owner->reconciler->is_ready(walk, owner);
}

void walk_render(ClusterWalk *walk, Owner *owner) {
    owner->reconciler->render(walk, owner);
    if (owner->depth <= limits.include_depth)
        return;
    Error err = error_in(arena_of(walk));
    error_set(&err, ERROR_LIMIT, owner->definition->at,
              "%ss apply each other more than %lld deep (limits.include_depth)", owner->reconciler->kind,
              (long long)limits.include_depth);
    owner->inventory = inventory_failed(arena_of(walk), &err);
}

static void enqueue(WalkPass *pass, const Owner *parent, const Object *definition) {
    if (!map_add(pass->arena, &pass->queued, definition->key, NULL))
        return;
    Owner *owner = owner_read(pass->arena, &pass->walk->cluster, parent, definition);
    vec_push(pass->arena, &pass->queue, owner);
    fan_out_expect(&pass->fan_out, owner);
}

void check_object_count(size_t count) {
    if ((int64_t)count > limits.objects)
        abandon(ERROR_LIMIT, "more than %lld objects are rendered (limits.objects)",
                (long long)limits.objects);
}

/* What an owner costs even if it renders next to nothing. */
enum { OBJECTS_PER_OWNER = 20 };

static void visit(WalkPass *pass, Owner *owner) {
    ClusterWalk *walk = pass->walk;
    attempt_progress(owner->definition->at.file);
    int64_t bytes_before = (int64_t)arena_bytes_in_use();
    walk_render(walk, owner);
    fan_out_check(&pass->fan_out, owner, (int64_t)arena_bytes_in_use() - bytes_before);
    const Inventory *inventory = owner->inventory;
    check_object_count(pass->objects += OBJECTS_PER_OWNER + inventory->objects.len);
    cluster_add_owner(pass->arena, &walk->cluster, owner);
    if (inventory->state >= INVENTORY_FOREIGN)
        map_put(pass->arena, &pass->unbuilt, owner->key, NULL);

    ObjectIndex *index = walk_index(walk, owner->target);
    bool local = owner_is_local(owner);
    vec_each (object, &inventory->objects) {
        index_learn(index, object);
        if (local)
            versions_learn(&walk->cluster, object);
        if (reconciler_of_owner(object->id))
            enqueue(pass, owner, object);
    }
}

/* Returns those that it skipped. */
static OwnerQueue visit_all(WalkPass *pass, const OwnerQueue *owners, bool skips_unready) {
    RenderAhead ahead = {pass->walk, owners->items, owners->len, .skips_unready = skips_unready};
    OwnerQueue skipped = {0};
    vec_each (owner, owners) {
        render_ahead_step(&ahead);
        if (!skips_unready || owner_is_ready(pass->walk, owner))
            visit(pass, owner);
        else
            vec_push(pass->arena, &skipped, owner);
    }
    return skipped;
}

/* Renders those of the queue that are ready, or else all of it. */
static void run_round(WalkPass *pass) {
    OwnerQueue round = pass->queue;
    pass->queue = (OwnerQueue){0};
    OwnerQueue waiting = visit_all(pass, &round, true);
    if (waiting.len < round.len)
        vec_append(pass->arena, &pass->queue, &waiting);
    else
        visit_all(pass, &waiting, false);
}

/* What an owner applied before it stopped building is still in the cluster, and others still use
 * it. Without this their variables would turn unknown, and their objects would seem renamed. */
static void learn_what_remains(WalkPass *pass) {
    const Cluster *previous = pass->walk->previous;
    if (!previous || pass->unbuilt.len == 0)
        return;
    vec_each (owner, &previous->owners) {
        if (owner->parent && map_has(&pass->unbuilt, owner->parent->key) &&
            !map_has(&pass->queued, owner->key))
            map_put(pass->arena, &pass->unbuilt, owner->key, NULL);
        if (!map_has(&pass->unbuilt, owner->key))
            continue;
        pass->walk->fleet->fleet.inherits |= owner->inventory->objects.len > 0;
        vec_each (object, &owner->inventory->objects)
            index_learn(walk_index(pass->walk, owner->target), object);
    }
}

/* An assumed root may turn out to be applied by one of its own descendants. */
static const Object *root_definition(ClusterWalk *walk, Arena *arena) {
    const Object *assumed = walk->root.definition;
    ObjectIndex *index = walk_index(walk, walk->cluster.name);
    const Object *rendered = walk->root.assumed ? index_find(index, index_key_of(arena, assumed->id)) : NULL;
    if (!rendered)
        return assumed;
    const Owner *ours = owner_read(arena, &walk->cluster, NULL, assumed);
    const Owner *theirs = owner_read(arena, &walk->cluster, NULL, rendered);
    return str_eq(ours->path, theirs->path) && str_eq(path_base(ours->source), path_base(theirs->source))
               ? rendered
               : assumed;
}

/* False if something was looked up before it was rendered. */
static bool run_pass(ClusterWalk *walk) {
    WalkPass pass = {.arena = arena_of(walk), .walk = walk, .fan_out = {.arena = arena_of(walk)}};
    forget_owners(&walk->cluster);
    vec_each (entry, &walk->indexes)
        index_begin_pass(entry.value);
    enqueue(&pass, NULL, root_definition(walk, pass.arena));
    vec_each (definition, &walk->root.others)
        enqueue(&pass, NULL, definition);
    while (pass.queue.len > 0)
        run_round(&pass);
    learn_what_remains(&pass);
    vec_push(pass.arena, &walk->unbuilt, pass.unbuilt);
    walk_trace(walk);

    vec_each (entry, &walk->indexes)
        if (((const ObjectIndex *)entry.value)->stale)
            return false;
    vec_each (owner, &walk->cluster.owners)
        if (owner->reconciler->is_outdated && owner->reconciler->is_outdated(owner))
            return false;
    return true;
}

void walk_cluster(ClusterWalk *walk) {
    walk->as_rendered.len = 0;
    for (int pass = 1; !run_pass(walk) && pass < MOST_PASSES;)
        pass++;
    vec_each (owner, &walk->cluster.owners)
        vec_push(arena_of(walk), &walk->as_rendered, owner->inventory);
    scopes_apply(walk);
}

/* See learn_what_remains. */
static bool anything_remains(const ClusterWalk *trial, const Cluster *previous) {
    vec_each_ref (unbuilt, &trial->unbuilt)
        vec_each (entry, unbuilt) {
            const Owner *was = cluster_find_owner(previous, entry.key);
            if (was && was->inventory->objects.len > 0)
                return true;
        }
    return false;
}

static void add_keys(Arena *arena, Map *map, const Map *more) {
    vec_each (entry, more)
        map_add(arena, map, entry.key, entry.value);
}

static bool start_alike(const ClusterWalk *a, const ClusterWalk *b) {
    return a->root.definition == b->root.definition && a->root.source == b->root.source &&
           str_eq(a->cluster.name, b->cluster.name) && str_eq(a->cluster.root, b->cluster.root);
}

bool walk_take_over(ClusterWalk *trial, const ClusterWalk *walk) {
    if (!start_alike(trial, walk) ||
        (walk->previous && (trial->asks_previous || anything_remains(trial, walk->previous))))
        return false;
    /* The owners point to the trial's cluster, so that is the one to keep. */
    const ClusterWalk found = *trial;
    *trial = *walk;
    trial->indexes = found.indexes;
    trial->cluster.flux = found.cluster.flux;
    trial->cluster.kubernetes = found.cluster.kubernetes;
    trial->cluster.roots = found.cluster.roots;
    trial->cluster.owners = found.cluster.owners;
    trial->cluster.owners_by_key = found.cluster.owners_by_key;
    vec_each (owner, &trial->cluster.owners)
        ((Owner *)owner)->inventory = found.as_rendered.items[owner_index];
    add_keys(arena_of(walk), &walk->fleet->followed, &found.fleet->followed);
    add_keys(arena_of(walk), &walk->fleet->followed_of_tenant, &found.fleet->followed_of_tenant);
    scopes_apply(trial);
    return true;
}
