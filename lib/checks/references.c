#include "checks/references.h"

static const struct {
    const char *group;
    const char *const *kinds;
} referable[] = {
    {GROUP_FLUX_SOURCE, WORDS("GitRepository", "OCIRepository", "HelmRepository", "Bucket")},
    {GROUP_FLUX_KUSTOMIZE, WORDS("Kustomization")},
    {GROUP_FLUX_HELM, WORDS("HelmRelease")},
    {"image.toolkit.fluxcd.io", WORDS("ImageRepository", "ImagePolicy", "ImageUpdateAutomation")},
};

static const char *group_of(const char *kind) {
    for (size_t i = 0; i < COUNT_OF(referable); i++)
        if (str_index(kind, referable[i].kinds) >= 0)
            return referable[i].group;
    return NULL;
}

bool can_be_referenced(Identity id) {
    return str_eq(group_of(id.kind), id.group);
}

static void add(Arena *arena, References *references, ReferenceKind kind, const Object *from,
                const Node *ref) {
    const char *target_kind = kind == REFERENCE_DEPENDS_ON ? from->id.kind : node_str(ref, "kind");
    Identity target = {group_of(target_kind), target_kind,
                       str_or(node_str(ref, "namespace"), from->id.namespace), node_str(ref, "name")};
    if (!target.group || !*target.name || str_eq(target.name, "*") || strstr(target.name, "${") ||
        strstr(target.namespace, "${"))
        return;
    vec_push(arena, references,
             (Reference){kind, target, identity_key(arena, target), node_location(node_get(ref, "name"))});
}

References references_of(Arena *arena, const Object *object) {
    References references = {0};
    if (identity_is(object->id, GROUP_FLUX_NOTIFICATION, "Receiver")) {
        vec_each (ref, node_items(node_at(object_manifest(object), "spec.resources")))
            add(arena, &references, REFERENCE_RECEIVER, object, ref);
    } else if (identity_is(object->id, GROUP_FLUX_KUSTOMIZE, "Kustomization") ||
               identity_is(object->id, GROUP_FLUX_HELM, "HelmRelease")) {
        const Node *spec = node_get(object_manifest(object), "spec");
        vec_each (ref, node_items(node_get(spec, "dependsOn")))
            add(arena, &references, REFERENCE_DEPENDS_ON, object, ref);
        for (const char *const *path = WORDS("sourceRef", "chartRef", "chart.spec.sourceRef"); *path; path++)
            add(arena, &references, REFERENCE_SOURCE, object, node_at(spec, *path));
    }
    return references;
}
