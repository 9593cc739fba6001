#include "checks/unseen.h"

#include "base/path.h"
#include "render/index.h"

/* What would let custody see the part that a remark speaks of. */
static const char *remedy_for(const Owner *owner, const Remark *remark) {
    const char *own = owner->reconciler->remedy ? owner->reconciler->remedy(owner, remark) : NULL;
    if (own)
        return str_or(own, NULL);
    if (strstr(remark->subject, "${"))
        return "give the variable under `vars` in the config";
    if (!*owner->source)
        return NULL;
    if (!str_eq(remark->subject, owner->source))
        return "commit what it takes from elsewhere to this repository";
    if (owner_lacks_source(owner))
        return "commit its source, and push the ref that the source selects";
    return str_starts(owner->source, "GitRepository/")
               ? "list its repository under `sources` in the server's config"
               : "name the directory of its artifact under `artifacts` in the config";
}

UnseenOwner owner_as_unseen(Arena *arena, const Owner *owner) {
    UnseenOwner unseen = {.cluster = owner->target, .owner = owner->name, .definition = owner->definition};
    if (!owner->inventory) {
        unseen.reason = owner->reconciler->unseen;
    } else if (owner->inventory->state == INVENTORY_FAILED) {
        unseen.reason = str_format(arena, "it does not build: %s", error_format(&owner->inventory->failure));
        unseen.remedy = "repair its build";
    } else {
        vec_each_ref (remark, &owner->inventory->remarks)
            if (remark_is_unseen(remark) && !unseen.reason) {
                unseen.reason = remark->message;
                unseen.remedy = remedy_for(owner, remark);
            }
    }
    return unseen;
}

static bool is_unrendered(const Owner *parent, const Object *object) {
    const Reconciler *reconciler = reconciler_for(object->id);
    return reconciler && reconciler->unseen && !cluster_find_owner(parent->cluster, object->key);
}

/* The owner that an object of such a kind stands for. It has no inventory. */
static Owner *unrendered_owner(Arena *arena, const Owner *parent, const Object *definition) {
    return owner_new(arena, reconciler_for(definition->id), parent->cluster, parent, definition);
}

UnseenOwners unseen_in_cluster(Arena *arena, const Cluster *cluster, size_t *total) {
    UnseenOwners all = {0};
    *total = cluster->owners.len;
    vec_each (owner, &cluster->owners) {
        UnseenOwner unseen = owner_as_unseen(arena, owner);
        if (unseen.reason)
            vec_push(arena, &all, unseen);
        vec_each (object, &owner->inventory->objects)
            if (is_unrendered(owner, object)) {
                vec_push(arena, &all, owner_as_unseen(arena, unrendered_owner(arena, owner, object)));
                ++*total;
            }
    }
    return all;
}

typedef struct {
    Arena *arena;
    const Plan *plan;
    Map changed;    /* objects that can be looked up, by cluster and by both their key and their index keys */
    Strings unread; /* the changed files that no changed owner reads */
    Map listed;
    UnseenOwners found;
} UnseenSearch;

static const char *in_cluster(const UnseenSearch *search, const char *cluster, const char *key) {
    return str_concat(search->arena, WORDS(cluster, "\n", key));
}

static void list_owner(UnseenSearch *search, const Owner *owner) {
    UnseenOwner unseen = owner_as_unseen(search->arena, owner);
    if (unseen.reason &&
        map_add(search->arena, &search->listed, in_cluster(search, owner->target, owner->key), NULL))
        vec_push(search->arena, &search->found, unseen);
}

/* A move that keeps the object as it is does nothing to what the object makes. */
static bool has_effect(const Change *change) {
    return !change->before || !change->after || outcome_loses(change->outcome) || change->reinstall ||
           !digest_eq(change->before->digest, change->after->digest);
}

static void note_change(UnseenSearch *search, const Change *change) {
    Arena *arena = search->arena;
    const Owner *owner = change->to ? change->to : change->from;
    const Object *object = change->after ? change->after : change->before;
    if (!has_effect(change) || !owner_is_applied(owner))
        return;
    if (is_unrendered(owner, object))
        list_owner(search, unrendered_owner(arena, owner, object));
    Strings keys = reconciler_for(object->id) ? (Strings){0} : index_keys_for(arena, object);
    if (keys.len)
        vec_push(arena, &keys, object->key);
    vec_each (key, &keys)
        map_put(arena, &search->changed, in_cluster(search, change->cluster, key), NULL);
}

static bool reads_file(const Owner *owner, const char *path) {
    const ReadSet *reads = owner->inventory ? owner->inventory->reads : NULL;
    for (size_t i = 0; reads && i < reads->all.len; i++)
        if (str_eq(reads->all.items[i].origin, path))
            return true;
    return false;
}

