#include "kustomize/fieldspec.h"

#include <ctype.h>

#include "base/attempt.h"
#include "kustomize/value.h"

FieldSpecs field_specs_read(Arena *arena, const Node *list) {
    FieldSpecs specs = {0};
    vec_each (item, node_items(list))
        vec_push(
            arena, &specs,
            (FieldSpec){gvk_read(item), node_str(item, "path"), node_true(item, "create"), {"", "", ""}});
    return specs;
}

/* One key of a path. It points into the path, since most paths lead nowhere. */
typedef struct {
    Bytes key;
    bool is_list;     /* it ended in "[]" */
    const char *rest; /* NULL after the last */
} PathSegment;

static PathSegment first_step(Arena *arena, const char *path) {
    const char *end = path;
    bool escaped = false;
    for (; *end && *end != '/'; end++) {
        if (end[0] == '\\' && end[1] == '/') {
            escaped = true;
            end++;
        }
    }
    PathSegment step = {{path, end - path}, false, *end ? end + 1 : NULL};
    if (escaped)
        step.key = bytes_of(str_replace(arena, str_copy_n(arena, path, end - path), "\\/", "/"));
    step.is_list = step.key.len >= 2 && memcmp(step.key.data + step.key.len - 2, "[]", 2) == 0;
    step.key.len -= step.is_list ? 2 : 0;
    return step;
}

/* Not an index, a filter or a wildcard, which other kinds of path have. */
static bool is_key(Bytes key) {
    if (key.len == 0 || isalpha((unsigned char)key.data[0]))
        return key.len > 0;
    return strspn(key.data, "0123456789") < key.len && !(key.len == 1 && strchr("*-", key.data[0])) &&
           !(key.data[0] == '[' && key.data[key.len - 1] == ']');
}

static Field *find_field(const Node *map, Bytes key) {
    vec_each_ref (field, &map->map)
        if (field->key[0] == key.data[0] && strncmp(field->key, key.data, key.len) == 0 &&
            !field->key[key.len])
            return field;
    return NULL;
}

typedef struct {
    const FieldSpec *spec;
    const FieldEdit *edit;
} FieldWalk;

static bool walk_path(const FieldWalk *walk, Node *node, const char *path, size_t depth);

static bool walk_map(const FieldWalk *walk, Node *map, const char *path, size_t depth) {
    const FieldEdit *edit = walk->edit;
    PathSegment step = first_step(edit->arena, path);
    if (!is_key(step.key))
        return fail_at(edit->err, node_location(map),
                       "the field spec path \"%s\" may have only keys between its slashes", walk->spec->path);
    bool creates = walk->spec->create && edit->creates != NODE_NULL && !step.is_list;
    NodeKind kind = step.is_list ? NODE_LIST : step.rest ? NODE_MAP : edit->creates;

    Field *field = find_field(map, step.key);
    if (!field && !creates)
        return true;
    if (!field) {
        if (!value_check_nesting(NULL, depth, node_location(map), edit->err))
            return false;
        node_set(edit->arena, map, str_copy_n(edit->arena, step.key.data, step.key.len),
                 value_new(edit->arena, kind, node_location(map)));
        field = &map->map.items[map->map.len - 1];
    } else if (node_is_nil(field->value) && (creates || step.is_list) && kind >= NODE_LIST) {
        field->value = value_new(edit->arena, kind, node_location(field->value));
    }

    const char *file = field->value->file;
    bool ok = walk_path(walk, field->value, step.rest, depth + 1);
    if (field->value->file != file)
        field->line = field->value->line;
    return ok;
}

static bool walk_path(const FieldWalk *walk, Node *node, const char *path, size_t depth) {
    attempt_steps(1 + node_fields(node)->len / 2);
    if (!path)
        return walk->edit->apply(walk->edit, node);
    if (node->kind == NODE_MAP)
        return walk_map(walk, node, path, depth);
    if (node->kind != NODE_LIST && node->kind != NODE_NULL)
        return fail_at(walk->edit->err, node_location(node),
                       "found %s where the path %s needs a map or a list", node_kind_name(node),
                       walk->spec->path);
    vec_each (item, node_items(node))
        if (!walk_path(walk, item, path, depth + 1))
            return false;
    return true;
}

bool field_spec_edit(const FieldSpec *spec, Node *object, const FieldEdit *edit) {
    return walk_path(&(FieldWalk){spec, edit}, object, spec->path + (spec->path[0] == '/'), 1);
}

bool field_specs_edit(const FieldSpecs *specs, Gvk gvk, Node *object, const FieldEdit *edit) {
    vec_each_ref (spec, specs)
        if (gvk_matches(spec->gvk, gvk) && !field_spec_edit(spec, object, edit))
            return false;
    return true;
}

bool field_expect_scalar(const FieldEdit *edit, const Node *field, const char *role) {
    return node_is_scalar(field) ||
           fail_at(edit->err, node_location(field), "found %s where %s belongs", node_kind_name(field), role);
}
