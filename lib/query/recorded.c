/* A fleet from the ledger alone, for a time whose commit git no longer has. */
#include "query/past.h"

typedef struct RecordedOwner RecordedOwner;
struct RecordedOwner {
    const Reconciler *reconciler;
    const char *name;
    Identity id;
    Inventory inventory;
    const Object *definition; /* in its parent's inventory */
    RecordedOwner *parent;
    const Owner *made;
    bool is_being_made;
};

static Object *object_named(Arena *arena, Identity id, const char *file) {
    Object *object = object_new(arena, id, node_new(arena, NODE_MAP, NOWHERE));
    object->at = (Location){file, 0};
    return object;
}

/* Format 1 did not record the kind, which was that of the first reconciler with short names in most cases. */
static const Reconciler *reconciler_of_kind(const char *kind) {
    each_reconciler (reconciler)
        if (kind ? str_eq(reconciler->kind, kind) : reconciler->short_names)
            return reconciler;
    return all_reconcilers[0];
}

static RecordedOwner *owner_of(Arena *arena, Map *owners, const PastOwnership *row) {
    const Reconciler *reconciler = reconciler_of_kind(row->owner_kind);
    Strings parts = str_split(arena, row->owner, '/');
    Identity id = {str_or(reconciler->group, ""), str_or(reconciler->kind, ""),
                   parts.len > 1 ? parts.items[parts.len - 2] : "", parts.items[parts.len - 1]};
    RecordedOwner *owner = MAP_ENSURE(arena, owners, identity_key(arena, id), RecordedOwner);
    if (!owner->name)
        *owner = (RecordedOwner){.reconciler = reconciler, .name = row->owner, .id = id};
    return owner;
}

/* Parents come first. A root applies itself, so one that is met again on the way up has no parent. */
static const Owner *make_owner(Arena *arena, Cluster *cluster, RecordedOwner *recorded) {
    if (recorded->made || recorded->is_being_made)
        return recorded->made;
    recorded->is_being_made = true;
    const Owner *parent = recorded->parent ? make_owner(arena, cluster, recorded->parent) : NULL;
    Owner *owner =
        owner_new(arena, recorded->reconciler, cluster, parent,
                  recorded->definition ? recorded->definition : object_named(arena, recorded->id, NULL));
    owner->name = recorded->name;
    owner->path = NULL;
    owner->inventory = &recorded->inventory;
    cluster_add_owner(arena, cluster, owner);
    return recorded->made = owner;
}

static const Cluster *make_cluster(Arena *arena, const char *name, const Map *owners) {
    Cluster *cluster = NEW(arena, Cluster);
    *cluster = (Cluster){.id = name, .name = name, .root = name, .evidence = "as the ledger recorded it"};
    vec_each (entry, owners) {
        RecordedOwner *parent = entry.value;
        vec_each (object, &parent->inventory.objects) {
            RecordedOwner *child = map_get(owners, object->key);
            if (child) {
                child->parent = parent;
                child->definition = object;
            }
        }
    }
    vec_each (entry, owners)
        make_owner(arena, cluster, entry.value);
    return cluster;
}

const Fleet *fleet_of_record(Arena *arena, const PastOwnerships *owned) {
    Map clusters = {0};
    vec_each_ref (row, owned) {
        RecordedOwner *owner = owner_of(arena, MAP_ENSURE(arena, &clusters, row->cluster, Map), row);
        vec_push(arena, &owner->inventory.objects, object_named(arena, row->id, row->file));
    }
    Fleet *fleet = NEW(arena, Fleet);
    vec_each (entry, &clusters)
        vec_push(arena, &fleet->clusters, make_cluster(arena, entry.key, entry.value));
    fleet_sort(fleet);
    return fleet;
}
