#include "render/revise.h"

#include "base/path.h"
#include "reconcilers/flux/evidence.h"
#include "reconcilers/flux/owner.h"
#include "render/scopes.h"
#include "render/versions.h"
#include "snapshot/ignore.h"
#include "snapshot/readset.h"

/* Beyond this the renders cost more than a walk, which also stops a fan-out early (render/fan_out.h). */
enum { MOST_RENDERS = 16 };

typedef struct {
    Arena *arena;
    const Trace *trace;
    FileChanges edits;
    Map edited;   /* by origin: NULL, or a ReadSet that has been seen to hold the file */
    Owners stale; /* those that read one */
    FluxFleet *state;
} Revision;

static bool same_strings(const Strings *a, const Strings *b) {
    vec_each (text, a)
        if (text_index >= b->len || !str_eq(text, b->items[text_index]))
            return false;
    return a->len == b->len;
}

static bool asks_the_same(const FluxFleet *earlier, const RenderRequest *request) {
    const Revisions *was = &earlier->setting.revisions;
    vec_each (ref, &request->moved) {
        const Ref *same = refs_find(&was->moved, ref.name);
        if (!same || !str_eq(same->id, ref.id))
            return false;
    }
    return request->moved.len == was->moved.len && str_eq(request->ref, was->ref) &&
           same_strings(&request->roots, &earlier->only) && request->is_tenant == earlier->is_tenant &&
           !request->tenant && !was->tenant;
}

static bool same_references(Arena *arena, FileChange edit) {
    const char *dir = path_dir(arena, edit.path);
    const Overlay *before = overlay_read(dir, edit.before), *after = overlay_read(dir, edit.after);
    return before->component == after->component && same_strings(&before->included, &after->included) &&
           same_strings(&before->used, &after->used);
}

static bool may_shape_clusters(FileChange edit) {
    return !edit.before || !edit.after || edit.before->kind != ENTRY_FILE || edit.after->kind != ENTRY_FILE ||
           is_ignore_file(edit.after) || may_hold_evidence(edit.before) || may_hold_evidence(edit.after);
}

