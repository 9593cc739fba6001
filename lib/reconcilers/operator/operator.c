#include "reconcilers/operator/operator.h"

#include "render/index.h"

static void read_providers(Arena *arena, Owner *owner) {
    vec_each (provider, node_items(node_at(object_manifest(owner->definition), "spec.inputsFrom"))) {
        Identity id = {GROUP_FLUX_OPERATOR, "ResourceSetInputProvider", owner->definition->id.namespace,
                       node_str(provider, "name")};
        vec_push(arena, &owner->inputs, identity_key(arena, id));
    }
}

static void lookup_keys(Arena *arena, const Object *object, Strings *keys) {
    if (identity_is(object->id, GROUP_FLUX_OPERATOR, "ResourceSetInputProvider"))
        vec_push(arena, keys, index_key_of(arena, object->id));
}

const Reconciler resource_set_reconciler = {
    .group = GROUP_FLUX_OPERATOR,
    .kind = "ResourceSet",
    .tool = "the Flux Operator",
    .mode = APPLIED_BY_CONTROLLER,
    .unseen = "the Flux Operator makes its objects in the cluster",
    .lookup_keys = lookup_keys,
    .read_inputs = read_providers,
};

const Reconciler flux_instance_reconciler = {
    .group = GROUP_FLUX_OPERATOR,
    .kind = "FluxInstance",
    .tool = "the Flux Operator",
    .mode = APPLIED_BY_CONTROLLER,
    .unseen = "the Flux Operator makes Flux's own objects in the cluster",
};
