/* The lines by which a push changes a release: in its values, in the rest of its spec, and in its choice of
 * a chart. */
#include "reconcilers/helm/release.h"
#include "reconcilers/helm/values.h"

static Location place_of(const Object *release, const char *key) {
    const Field *field = node_field(node_get(object_manifest(release), "spec"), key);
    return field ? field_location(field) : release->at;
}

SpecEdits helm_edits(Arena *arena, const Owner *before, const Owner *after) {
    const Object *old = before ? before->definition : NULL, *new = after->definition;
    SpecEdits edits = {0};
    if (!before || !str_eq(before->chart, after->chart))
        vec_push(arena, &edits, (SpecEdit){.at = before ? helm_spec(after)->chart.at : new->at});
    spec_edits_compare(arena, before ? helm_values_of(arena, old, before) : NULL,
                       helm_values_of(arena, new, after), "values",
                       place_of(new, node_at(object_manifest(new), "spec.values") ? "values" : "valuesFrom"),
                       &edits);
    for (const char *const *key = WORDS("postRenderers", "commonMetadata", "chart", "releaseName",
                                        "targetNamespace", "valuesFrom");
         before && *key; key++)
        spec_edits_compare(arena, node_get(node_get(object_manifest(old), "spec"), *key),
                           node_get(node_get(object_manifest(new), "spec"), *key), *key, place_of(new, *key),
                           &edits);
    return edits;
}
