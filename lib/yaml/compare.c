/* Comparing nodes. node_equal and node_digest go by one encoding, which is the same for equal JSON values. */
#include "yaml/scalar.h"
#include "yaml/write.h"

static void encode_head(Buf *out, char tag, size_t len) {
    uint32_t count = (uint32_t)len;
    char head[1 + sizeof count] = {tag};
    memcpy(head + 1, &count, sizeof count);
    buf_add(out, head, sizeof head);
}

static void encode_text(Buf *out, char tag, Bytes text) {
    encode_head(out, tag, text.len);
    buf_add(out, text.data, text.len);
}

static void encode(Buf *out, const Node *node) {
    if (node->kind == NODE_MAP) {
        encode_head(out, '{', node->map.len);
        Fields sorted = fields_in_byte_order(out->arena, node);
        vec_each (field, &sorted) {
            encode_text(out, ':', bytes_of(field.key));
            encode(out, field.value);
        }
    } else if (node->kind == NODE_LIST) {
        encode_head(out, '[', node->list.len);
        vec_each (item, &node->list)
            encode(out, item);
    } else if (node->kind == NODE_STRING) {
        encode_text(out, '"', (Bytes){node->text, node->text_len});
    } else {
        encode_text(out, node->kind == NODE_TIMESTAMP ? '"' : '=',
                    bytes_of(scalar_canonical(out->arena, node)));
    }
}

static Bytes encoded(Arena *arena, const Node *node) {
    enum { USUAL_SIZE = 1024 };
    Buf out = {arena, arena_grow(arena, NULL, 0, USUAL_SIZE), 0, USUAL_SIZE};
    encode(&out, node);
    return buf_bytes(&out);
}

static bool bytes_equal(Bytes a, Bytes b) {
    return a.len == b.len && memcmp(a.data, b.data, a.len) == 0;
}

bool node_equal(const Node *a, const Node *b) {
    if (a == b || !a || !b)
        return a == b;
    if (a->kind == NODE_STRING && b->kind == NODE_STRING)
        return bytes_equal((Bytes){a->text, a->text_len}, (Bytes){b->text, b->text_len});
    Arena *scratch = arena_new(NULL, "comparison");
    bool equal = bytes_equal(encoded(scratch, a), encoded(scratch, b));
    arena_free(scratch);
    return equal;
}

Digest node_digest(const Node *node) {
    if (!node)
        return digest_of(bytes_of(""));
    Arena *scratch = arena_new(NULL, "comparison");
    Digest digest = digest_of(encoded(scratch, node));
    arena_free(scratch);
    return digest;
}

static bool fields_identical(const Field *a, const Field *b) {
    return a->line == b->line && a->key_kind == b->key_kind && str_eq(a->key, b->key) &&
           node_identical(a->value, b->value);
}

bool node_identical(const Node *a, const Node *b) {
    if (a->kind != b->kind || a->style != b->style || a->line != b->line || !str_eq(a->file, b->file))
        return false;
    if (node_is_scalar(a))
        return bytes_equal((Bytes){a->text, a->text_len}, (Bytes){b->text, b->text_len});
    if (node_items(a)->len != node_items(b)->len || node_fields(a)->len != node_fields(b)->len)
        return false;
    vec_each (item, node_items(a))
        if (!node_identical(item, b->list.items[item_index]))
            return false;
    for (size_t i = 0; i < node_fields(a)->len; i++)
        if (!fields_identical(&a->map.items[i], &b->map.items[i]))
            return false;
    return true;
}
