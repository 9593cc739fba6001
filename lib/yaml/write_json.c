#include <math.h>

#include "base/text.h"
#include "yaml/scalar.h"
#include "yaml/write.h"

static int compare_keys(const void *a, const void *b) {
    return strcmp(((const Field *)a)->key, ((const Field *)b)->key);
}

Fields fields_in_byte_order(Arena *arena, const Node *map) {
    Fields fields = *node_fields(map);
    for (size_t i = 1; i < fields.len; i++) {
        if (compare_keys(&fields.items[i - 1], &fields.items[i]) > 0) {
            fields.items = arena_copy(arena, fields.items, fields.len * sizeof(Field));
            vec_sort(&fields, compare_keys);
            break;
        }
    }
    fields.cap = fields.len;
    return fields;
}

void node_write_json(Buf *out, const Node *node) {
    if (node_is(node, NODE_MAP)) {
        Fields sorted = fields_in_byte_order(out->arena, node);
        buf_add_char(out, '{');
        for (size_t i = 0; i < sorted.len; i++) {
            buf_add_str(out, i ? "," : "");
            text_add_json(out, bytes_of(sorted.items[i].key));
            buf_add_char(out, ':');
            node_write_json(out, sorted.items[i].value);
        }
        buf_add_char(out, '}');
    } else if (node_is(node, NODE_LIST)) {
        buf_add_char(out, '[');
        for (size_t i = 0; i < node->list.len; i++) {
            buf_add_str(out, i ? "," : "");
            node_write_json(out, node->list.items[i]);
        }
        buf_add_char(out, ']');
    } else if (node_is(node, NODE_STRING)) {
        text_add_json(out, (Bytes){node->text, node->text_len});
    } else if (node_is(node, NODE_TIMESTAMP)) {
        text_add_json(out, bytes_of(scalar_canonical(out->arena, node)));
    } else {
        buf_add_str(out, node ? scalar_canonical(out->arena, node) : "null");
    }
}

bool node_fits_json(const Node *node, Error *err) {
    double number;
    if (node_is(node, NODE_FLOAT) && node_number(node, &number) && !isfinite(number))
        return fail_as(err, ERROR_YAML, node_location(node), "JSON has no number %s; quote it", node->text);
    vec_each (item, node_items(node))
        if (!node_fits_json(item, err))
            return false;
    vec_each (field, node_fields(node)) {
        if (field.key_kind != NODE_STRING)
            return fail_as(err, ERROR_YAML, field_location(&field),
                           "the key %s is %s, not a string; quote it", field.key,
                           node_kind_name(&(Node){.kind = field.key_kind}));
        if (!node_fits_json(field.value, err))
            return false;
    }
    return true;
}
