#include "model/object.h"

#include <strings.h>

#define FLUX_KEY(name) GROUP_FLUX_KUSTOMIZE "/" name

const char *manifest_annotation(const Node *manifest, const char *key) {
    return node_text(node_get(node_at(manifest, "metadata.annotations"), key));
}

const char *manifest_label(const Node *manifest, const char *key) {
    return node_text(node_get(node_at(manifest, "metadata.labels"), key));
}

static unsigned marks_in(const Node *labels_or_annotations) {
    static const struct {
        const char *key, *value;
        unsigned mark;
    } known[] = {
        {FLUX_KEY("prune"), "disabled", MARK_PROTECTED},
        {FLUX_KEY("reconcile"), "disabled", MARK_RECONCILE_DISABLED},
        {FLUX_KEY("ssa"), "Ignore", MARK_SSA_IGNORE},
        {FLUX_KEY("ssa"), "IfNotPresent", MARK_CREATE_ONLY},
        {FLUX_KEY("force"), "enabled", MARK_FORCE},
    };
    unsigned marks = 0;
    vec_each (field, node_fields(labels_or_annotations))
        for (size_t i = 0; i < COUNT_OF(known); i++)
            if (str_eq(field.key, known[i].key) && strcasecmp(node_str(field.value, ""), known[i].value) == 0)
                marks |= known[i].mark;
    return marks;
}

static unsigned marks_of(Identity id, const Node *manifest) {
    unsigned marks =
        marks_in(node_at(manifest, "metadata.labels")) | marks_in(node_at(manifest, "metadata.annotations"));
    if (str_eq(manifest_annotation(manifest, "client.lifecycle.config.k8s.io/deletion"), "detach") ||
        str_eq(manifest_annotation(manifest, "cli-utils.sigs.k8s.io/on-remove"), "keep"))
        marks |= MARK_KPT_KEEP;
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
