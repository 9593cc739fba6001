#include "render/revise.h"

#include "base/path.h"
#include "render/scopes.h"
#include "render/versions.h"
#include "snapshot/readset.h"

/* Beyond this the renders cost more than a walk, which also stops a fan-out early (render/fan_out.h). */
enum { MOST_RENDERS = 16 };

typedef struct {
    Arena *arena;
    const RenderTrace *trace;
    FileChanges edits;
    Map edited;   /* by origin: NULL, or a ReadSet that has been seen to hold the file */
    Owners stale; /* those that read one */
    FleetRender *render;
    const Cluster *cluster; /* the earlier one that is being revised */
} FleetRevision;

static bool asks_the_same(const FleetRender *earlier, const RenderRequest *request) {
    const RenderRequest *was = &earlier->request;
    vec_each (ref, &request->moved) {
        const Ref *same = refs_find(&was->moved, ref.name);
        if (!same || !str_eq(same->id, ref.id))
            return false;
    }
    return request->moved.len == was->moved.len && str_eq(request->ref, was->ref) &&
           strings_equal(&request->roots, &was->roots) && request->is_tenant == was->is_tenant &&
           !request->tenant && !was->tenant;
}

static bool is_edit_of_file(FileChange edit) {
    return edit.before && edit.after && edit.before->kind == ENTRY_FILE && edit.after->kind == ENTRY_FILE;
}

/* Returns how many of the reads, from the first on, can be of an edited file. */
static size_t reads_in_question(const FleetRevision *revision, const ReadSet *reads) {
    enum { FEW_EDITS = 8 };
    if (!digest_known(reads->main_dir.content) || revision->edited.len > FEW_EDITS)
        return reads->all.len;
    vec_each (edit, &revision->edited)
        if (path_within(reads->main_dir.origin, edit.key))
            return reads->all.len;
    return reads->outside_count;
}

static bool reads_an_edit(FleetRevision *revision, const ReadSet *reads) {
    bool found = false;
    for (size_t i = 0, count = reads ? reads_in_question(revision, reads) : 0; i < count; i++) {
        const Read *read = &reads->all.items[i];
        if (read_is_of_file(read) && map_has(&revision->edited, read->origin)) {
            map_put(revision->arena, &revision->edited, read->origin, reads);
            found = true;
        }
    }
    return found;
}

/* If no content differs, the owner reads another ref; but discovery may have read this one. */
static bool only_contents_differ(const ReadSet *a, const ReadSet *b) {
    bool differs = false;
    vec_each (read, &a->all) {
        const Read *other = read_index < b->all.len ? &b->all.items[read_index] : NULL;
        if (!other || !str_eq(read.path, other->path) || read_is_of_file(&read) != read_is_of_file(other))
            return false;
        differs |= !digest_eq(read.content, other->content);
    }
    return differs && a->all.len == b->all.len;
}

static bool same_at(const Object *a, const Object *b, const char *path) {
    return node_equal(node_at(object_manifest(a), path), node_at(object_manifest(b), path));
}

/* Whether a walk looked the object up, or might have under the keys that it has now. */
static bool was_consulted(const FleetRevision *revision, const Object *old, const Object *new) {
    Strings keys = index_keys_for(revision->arena, old), new_keys = index_keys_for(revision->arena, new);
    vec_each (key, &keys)
        if (str_eq(key, INDEX_UNNAMED) || map_has(&revision->trace->consulted, key))
            return true;
    return !strings_equal(&keys, &new_keys);
}

/* Whether a walk would make the same of either version of an object. */
static bool leads_the_same_way(const FleetRevision *revision, const Object *old, const Object *new) {
    Identity id = old->id;
    bool equal = digest_eq(old->digest, new->digest);
    const Owner *defined = reconciler_of_owner(id) ? cluster_find_owner(revision->cluster, old->key) : NULL;
    bool is_release = defined && defined->chart && defined->parent; /* see read_again */
    if ((reconciler_of_owner(id) && !is_release) || was_consulted(revision, old, new))
        return equal && node_identical(object_manifest(old), object_manifest(new));
    if (identity_is(id, GROUP_CRD, "CustomResourceDefinition"))
        return equal || (same_at(old, new, "spec.scope") && same_at(old, new, "spec.names.kind"));
    return equal || versions_agree(old, new);
}

static bool same_shape(const FleetRevision *revision, const Inventory *old, const Inventory *new) {
    if (new->state != old->state || new->objects.len != old->objects.len)
        return false;
    vec_each (object, &old->objects) {
        const Object *successor = new->objects.items[object_index];
        if (object != successor &&
            !(str_eq(object->key, successor->key) && leads_the_same_way(revision, object, successor)))
            return false;
    }
    return true;
}

static bool replace_inventory(const FleetRevision *revision, ClusterWalk *walk, Owner *owner,
                              const Inventory *old, const Inventory *new) {
    if (!same_shape(revision, old, new))
        return false;
    owner->inventory = new;
    ObjectIndex *index = walk_index(walk, owner->target);
    vec_each (object, &old->objects)
        index_replace(index, object, new->objects.items[object_index]);
    return true;
}

static bool render_again(const FleetRevision *revision, ClusterWalk *walk, Owner *owner) {
    const Inventory *old = owner->inventory;
    const Inventory *new = scopes_correct(walk, owner->reconciler->render_again(walk, owner));
    return new->reads &&only_contents_differ(old->reads, new->reads) &&
           replace_inventory(revision, walk, owner, old, new);
}

