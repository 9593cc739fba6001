#include "builder/lenient.h"

#include <strings.h>

#include "kustomize/kustomize.h"

static const Node *get_any_case(const Node *map, const char *key) {
    const Node *exact = node_get(map, key);
    vec_each (field, node_fields(exact ? NULL : map))
        if (strcasecmp(field.key, key) == 0)
            return field.value;
    return exact;
}

static void remark_dropped(Arena *arena, const Node *written, const Node *kept, Remarks *remarks) {
    vec_each (item, node_items(written))
        if (item_index < node_items(kept)->len)
            remark_dropped(arena, item, kept->list.items[item_index], remarks);
    vec_each (field, node_fields(written)) {
        const Node *value = get_any_case(kept, field.key);
        if (value)
            remark_dropped(arena, field.value, value, remarks);
        else if (!node_is_nil(field.value) && field.key_kind == NODE_STRING)
            vec_push(arena, remarks,
                     (Remark){REMARK_DROPPED, field_location(&field), field.key,
                              str_format(arena, "Flux silently ignores the unknown key \"%s\"", field.key)});
    }
}

Node *lenient_read(Arena *arena, Bytes text, Location at, Remarks *remarks, Error *err) {
    const Node *root = settings_read(arena, text, at, remarks, err);
    if (!root)
        return NULL;
    if (node_is_nil(root))
        return node_new(arena, NODE_MAP, at);
    Node *kept = kustomization_read_leniently(arena, root, err);
    if (kept)
        remark_dropped(arena, root, kept, remarks);
    return kept;
}
