#include "yaml/node_pack.h"

enum { STYLE_SHIFT = 3, FIELD_MASK = 7, OTHER_FILE = 1 << 6, MARKS_SHIFT = 7 };

/* A node names its file only if that is not its parent's. */
static void pack_child(Buf *out, const Node *node, const char *file) {
    bool other_file = !str_eq(node->file, file);
    pack_number(out, node->kind | node->style << STYLE_SHIFT | (other_file ? OTHER_FILE : 0) |
                         node->marks << MARKS_SHIFT);
    if (other_file)
        pack_text(out, node->file);
    pack_number(out, (size_t)node->line);
    if (node->kind == NODE_LIST) {
        pack_number(out, node->list.len);
        vec_each (item, &node->list)
            pack_child(out, item, node->file);
    } else if (node->kind == NODE_MAP) {
        pack_number(out, node->map.len);
        vec_each_ref (field, &node->map) {
            pack_text(out, field->key);
            pack_number(out, (size_t)field->line << STYLE_SHIFT | field->key_kind);
            pack_child(out, field->value, node->file);
        }
    } else {
        pack_bytes(out, (Bytes){node->text, node->text_len});
    }
}

void pack_node(Buf *out, const Node *node) {
    pack_child(out, node, NULL);
}

static Node *unpack_child(Arena *arena, Packed *in, const char *file) {
    size_t head = unpack_number(in);
    if (head & OTHER_FILE)
        file = unpack_text(in);
    Node *node = node_new(arena, head & FIELD_MASK, (Location){file, (int)unpack_number(in)});
    node->style = head >> STYLE_SHIFT & FIELD_MASK;
    node->marks = (uint8_t)(head >> MARKS_SHIFT);
    if (node->kind == NODE_LIST) {
        unpack_vec(arena, &node->list, in);
        vec_each_ref (item, &node->list)
            *item = unpack_child(arena, in, file);
    } else if (node->kind == NODE_MAP) {
        unpack_vec(arena, &node->map, in);
        vec_each_ref (field, &node->map) {
            const char *key = unpack_text(in);
            size_t place = unpack_number(in);
            *field =
                (Field){key, unpack_child(arena, in, file), (int)(place >> STYLE_SHIFT), place & FIELD_MASK};
        }
    } else {
        Bytes text = unpack_bytes(in);
        node->text = text.data;
        node->text_len = text.len;
    }
    return node;
}

Node *unpack_node(Arena *arena, Packed *in) {
    return unpack_child(arena, in, NULL);
}