/* An artifact may be made from any directory, so the path need not start at the top. */
static bool may_build_file(Arena *arena, const Owner *owner, const char *path) {
    bool failed = owner->inventory && owner->inventory->state == INVENTORY_FAILED;
    if (!*owner->path)
        return failed && !owner->chart;
    if (failed && reads_file(owner, path))
        return true;
    if (str_starts(owner->source, "GitRepository/"))
        return path_within(owner->path, path) != NULL;
    return strstr(str_format(arena, "/%s", path), str_format(arena, "/%s/", owner->path)) != NULL;
}

static bool may_read_a_changed_file(const Plan *plan, const Inventory *inventory) {
    vec_each_ref (remark, &inventory->remarks)
        for (size_t i = 0; remark->kind == REMARK_MAY_READ && i < plan->files.len; i++)
            if (path_within(remark->subject, plan->files.items[i].path))
                return true;
    return false;
}

static bool is_fed(const UnseenSearch *search, const Owner *owner) {
    const char *cluster = owner_controller_cluster(owner);
    if (map_has(&search->changed, in_cluster(search, cluster, owner->source)))
        return true;
    vec_each (key, &owner->inputs)
        if (map_has(&search->changed, in_cluster(search, cluster, key)))
            return true;
    if (owner->inventory && may_read_a_changed_file(search->plan, owner->inventory))
        return true;
    if (owner->inventory && owner->inventory->state == INVENTORY_PARTIAL)
        return false;
    vec_each (path, &search->unread)
        if (may_build_file(search->arena, owner, path))
            return true;
    return false;
}

static void list_fed_definitions(UnseenSearch *search, const Owner *parent, const ObjectFilter *kinds) {
    const Objects *objects = inventory_candidates(parent->inventory, kinds);
    vec_each (object, objects) {
        const Reconciler *reconciler = reconciler_for(object->id);
        if (!reconciler || !reconciler->read_inputs || !is_unrendered(parent, object))
            continue;
        Owner *owner = unrendered_owner(search->arena, parent, object);
        reconciler->read_inputs(search->arena, owner);
        if (is_fed(search, owner))
            list_owner(search, owner);
    }
}

/* A build that the push breaks is an error already. */
static bool starts_to_fail(const Plan *plan, const Owner *owner) {
    const Owner *before =
        owner->inventory->state == INVENTORY_FAILED ? fleet_owner(plan->before, owner) : owner;
    return !before || before->inventory->state != owner->inventory->state;
}

static void list_fed(UnseenSearch *search, const Cluster *cluster) {
    ObjectFilter kinds = {0};
    each_reconciler (reconciler)
        object_filter_add_kind(&kinds, reconciler->kind);
    vec_each (owner, &cluster->owners) {
        if (owner->inventory->state != INVENTORY_WHOLE && !starts_to_fail(search->plan, owner) &&
            is_fed(search, owner))
            list_owner(search, owner);
        if (owner_is_applied(owner))
            list_fed_definitions(search, owner, &kinds);
    }
}

static bool reads_a_changed_file(const Plan *plan, const Owner *owner) {
    vec_each (file, &plan->files)
        if (reads_file(owner, file.path))
            return true;
    return false;
}

/* A child that a failing owner hides is in the plan, and in neither fleet. */
static void list_failing_ancestor(UnseenSearch *search, const Owner *hidden) {
    const Owner *shown = NULL;
    for (const Owner *above = hidden->parent; above && !shown; above = above->parent)
        shown = fleet_owner(search->plan->after, above);
    if (shown && reads_a_changed_file(search->plan, hidden))
        list_owner(search, shown);
}

static void list_changed(UnseenSearch *search, OwnerPair pair) {
    const Plan *plan = search->plan;
    if (pair.after && starts_to_fail(plan, pair.after))
        return;
    if (pair.after)
        list_owner(search, pair.after);
    else if (!fleet_owner(plan->before, pair.before))
        list_failing_ancestor(search, pair.before);
    /* A repair, or the arrival of a source, is judged against what the owner last applied. */
    if (pair.before && pair.before->inventory->state != INVENTORY_FAILED &&
        !(pair.after && owner_lacks_source(pair.before)) &&
        (pair.after || fleet_owner(plan->before, pair.before)))
        list_owner(search, pair.before);
}

UnseenOwners unseen_in_plan(Arena *arena, const Plan *plan) {
    UnseenSearch search = {.arena = arena, .plan = plan};
    vec_each (pair, &plan->owners)
        list_changed(&search, pair);
    vec_each_ref (change, &plan->changes)
        note_change(&search, change);
    Map read = plan_files_read(arena, plan);
    vec_each (file, &plan->files)
        if (!map_has(&read, file.path))
            vec_push(arena, &search.unread, file.path);
    if (search.changed.len || plan->files.len)
        vec_each (cluster, &plan->after->clusters)
            list_fed(&search, cluster);
    return search.found;
}