/* The definition that the release's new parent has, if that is not the one that it had; else NULL. */
static const Object *edited_definition(const Owner *was, const Owner *parent) {
    if (!was->chart || !parent || parent->inventory == was->parent->inventory)
        return NULL;
    const Object *definition = inventory_find(parent->inventory, was->definition->id);
    return definition == was->definition ? NULL : definition;
}

/* Many commits edit a release's values, and a chart seldom defines anything that the walk follows. */
static bool read_again(const FleetRevision *revision, ClusterWalk *walk, Owner *owner,
                       const Object *definition) {
    Owner was = *owner;
    *owner = *owner_read(revision->arena, was.cluster, was.parent, definition);
    if (!str_eq(owner->target, was.target))
        return false;
    walk_render(walk, owner);
    return owner->chart && str_eq(owner->source, was.source) && str_eq(owner->path, was.path) &&
           replace_inventory(revision, walk, owner, was.inventory, scopes_correct(walk, owner->inventory));
}

/* Later revisions go by the earlier trace, so it has to hold all that this one has looked up. */
static bool asked_nothing_new(const FleetRevision *revision, const ClusterWalk *walk) {
    vec_each (entry, &walk->indexes)
        vec_each (question, &((const ObjectIndex *)entry.value)->asked)
            if (!map_has(&revision->trace->consulted, question.key))
                return false;
    return true;
}

static bool is_stale(const FleetRevision *revision, const Owner *owner) {
    vec_each (stale, &revision->stale)
        if (stale == owner)
            return true;
    return false;
}

static bool revise_cluster(FleetRevision *revision, const ClusterWalk *old) {
    revision->cluster = &old->cluster;
    Arena *arena = revision->arena;
    ClusterWalk *walk = walk_carry_over(old, revision->render);
    Cluster *cluster = &walk->cluster;
    vec_each (was, &old->cluster.owners) {
        if (!owner_is_controller(was))
            continue;
        Owner *owner = arena_copy(arena, was, sizeof *owner);
        owner->cluster = cluster;
        owner->parent = was->parent ? cluster_find_owner(cluster, was->parent->key) : NULL;
        const Object *definition = edited_definition(was, owner->parent);
        if (definition ? !read_again(revision, walk, owner, definition)
                       : is_stale(revision, was) && !render_again(revision, walk, owner))
            return false;
        cluster_add_owner(arena, cluster, owner);
    }
    vec_push(arena, &revision->render->walks, walk);
    map_put(arena, &revision->render->clusters, cluster->name, cluster);
    return asked_nothing_new(revision, walk);
}

static bool only_owners_notice(FleetRevision *revision, const Snapshot *before, const Snapshot *after) {
    revision->edits = snapshot_diff(before, after);
    vec_each (edit, &revision->edits) {
        if (!is_edit_of_file(edit))
            return false;
        map_put(revision->arena, &revision->edited, edit.before->origin, NULL);
    }
    vec_each (reads, &revision->trace->renders)
        if (reads_an_edit(revision, reads))
            return false;
    const Entry *layout = snapshot_find(after, LAYOUT_FILE);
    return !layout || !map_has(&revision->edited, layout->origin);
}

static bool few_owners_notice(FleetRevision *revision, const FleetRender *earlier) {
    vec_each (walk, &earlier->walks)
        vec_each (owner, &walk->cluster.owners)
            if (owner_is_controller(owner) && reads_an_edit(revision, owner->inventory->reads))
                vec_push(revision->arena, &revision->stale, owner);
    return revision->stale.len <= MOST_RENDERS;
}

static bool roots_stay(const FleetRevision *revision) {
    vec_each (edit, &revision->edits)
        each_reconciler (reconciler)
            if (reconciler->may_move_roots &&
                reconciler->may_move_roots(revision->arena, edit,
                                           map_get(&revision->edited, edit.before->origin)))
                return false;
    return true;
}

void revise_prepare(FleetRender *render) {
    Arena *scratch = arena_new(render->renderer->arena, "render");
    PointerMap seen = {0};
    vec_each (walk, &render->walks)
        vec_each (owner, &walk->cluster.owners)
            pointer_map_add(scratch, &seen, owner->inventory->reads, NULL);
    size_t kept = 0;
    vec_each (reads, &render->trace.renders)
        if (pointer_map_add(scratch, &seen, reads, NULL))
            render->trace.renders.items[kept++] = reads;
    render->trace.renders.len = kept;
    arena_free(scratch);
}

FleetRender *revise_fleet(const FleetRender *earlier, const RenderRequest *request) {
    Renderer *renderer = earlier->renderer;
    FleetRevision revision = {.arena = renderer->arena, .trace = &earlier->trace};
    if (earlier->fleet.inherits || earlier->trace.incomplete || earlier->walks.len == 0 ||
        !asks_the_same(earlier, request) ||
        !only_owners_notice(&revision, earlier->fleet.snapshot, request->tree) ||
        !few_owners_notice(&revision, earlier) || !roots_stay(&revision))
        return NULL;
    FleetRender *render = revision.render = render_begin(renderer, request);
    render->trace = earlier->trace;
    vec_each (ref, &earlier->fleet.followed_refs)
        map_put(revision.arena, &render->followed, ref, ref);
    vec_each (walk, &earlier->walks)
        if (!revise_cluster(&revision, walk))
            return NULL;
    return render;
}
