#include "report/diff_mask.h"

#include "base/buf.h"
#include "syntax/format.h"

/* Shorter values are hidden only where they stand alone, or "1" would hide every digit. */
enum { SHORTEST_SOUGHT = 4 };

typedef struct {
    Arena *arena;
    const Strings *secrets;
} Mask;

/* Marks the bytes of `text` that belong to `secret`, whose case substitution may have changed. */
static void mark(Arena *arena, const char *text, const char *secret, bool **marks) {
    size_t len = strlen(secret);
    if (len == 0 || (len < SHORTEST_SOUGHT && !str_eq(text, secret)))
        return;
    for (const char *found = text; (found = strcasestr(found, secret)); found += len) {
        if (!*marks)
            *marks = NEW_ARRAY(arena, bool, strlen(text));
        memset(*marks + (found - text), true, len);
    }
}

/* All are marked before any is replaced, as one value may hold another. */
const char *mask_text(Arena *arena, const char *text, const Strings *secrets) {
    bool *marks = NULL;
    vec_each (secret, secrets)
        mark(arena, text, secret, &marks);
    if (!marks)
        return text;
    Buf masked = buf_new(arena);
    for (size_t i = 0; text[i]; i++) {
        if (!marks[i])
            buf_add_char(&masked, text[i]);
        else if (i == 0 || !marks[i - 1])
            buf_add_str(&masked, "(hidden)");
    }
    return masked.data;
}

static void hide(const Mask *mask, Node *node, const Node *earlier) {
    if (!node)
        return;
    bool changed = earlier && !node_equal(node, earlier);
    *node = *node_new_string(mask->arena, changed ? "(hidden, changed)" : "(hidden)", node_location(node));
}

static void hide_values(const Mask *mask, Node *values, const Node *earlier) {
    if (!node_is(values, NODE_MAP))
        hide(mask, values, earlier);
    vec_each_ref (field, node_fields(values)) {
        hide(mask, field->value, node_get(earlier, field->key));
        /* No such key is valid: it is a stray line of an env file. */
        if (!strstr(field->key, "${") && !format_fits(FORMAT_CONFIG_KEY, field->key))
            field->key = "(hidden)";
    }
}

static void hide_secret(const Mask *mask, Node *secret, const Node *earlier) {
    static const char last_applied[] = "kubectl.kubernetes.io/last-applied-configuration";
    hide_values(mask, node_get(secret, "data"), node_get(earlier, "data"));
    hide_values(mask, node_get(secret, "stringData"), node_get(earlier, "stringData"));
    hide(mask, node_get(secret, "sops"), node_get(earlier, "sops"));
    hide(mask, node_get(node_at(secret, "metadata.annotations"), last_applied),
         node_get(node_at(earlier, "metadata.annotations"), last_applied));
}

/* A patch's text may hold a Secret, or carry further patches for one. */
static bool patches_secret(const Node *entry) {
    const char *text = node_str(entry, "patch");
    for (const char *c = strstr(text, "Secret"); c; c = strstr(c + 1, "Secret")) {
        if (c > text && strchr(" \"'", c[-1]) && strchr(" \"',}\r\n", c[strlen("Secret")]))
            return true;
    }
    return str_eq(node_str(entry, "target.kind"), "Secret");
}

static void mask_node(const Mask *mask, Node *node, const Node *earlier) {
    if (node->marks & NODE_SECRET) {
        hide(mask, node, earlier);
        return;
    }
    if (node_text(node)) {
        const char *masked = mask_text(mask->arena, node->text, mask->secrets);
        if (masked != node->text)
            *node = *node_new_string(mask->arena, masked, node_location(node));
        return;
    }
    if (str_eq(node_str(node, "kind"), "Secret"))
        hide_secret(mask, node, earlier);
    if (patches_secret(node))
        hide(mask, node_get(node, "patch"), node_get(earlier, "patch"));
    const Nodes *items = node_items(earlier);
    vec_each (item, node_items(node))
        mask_node(mask, item, item_index < items->len ? items->items[item_index] : NULL);
    vec_each_ref (field, node_fields(node)) {
        mask_node(mask, field->value,
                  node_is_scalar(field->value) && !(field->value->marks & NODE_SECRET)
                      ? NULL
                      : node_get(earlier, field->key));
        field->key = mask_text(mask->arena, field->key, mask->secrets);
    }
}

Node *mask_manifest(Arena *arena, const Node *manifest, const Node *earlier, const Strings *secrets) {
    Node *copy = node_clone(arena, manifest);
    mask_node(&(Mask){arena, secrets}, copy, earlier);
    return copy;
}
