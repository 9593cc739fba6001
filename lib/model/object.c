#include "model/object.h"

const char *manifest_annotation(const Node *manifest, const char *key) {
    return node_text(node_get(node_at(manifest, "metadata.annotations"), key));
}

const char *manifest_label(const Node *manifest, const char *key) {
    return node_text(node_get(node_at(manifest, "metadata.labels"), key));
}

static unsigned marks_of(Identity id, const Node *manifest) {
    unsigned marks = 0;
    if (node_at(manifest, "sops.mac"))
        marks |= MARK_ENCRYPTED;
    if (strstr(id.name, "${") || strstr(id.namespace, "${") || str_starts(id.name, "ENC[") ||
        str_starts(id.namespace, "ENC["))
        marks |= MARK_NAME_UNKNOWN;
    return marks;
}

Object *object_new(Arena *arena, Identity id, const Node *manifest) {
    Object *object = NEW(arena, Object);
    *object = (Object){
        .id = id,
        .key = identity_key(arena, id),
        .api_version = node_str(manifest, "apiVersion"),
        .at = node_location(manifest),
        .digest = node_digest(manifest),
        .marks = marks_of(id, manifest),
        .manifest_ = manifest,
    };
    return object;
}

const Node *object_manifest(const Object *object) {
    if (!object->manifest_ && object->source_)
        ((Object *)object)->manifest_ = object->source_->load(object->source_, object->index_);
    return object->manifest_;
}
