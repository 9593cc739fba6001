/* The lines by which a push changes a release: in its values, in the rest of its spec, and in its choice of
 * a chart. */
#include "reconcilers/helm/release.h"
#include "reconcilers/helm/values.h"

static const char *shown(const Node *node) {
    return node && !(node->marks & NODE_SECRET) ? node_text(node) : NULL;
}

/* `at` is where the value is, or else the nearest place that the new side has. */
static void compare(Arena *arena, const Node *before, const Node *after, const char *path, Location at,
                    SpecEdits *edits) {
    if (node_equal(before, after))
        return;
    if (!node_fields(before)->len && !node_fields(after)->len) {
        vec_push(arena, edits, (SpecEdit){at, path, shown(before), shown(after)});
        return;
    }
    vec_each_ref (field, node_fields(after))
        compare(arena, node_get(before, field->key), field->value,
                str_concat(arena, WORDS(path, ".", field->key)), field_location(field), edits);
    vec_each (field, node_fields(before))
        if (!node_field(after, field.key))
            compare(arena, field.value, NULL, str_concat(arena, WORDS(path, ".", field.key)), at, edits);
}

static Location place_of(const Object *release, const char *key) {
    const Field *field = node_field(node_get(object_manifest(release), "spec"), key);
    return field ? field_location(field) : release->at;
}

SpecEdits helm_edits(Arena *arena, const Owner *before, const Owner *after) {
    const Object *old = before ? before->definition : NULL, *new = after->definition;
    SpecEdits edits = {0};
    if (!before || !str_eq(before->chart, after->chart))
        vec_push(arena, &edits, (SpecEdit){.at = before ? helm_spec(after)->chart.at : new->at});
    compare(arena, before ? helm_values_of(arena, old, before) : NULL, helm_values_of(arena, new, after),
            "values", place_of(new, node_at(object_manifest(new), "spec.values") ? "values" : "valuesFrom"),
            &edits);
    for (const char *const *key = WORDS("postRenderers", "commonMetadata", "chart", "releaseName",
                                        "targetNamespace", "valuesFrom");
         before && *key; key++)
        compare(arena, node_get(node_get(object_manifest(old), "spec"), *key),
                node_get(node_get(object_manifest(new), "spec"), *key), *key, place_of(new, *key), &edits);
    return edits;
}