static bool reads_an_edit(Revision *revision, const ReadSet *reads) {
    bool found = false;
    for (size_t i = 0; reads && i < reads->all.len; i++) {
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

/* Whether a walk would make the same of either version of an object. */
static bool leads_the_same_way(const Revision *revision, const Object *old, const Object *new) {
    Identity id = old->id;
    bool equal = digest_eq(old->digest, new->digest);
    if (identity_is(id, GROUP_FLUX_KUSTOMIZE, "Kustomization") || is_artifact_generator(id) ||
        (site_keeps(id) && map_has(&revision->trace->consulted, site_key_of(revision->arena, id))))
        return equal && node_identical(object_manifest(old), object_manifest(new));
    if (identity_is(id, GROUP_CRD, "CustomResourceDefinition"))
        return equal || (same_at(old, new, "spec.scope") && same_at(old, new, "spec.names.kind"));
    return equal || versions_agree(old, new);
}

static bool same_shape(const Revision *revision, const Inventory *old, const Inventory *new) {
    if (!new->reads || new->state != old->state || new->objects.len != old->objects.len ||
        !only_contents_differ(old->reads, new->reads))
        return false;
    vec_each (object, &old->objects) {
        const Object *successor = new->objects.items[object_index];
        if (object != successor &&
            !(str_eq(object->key, successor->key) && leads_the_same_way(revision, object, successor)))
            return false;
    }
    return true;
}

static bool render_again(const Revision *revision, FluxCluster *walk, FluxOwner *owner) {
    const Inventory *old = owner->owner.inventory;
    const Inventory *new = scopes_correct(walk, owner_inventory(owner, map_get(&walk->sites, owner->site)));
    if (!same_shape(revision, old, new))
        return false;
    owner->owner.inventory = new;
    Site *site = ((Sources *)map_get(&walk->sites, owner->owner.target))->site;
    vec_each (object, &old->objects)
        site_replace(site, object, new->objects.items[object_index]);
    return true;
}

static FluxCluster *copy_without_owners(const Revision *revision, const FluxCluster *old) {
    Arena *arena = revision->arena;
    FluxCluster *walk = arena_copy(arena, old, sizeof *old);
    walk->setting = &revision->state->setting;
    walk->previous = NULL;
    walk->cluster.owners = (Owners){0};
    walk->cluster.owners_by_name = walk->sites = (Map){0};
    vec_each (site, &old->sites)
        map_put(arena, &walk->sites, site.key, sources_carry_over(site.value, walk->setting));
    return walk;
}

static bool is_stale(const Revision *revision, const Owner *owner) {
    vec_each (stale, &revision->stale)
        if (stale == owner)
            return true;
    return false;
}

static bool revise_cluster(const Revision *revision, const FluxCluster *old) {
    Arena *arena = revision->arena;
    FluxCluster *walk = copy_without_owners(revision, old);
    Cluster *cluster = &walk->cluster;
    vec_each (was, &old->cluster.owners) {
        if (was->kind != OWNER_FLUX)
            continue;
        FluxOwner *owner = arena_copy(arena, was, sizeof *owner);
        owner->owner.cluster = cluster;
        owner->owner.parent = was->parent ? cluster_owner(cluster, was->parent->name) : NULL;
        if (is_stale(revision, was) && !render_again(revision, walk, owner))
            return false;
        vec_push(arena, &cluster->owners, &owner->owner);
        map_put(arena, &cluster->owners_by_name, was->name, &owner->owner);
    }
    vec_push(arena, &revision->state->walks, walk);
    map_put(arena, &revision->state->names, cluster->name, walk);
    return true;
}

static bool only_owners_notice(Revision *revision, const Snapshot *before, const Snapshot *after) {
    revision->edits = snapshot_diff(revision->arena, before, after);
    vec_each (edit, &revision->edits) {
        if (may_shape_clusters(edit))
            return false;
        map_put(revision->arena, &revision->edited, edit.before->origin, NULL);
    }
    vec_each (reads, &revision->trace->renders)
        if (reads_an_edit(revision, reads))
            return false;
    const Entry *layout = snapshot_find(after, LAYOUT_FILE);
    return !layout || !map_has(&revision->edited, layout->origin);
}

static bool few_owners_notice(Revision *revision, const FluxFleet *earlier) {
    vec_each (walk, &earlier->walks)
        vec_each (owner, &walk->cluster.owners)
            if (owner->kind == OWNER_FLUX && reads_an_edit(revision, owner->inventory->reads))
                vec_push(revision->arena, &revision->stale, owner);
    return revision->stale.len <= MOST_RENDERS;
}

/* Discovery goes by what kustomization files refer to. Only one that an owner reads is surely parsed. */
static bool overlays_hold(const Revision *revision) {
    vec_each (edit, &revision->edits)
        if (is_overlay_file(edit.after) &&
            !(map_get(&revision->edited, edit.before->origin) && same_references(revision->arena, edit)))
            return false;
    return true;
}

void revise_prepare(FluxFleet *state) {
    Arena *scratch = arena_new(state->setting.revisions.renderer->arena, "render");
    Map seen = {0};
    vec_each (walk, &state->walks)
        vec_each (owner, &walk->cluster.owners)
            map_add(scratch, &seen, map_address_key(scratch, owner->inventory->reads), NULL);
    size_t kept = 0;
    vec_each (reads, &state->trace.renders)
        if (map_add(scratch, &seen, map_address_key(scratch, reads), NULL))
            state->trace.renders.items[kept++] = reads;
    state->trace.renders.len = kept;
    arena_free(scratch);
}

FluxFleet *revise_fleet(const FluxFleet *earlier, const RenderRequest *request) {
    Renderer *renderer = earlier->setting.revisions.renderer;
    Revision revision = {.arena = renderer->arena, .trace = &earlier->trace};
    if (earlier->fleet.inherits || earlier->trace.generates || earlier->walks.len == 0 ||
        !asks_the_same(earlier, request) ||
        !only_owners_notice(&revision, earlier->fleet.snapshot, request->tree) ||
        !few_owners_notice(&revision, earlier) || !overlays_hold(&revision))
        return NULL;
    FluxFleet *state = revision.state = clusters_begin(renderer, request);
    state->trace = earlier->trace;
    vec_each (ref, &earlier->fleet.followed_refs)
        map_put(revision.arena, &state->setting.followed, ref, ref);
    vec_each (walk, &earlier->walks)
        if (!revise_cluster(&revision, walk))
            return NULL;
    return state;
}
