#include "reconcilers/flux/ignored_fields.h"

#include "base/path.h"

IgnoredFields ignored_fields_read(Arena *arena, const Node *spec) {
    IgnoredFields rules = {0};
    vec_each (item, node_items(node_get(spec, "ignore"))) {
        IgnoredFieldRule rule = {.pointers = node_items(node_get(item, "paths"))};
        const Node *target = node_get(item, "target");
        Error err = error_in(arena);
        if (selector_compile_id(arena, target, &rule.target, &err) &&
            selector_compile_metadata(arena, target, &rule.target, &err))
            vec_push(arena, &rules, rule);
    }
    return rules;
}

static bool matches_labels(const LabelSelector *selector, const Object *object, const char *path) {
    return !selector || label_selector_matches(selector, node_at(object_manifest(object), path));
}

static bool selects(const Selector *target, const Object *object) {
    Identity id = object->id;
    return pattern_matches(&target->group, id.group) && pattern_matches(&target->kind, id.kind) &&
           pattern_matches(&target->version, path_base(object->api_version)) &&
           pattern_matches(&target->namespace, id.namespace) && pattern_matches(&target->name, id.name) &&
           matches_labels(target->labels, object, "metadata.labels") &&
           matches_labels(target->annotations, object, "metadata.annotations");
}

bool ignored_fields_cover(const IgnoredFields *rules, const Object *object, const char *pointer) {
    vec_each_ref (rule, rules)
        vec_each (ignored, rule->pointers) {
            const char *rest = str_after(pointer, node_str(ignored, ""));
            if (rest && (!*rest || *rest == '/') && selects(&rule->target, object))
                return true;
        }
    return false;
}
