#include "reconcilers/argocd/ignored.h"

#include "base/glob.h"
#include "reconcilers/argocd/application.h"

static bool is_about(const Node *entry, Identity id) {
    return glob_matches(node_str(entry, "group"), id.group) &&
           glob_matches(node_str(entry, "kind"), id.kind) &&
           str_eq(str_or(node_str(entry, "name"), id.name), id.name) &&
           str_eq(str_or(node_str(entry, "namespace"), id.namespace), id.namespace);
}

/* The keys and indexes of "spec.ports[0]" or ".spec.ports[]?". An empty one stands for any index. */
static Strings steps_of(Arena *arena, const char *path) {
    const char *plain = str_replace(arena, str_replace(arena, path + (*path == '.'), "?", ""), "]", "");
    return str_split(arena, str_replace(arena, plain, "[", "."), '.');
}

static bool leads_to(const Strings *start, const Strings *steps) {
    for (size_t i = 0; i < start->len; i++)
        if (i == steps->len || (*start->items[i] && !str_eq(start->items[i], steps->items[i])))
            return false;
    return true;
}

/* Of jq, only plain paths are understood. Others match no field. */
bool application_keeps_field(Arena *arena, const Owner *owner, const Object *object, const char *path) {
    if (!application_has_option(owner->definition, "RespectIgnoreDifferences=true"))
        return false;
    Strings steps = steps_of(arena, path);
    vec_each (entry, node_items(node_get(definition_spec(owner->definition), "ignoreDifferences"))) {
        if (!is_about(entry, object->id))
            continue;
        VEC(Strings) ignored = {0};
        vec_each (pointer, node_items(node_get(entry, "jsonPointers")))
            if (*node_str(pointer, "") == '/')
                vec_push(arena, &ignored, str_split(arena, pointer->text + 1, '/'));
        vec_each (expression, node_items(node_get(entry, "jqPathExpressions")))
            if (*node_str(expression, "") == '.')
                vec_push(arena, &ignored, steps_of(arena, expression->text));
        vec_each_ref (start, &ignored)
            if (leads_to(start, &steps))
                return true;
    }
    return false;
}
