#include "render/scopes.h"

#include "base/buf.h"
#include "openapi/scope.h"
#include "render/clusters.h"
#include "render/definitions.h"

/* Valid until the buffer is used again. */
static const char *kind_key(Buf *key, const char *group, const char *kind) {
    buf_truncate(key, 0);
    buf_add_str(key, kind);
    buf_add_char(key, '.');
    buf_add_str(key, group);
    return key->data;
}

/* The kinds of unknown scope of which the cluster has an object with a namespace. */
static Map kinds_of_unknown_scope(Arena *arena, const Cluster *cluster) {
    Map kinds = {0};
    Buf key = buf_new(arena);
    vec_each (owner, &cluster->owners) {
        vec_each (object, &owner->inventory->objects) {
            Identity id = object->id;
            if (*id.namespace && *id.group && !map_has(&kinds, kind_key(&key, id.group, id.kind)) &&
                openapi_scope(id.group, id.kind) == SCOPE_UNKNOWN)
                map_put(arena, &kinds, str_copy(arena, key.data), id.group);
        }
    }
    return kinds;
}

static Map cluster_scoped_kinds(Renderer *renderer, const Cluster *cluster) {
    Arena *arena = renderer->arena;
    Objects definitions = {0};
    ObjectFilter wanted = object_filter_of_kinds(WORDS("CustomResourceDefinition"));
    vec_each (owner, &cluster->owners) {
        const Objects *objects = inventory_candidates(owner->inventory, &wanted);
        vec_each (object, objects)
            if (identity_is(object->id, GROUP_CRD, "CustomResourceDefinition"))
                vec_push(arena, &definitions, object);
    }
    Map unknown = definitions.len ? kinds_of_unknown_scope(arena, cluster) : (Map){0}, groups = {0},
        kinds = {0};
    vec_each (kind, &unknown)
        map_put(arena, &groups, kind.value, kind.value);
    Buf key = buf_new(arena);
    vec_each (object, &definitions) {
        /* A CRD's name ends in its group, which spares loading the others. */
        const char *group = strchr(object->id.name, '.');
        const DefinedKind *defined =
            group && map_has(&groups, group + 1) ? defined_kind(renderer, object) : NULL;
        if (defined && defined->cluster_scoped)
            map_put(arena, &kinds, str_copy(arena, kind_key(&key, group + 1, defined->kind)), group);
    }
    return kinds;
}

static const Object *without_namespace(Arena *arena, const Object *object) {
    Identity id = object->id;
    id.namespace = "";
    Object *copy = object_new(arena, id, object_manifest(object));
    copy->marks |= object->marks & ~(unsigned)MARK_NAME_UNKNOWN;
    return copy;
}

static Inventory *corrected_copy(Arena *arena, const Inventory *inventory, const Map *kinds) {
    Inventory *copy = arena_copy(arena, inventory, sizeof *inventory);
    copy->objects = (Objects){0};
    Map seen = {0};
    Buf key = buf_new(arena);
    vec_each (object, &inventory->objects) {
        Identity id = object->id;
        if (map_has(kinds, kind_key(&key, id.group, id.kind)))
            object = without_namespace(arena, object);
        if (map_add(arena, &seen, object->key, object))
            vec_push(arena, &copy->objects, object);
    }
    inventory_seal(copy);
    return copy;
}

const Inventory *scopes_correct(const ClusterWalk *walk, const Inventory *inventory) {
    if (walk->cluster_scoped.len == 0)
        return inventory;
    Renderer *renderer = walk->fleet->renderer;
    Arena *arena = renderer->arena;
    Buf key = buf_new(arena), memo_key = buf_new(arena);
    vec_each (object, &inventory->objects) {
        if (*object->id.namespace &&
            map_has(&walk->cluster_scoped, kind_key(&key, object->id.group, object->id.kind)))
            buf_printf(&memo_key, "%zu ", object_index);
    }
    if (memo_key.len == 0)
        return inventory;
    buf_printf(&memo_key, "%p", (const void *)inventory);
    Map *corrected = renderer_memo(renderer, "scopes");
    if (!map_has(corrected, memo_key.data))
        map_put(arena, corrected, memo_key.data, corrected_copy(arena, inventory, &walk->cluster_scoped));
    return map_get(corrected, memo_key.data);
}

void scopes_apply(ClusterWalk *walk) {
    Arena *arena = walk->fleet->renderer->arena;
    Map shown = cluster_scoped_kinds(walk->fleet->renderer, &walk->cluster);
    /* A CRD that enters or leaves git renames nothing, so a kind keeps the scope that it had. */
    Map kept_namespace = {0};
    if (walk->previous) {
        vec_each (kind, &cluster_walk(walk->previous)->cluster_scoped)
            map_put(arena, &walk->cluster_scoped, kind.key, kind.value);
        if (shown.len > 0)
            kept_namespace = kinds_of_unknown_scope(arena, walk->previous);
    }
    vec_each (kind, &shown) {
        if (!map_has(&kept_namespace, kind.key))
            map_put(arena, &walk->cluster_scoped, kind.key, kind.value);
    }
    vec_each (kind, &shown)
        walk->fleet->fleet.inherits |= !map_has(&walk->cluster_scoped, kind.key);
    walk->fleet->fleet.inherits |= walk->cluster_scoped.len != shown.len;
    vec_each (owner, &walk->cluster.owners)
        ((Owner *)owner)->inventory = scopes_correct(walk, owner->inventory);
}
