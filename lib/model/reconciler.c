#include "model/reconciler.h"

const Reconciler *reconciler_for(Identity id) {
    each_reconciler (reconciler)
        if (identity_is(id, reconciler->group, reconciler->kind))
            return reconciler;
    return NULL;
}

const Reconciler *reconciler_of_owner(Identity id) {
    each_reconciler (reconciler)
        if (reconciler->read_spec && identity_is(id, reconciler->group, reconciler->kind))
            return reconciler;
    return NULL;
}

bool survives_deletion(const Object *object) {
    const Reconciler *reconciler = reconciler_for(object->id);
    return reconciler && reconciler->survives_deletion && reconciler->survives_deletion(object);
}

const char *owner_key(Arena *arena, const Reconciler *reconciler, const char *namespace, const char *name) {
    return identity_key(arena, (Identity){reconciler->group, reconciler->kind, namespace, name});
}

const char *owner_name(Arena *arena, const Reconciler *reconciler, const char *namespace, const char *name) {
    return reconciler->short_names ? str_concat(arena, WORDS(namespace, "/", name))
                                   : str_concat(arena, WORDS(reconciler->kind, "/", namespace, "/", name));
}

Owner *owner_new(Arena *arena, const Reconciler *reconciler, const Cluster *cluster, const Owner *parent,
                 const Object *definition) {
    Identity id = definition->id;
    Owner *owner = NEW(arena, Owner);
    *owner = (Owner){.reconciler = reconciler,
                     .key = identity_is(id, reconciler->group, reconciler->kind)
                                ? definition->key
                                : owner_key(arena, reconciler, id.namespace, id.name),
                     .name = owner_name(arena, reconciler, id.namespace, id.name),
                     .cluster = cluster,
                     .parent = parent,
                     .depth = parent ? parent->depth + 1 : 0,
                     .definition = definition,
                     .source = "",
                     .path = ""};
    owner->target = owner_controller_cluster(owner);
    return owner;
}

bool owner_is_called(const Owner *owner, const char *text) {
    const char *rest = str_after(text, owner->reconciler->kind);
    return str_eq(text, owner->name) || str_eq(text, owner->definition->id.name) ||
           (rest && *rest == '/' && str_eq(rest + 1, owner->name));
}

bool is_applied_by_hand(const Owner *owner) {
    if (owner->parent || !owner->reconciler->has_written_roots)
        return false;
    vec_each (other, &owner->cluster->owners)
        if (inventory_find(other->inventory, owner->definition->id))
            return false;
    return true;
}

static const char *shown(const Node *node) {
    return node && !(node->marks & NODE_SECRET) ? node_text(node) : NULL;
}

void spec_edits_compare(Arena *arena, const Node *before, const Node *after, const char *path, Location at,
                        SpecEdits *edits) {
    if (node_equal(before, after))
        return;
    if (!node_fields(before)->len && !node_fields(after)->len) {
        vec_push(arena, edits, (SpecEdit){at, path, shown(before), shown(after)});
        return;
    }
    vec_each_ref (field, node_fields(after))
        spec_edits_compare(arena, node_get(before, field->key), field->value,
                           str_concat(arena, WORDS(path, ".", field->key)), field_location(field), edits);
    vec_each (field, node_fields(before))
        if (!node_field(after, field.key))
            spec_edits_compare(arena, field.value, NULL, str_concat(arena, WORDS(path, ".", field.key)), at,
                               edits);
}
