#include "kustomize/json_patch.h"

#include "base/attempt.h"
#include "kustomize/value.h"

typedef struct {
    Arena *arena;
    Node *object;
    const Node *spec;
    const char *verb;
    Error *err;
} JsonPatchOperation;

/* What a JSON pointer points at, which need not exist. */
typedef struct {
    const char *pointer;
    Node *parent;
    const char *key;
    size_t depth;
} PointerTarget;

static bool refuse(const JsonPatchOperation *op, const PointerTarget *place, const char *why) {
    return fail_at(op->err, node_location(op->spec), "cannot %s %s: %s", op->verb, place->pointer, why);
}

/* `count` is the number of valid positions. */
static bool read_index(const char *key, size_t count, size_t *index) {
    int64_t number;
    if (!str_to_int(key, &number) || number >= (int64_t)count || number < -(int64_t)count)
        return false;
    *index = number < 0 ? count + number : (size_t)number;
    return true;
}

static Node *child(const Node *parent, const char *key) {
    size_t index;
    return read_index(key, node_items(parent)->len, &index) ? parent->list.items[index]
                                                            : node_get(parent, key);
}

static bool locate(const JsonPatchOperation *op, const char *member, PointerTarget *place) {
    const Node *pointer = node_get(op->spec, member);
    if (!node_is(pointer, NODE_STRING))
        return fail_at(op->err, node_location(op->spec), "the %s operation needs a string as its %s",
                       op->verb, member);
    Strings parts = str_split(op->arena, pointer->text, '/');
    *place = (PointerTarget){pointer->text, op->object, "", parts.len - 1};
    if (parts.len < 2)
        return refuse(op, place, "a path starts with a slash");
    for (size_t i = 1; i < parts.len; i++) {
        if (i > 1)
            place->parent = child(place->parent, place->key);
        if (!place->parent || node_is_scalar(place->parent)) {
            parts.len = i;
            return refuse(
                op, place,
                str_format(op->arena, "there is no map or list at %s", str_join(op->arena, &parts, "/")));
        }
        place->key = str_replace(op->arena, str_replace(op->arena, parts.items[i], "~1", "/"), "~0", "~");
    }
    return true;
}

static bool locate_index(const JsonPatchOperation *op, const PointerTarget *place, size_t count,
                         size_t *index) {
    size_t len = place->parent->list.len;
    return read_index(place->key, count, index) ||
           refuse(op, place,
                  str_format(op->arena, "no such position in a list of %zu item%s", len, plural(len)));
}

static Node *or_null(const JsonPatchOperation *op, Node *value) {
    return value ? value : node_new_scalar(op->arena, NODE_NULL, "null", node_location(op->spec));
}

static bool get(const JsonPatchOperation *op, const PointerTarget *place, Node **value) {
    size_t index;
    *value = or_null(op, child(place->parent, place->key));
    return place->parent->kind == NODE_MAP || locate_index(op, place, place->parent->list.len, &index);
}

static bool put(const JsonPatchOperation *op, const PointerTarget *place, Node *value, bool insert) {
    if (!value_check_nesting(value, place->depth, node_location(op->spec), op->err))
        return false;
    if (place->parent->kind == NODE_MAP) {
        node_set(op->arena, place->parent, place->key, value);
        return true;
    }
    Nodes *list = &place->parent->list;
    size_t index = list->len;
    if (!(insert && str_eq(place->key, "-")) && !locate_index(op, place, list->len + insert, &index))
        return false;
    if (insert) {
        vec_push(op->arena, list, value);
        memmove(list->items + index + 1, list->items + index, (list->len - 1 - index) * sizeof *list->items);
    }
    list->items[index] = value;
    return true;
}

static bool drop(const JsonPatchOperation *op, const PointerTarget *place) {
    if (place->parent->kind == NODE_MAP)
        return node_remove(place->parent, place->key) || refuse(op, place, "there is no such key");
    size_t index = 0;
    if (!locate_index(op, place, place->parent->list.len, &index))
        return false;
    vec_remove(&place->parent->list, index);
    return true;
}

static bool test(const JsonPatchOperation *op, const PointerTarget *place, const Node *found,
                 const Node *value) {
    return node_equal(found, value) || refuse(op, place, "the value differs");
}

static bool replace_whole(const JsonPatchOperation *op, const Node *value) {
    if (!node_is(value, NODE_MAP))
        return fail_at(op->err, node_location(op->spec), "only a map can replace a whole object");
    op->object->map = value->map;
    return true;
}

static bool apply(const JsonPatchOperation *op) {
    const Node *given = node_get(op->spec, "value");
    Node *value = or_null(op, given ? node_clone(op->arena, given) : NULL), *found;
    bool whole = str_eq(node_text(node_get(op->spec, "path")), "");
    PointerTarget place = {.pointer = "the object"};
    if (str_eq(op->verb, "add"))
        return locate(op, "path", &place) && put(op, &place, value, true);
    if (str_eq(op->verb, "remove"))
        return locate(op, "path", &place) && drop(op, &place);
    if (str_eq(op->verb, "replace"))
        return whole ? replace_whole(op, value) : locate(op, "path", &place) && put(op, &place, value, false);
    if (str_eq(op->verb, "test"))
        return whole
                   ? test(op, &place, op->object, value)
                   : locate(op, "path", &place) && get(op, &place, &found) && test(op, &place, found, value);
    if (str_eq(op->verb, "move"))
        return locate(op, "from", &place) && get(op, &place, &found) && drop(op, &place) &&
               locate(op, "path", &place) && put(op, &place, found, true);
    if (str_eq(op->verb, "copy"))
        return locate(op, "from", &place) && get(op, &place, &found) && locate(op, "path", &place) &&
               put(op, &place, node_clone(op->arena, found), true);
    return fail_at(op->err, node_location(op->spec), "op must be add, remove, replace, move, copy or test");
}

bool json_patch_apply(Arena *arena, Node *object, const Node *operations, Error *err) {
    vec_each (spec, node_items(operations)) {
        attempt_progress(spec->file);
        if (!apply(&(JsonPatchOperation){arena, object, spec, node_str(spec, "op"), err}))
            return false;
    }
    return true;
}
