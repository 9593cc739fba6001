#include "yaml/build.h"

#include "base/attempt.h"
#include "base/limits.h"
#include "yaml/scalar.h"

#define TAG_PREFIX "tag:yaml.org,2002:"

/* Larger maps are searched through an index. */
enum { SMALL_MAP = 16, NODES_PER_PROGRESS = 4096 };

typedef struct {
    const Node *node; /* NULL until it is complete */
    int64_t size;
    int height;
} Anchor;

/* A map being built: its fields are open_fields from `first` on. */
typedef struct {
    size_t first;
    Map positions; /* key to position + 1, for the first `indexed` fields */
    size_t indexed;
    const Node *merged;
    size_t merged_at; /* how many fields came before "<<" */
} OpenMap;

#define refuse(builder, kind, at, ...) (error_set((builder)->err, (kind), (at), __VA_ARGS__), NULL)

static void remark(NodeBuilder *builder, Location at, const char *subject, const char *message) {
    vec_push(builder->arena, builder->remarks, (Remark){REMARK_AMBIGUOUS_YAML, at, subject, message});
}

static bool escapes_slash(Bytes source) {
    for (size_t i = 0; i + 1 < source.len; i++)
        if (source.data[i] == '\\' && source.data[++i] == '/')
            return true;
    return false;
}

static bool apply_tag(NodeBuilder *builder, Node *scalar, const char *tag, NodeKind untagged) {
    static const char *const names[] = {"null", "bool", "int", "float", "timestamp", NULL};
    const char *name = str_after(tag, TAG_PREFIX);
    int wanted = str_index(name, names);
    scalar->kind = wanted < 0 ? NODE_STRING : (NodeKind)wanted;
    if (wanted >= 0 && wanted != (int)untagged && !(wanted == NODE_FLOAT && untagged == NODE_INT))
        return fail_as(builder->err, ERROR_YAML, node_location(scalar), "the value does not fit its tag !!%s",
                       name);
    if (!str_eq(name, "binary"))
        return true;
    Bytes decoded;
    if (!base64_decode(builder->arena, scalar->text, &decoded))
        return fail_as(builder->err, ERROR_YAML, node_location(scalar), "the !!binary value is not base64");
    scalar->text = decoded.data;
    scalar->text_len = decoded.len;
    return true;
}

static Node *build_scalar(NodeBuilder *builder) {
    const yaml_event_t *event = &builder->events->event;
    Location at = events_location(builder->events);
    Node *scalar = node_new(builder->arena, NODE_STRING, at);
    scalar->text_len = event->data.scalar.length;
    scalar->text = str_copy_n(builder->arena, (const char *)event->data.scalar.value, scalar->text_len);
    scalar->style = event->data.scalar.style - YAML_PLAIN_SCALAR_STYLE;

    if (scalar->style == STYLE_PLAIN && builder->flow_depth && strchr(scalar->text, '?'))
        return refuse(builder, ERROR_YAML, at, "a value with '?' inside [] or {} needs quotes");
    if (scalar->style == STYLE_DOUBLE && strchr(scalar->text, '/') &&
        escapes_slash(events_source(builder->events)))
        return refuse(builder, ERROR_YAML, at, "kustomize does not know the escape \\/; write a plain /");

    Dialect dialect = builder->flags & READ_KUBECTL ? DIALECT_KUBECTL : DIALECT_KUSTOMIZE;
    const char *tag = (const char *)event->data.scalar.tag;
    if (tag && !str_eq(tag, "!")) {
        if (!apply_tag(builder, scalar, tag, scalar_kind(scalar->text, dialect)))
            return NULL;
    } else if (scalar->style == STYLE_PLAIN) {
        scalar->kind = scalar_kind(scalar->text, dialect);
    }
    if (dialect == DIALECT_KUBECTL && scalar->kind == NODE_TIMESTAMP)
        scalar->kind = NODE_STRING;
    if (scalar->kind == NODE_BOOL && scalar_old_boolean(scalar->text)) {
        scalar->text = scalar_old_boolean(scalar->text);
        scalar->text_len = strlen(scalar->text);
    }
    return scalar;
}

static bool advance(NodeBuilder *builder) {
    return events_next(builder->events, builder->err);
}

static bool at_event(const NodeBuilder *builder, yaml_event_type_t type) {
    return builder->events->event.type == type;
}

void count_values(int64_t *values, int64_t more) {
    if ((*values += more) > limits.nodes)
        abandon(ERROR_LIMIT, "the file holds more than %lld values (limits.nodes)", (long long)limits.nodes);
}

static Node *build_value(NodeBuilder *builder, const char *key) {
    count_values(builder->values, 1);
    bool untagged = at_event(builder, YAML_SCALAR_EVENT) && !builder->events->event.data.scalar.tag;
    Node *value = build_node(builder);
    if (value && untagged && value->kind == NODE_STRING && value->style == STYLE_PLAIN &&
        scalar_old_boolean(value->text))
        remark(builder, node_location(value), str_format(builder->arena, "%s: %s", key, value->text),
               str_format(builder->arena, "'%s' is a string to kustomize, but %s to kubectl and Helm",
                          value->text, scalar_old_boolean(value->text)));
    return value;
}

static bool fill_list(NodeBuilder *builder, Node *list) {
    Nodes *open = &builder->open_items;
    size_t first = open->len;
    for (;;) {
        if (!advance(builder))
            return false;
        if (at_event(builder, YAML_SEQUENCE_END_EVENT))
            break;
        Node *item = build_value(builder, "-");
        if (!item)
            return false;
        vec_push(builder->scratch, open, item);
    }
    size_t len = open->len - first;
    if (len)
        list->list = (Nodes){arena_copy(builder->arena, open->items + first, len * sizeof(Node *)), len, len};
    open->len = first;
    return true;
}

static Field *find_key(NodeBuilder *builder, OpenMap *map, const char *key) {
    size_t len = builder->open_fields.len - map->first;
    if (!len)
        return NULL;
    Field *fields = builder->open_fields.items + map->first;
    if (len <= SMALL_MAP)
        return node_field(&(Node){.kind = NODE_MAP, .map = {fields, len, len}}, key);
    for (; map->indexed < len; map->indexed++)
        map_add(builder->scratch, &map->positions, fields[map->indexed].key,
                (void *)(uintptr_t)(map->indexed + 1));
    uintptr_t position = (uintptr_t)map_get(&map->positions, key);
    return position ? &fields[position - 1] : NULL;
}

static bool merge_one(NodeBuilder *builder, OpenMap *map, const Node *source) {
    if (source->kind != NODE_MAP)
        return fail_as(builder->err, ERROR_YAML, node_location(source), "'<<' merges maps, not %s",
                       node_kind_name(source));
    vec_each (field, &source->map) {
        Field *own = find_key(builder, map, field.key);
        if (!own) {
            vec_push(builder->scratch, &builder->open_fields, field);
        } else if (builder->flags & READ_NO_OVERRIDES) {
            return fail_as(builder->err, ERROR_YAML, field_location(own),
                           "the key '%s' is set here, and by '<<' too", field.key);
        } else if (own < builder->open_fields.items + map->first + map->merged_at &&
                   !node_equal(own->value, field.value)) {
            if (builder->flags & READ_KUBECTL)
                *own = field;
            else
                remark(builder, field_location(own), own->key,
                       str_format(builder->arena,
                                  "'%s' stands before '<<', so it wins in kustomize and loses in kubectl",
                                  own->key));
        }
    }
    return true;
}

static bool merge(NodeBuilder *builder, OpenMap *map) {
    if (map->merged->kind != NODE_LIST)
        return merge_one(builder, map, map->merged);
    vec_each (source, &map->merged->list)
        if (!merge_one(builder, map, source))
            return false;
    return true;
}

static bool is_in_annotations(const NodeBuilder *builder, int depth) {
    return builder->depth == depth && str_eq(builder->outer_keys[0], "metadata") &&
           str_eq(builder->outer_keys[1], "annotations");
}

/* kustomize writes an object's annotations anew, so only there does it take a key twice. */
static bool repeat_field(NodeBuilder *builder, Field *earlier, Field field) {
    if (builder->flags & READ_LAST_KEY_WINS) {
        *earlier = field;
        return true;
    }
    const char *message =
        str_format(builder->arena, "the key '%s' is already set on line %d", field.key, earlier->line);
    if (is_in_annotations(builder, 3)) {
        *earlier = field;
    } else if (is_in_annotations(builder, 2) && earlier->value->kind == NODE_MAP) {
        vec_each (annotation, node_fields(field.value)) {
            attempt_progress(NULL);
            node_set(builder->arena, earlier->value, annotation.key, annotation.value);
        }
    } else if (builder->flags & READ_KEEP_REPEATS) {
        vec_push(builder->scratch, &builder->open_fields, field);
    } else {
        return fail_as(builder->err, ERROR_YAML, field_location(&field), "%s", message);
    }
    remark(builder, field_location(&field), field.key, message);
    return true;
}

static bool add_field(NodeBuilder *builder, OpenMap *map, const Node *key, Node *value) {
    if (key->style == STYLE_PLAIN && str_eq(key->text, "<<")) {
        if (map->merged)
            return fail_as(builder->err, ERROR_YAML, node_location(key),
                           "'<<' appears twice; merge both with '<<: [*a, *b]'");
        map->merged = value;
        map->merged_at = builder->open_fields.len - map->first;
        return true;
    }
    /* On the way to JSON, kubectl spells out a key that is no string. */
    Field field = builder->flags & READ_KUBECTL
                      ? (Field){scalar_canonical(builder->arena, key), value, key->line, NODE_STRING}
                      : (Field){key->text, value, key->line, key->kind};
    Field *earlier = find_key(builder, map, field.key);
    if (earlier)
        return repeat_field(builder, earlier, field);
    vec_push(builder->scratch, &builder->open_fields, field);
    return true;
}

static bool fill_map(NodeBuilder *builder, Node *node) {
    Fields *open = &builder->open_fields;
    OpenMap map = {.first = open->len};
    for (;;) {
        if (!advance(builder))
            return false;
        if (at_event(builder, YAML_MAPPING_END_EVENT))
            break;
        const Node *key = build_node(builder);
        if (key && !node_is_scalar(key))
            return fail_as(builder->err, ERROR_YAML, node_location(key),
                           "%s cannot be a key; a template such as {{ x }} needs quotes",
                           node_kind_name(key));
        if (key && strlen(key->text) != key->text_len)
            return fail_as(builder->err, ERROR_YAML, node_location(key), "a key holds a NUL character");
        if (key && builder->depth <= (int)COUNT_OF(builder->outer_keys))
            builder->outer_keys[builder->depth - 1] = key->text;
        Node *value = key && advance(builder) ? build_value(builder, key->text) : NULL;
        if (!value || !add_field(builder, &map, key, value))
            return false;
    }
    if (map.merged && !merge(builder, &map))
        return false;
    size_t len = open->len - map.first;
    if (len)
        node->map =
            (Fields){arena_copy(builder->arena, open->items + map.first, len * sizeof(Field)), len, len};
    open->len = map.first;
    return true;
}

static bool reach_depth(NodeBuilder *builder, int depth) {
    if (depth > builder->deepest)
        builder->deepest = depth;
    return depth <= limits.nesting ||
           fail_as(builder->err, ERROR_LIMIT, events_location(builder->events),
                   "it nests more than %lld levels deep (limits.nesting)", (long long)limits.nesting);
}

static Node *build_collection(NodeBuilder *builder, NodeKind kind, bool flow) {
    Node *node = node_new(builder->arena, kind, events_location(builder->events));
    node->style = flow ? STYLE_FLOW : STYLE_PLAIN;
    builder->flow_depth += flow;
    bool filled =
        reach_depth(builder, ++builder->depth) && (kind == NODE_MAP ? fill_map : fill_list)(builder, node);
    builder->depth--;
    builder->flow_depth -= flow;
    return filled ? node : NULL;
}

static Node *expand_alias(NodeBuilder *builder, const char *name) {
    Location at = events_location(builder->events);
    const Anchor *anchor = map_get(&builder->anchors, name);
    /* The name is not shown, as it may be a password that lacks its quotes. */
    if (!anchor)
        return refuse(
            builder, ERROR_YAML, at,
            "the alias has no anchor before it in this document; a value that starts with * needs quotes");
    if (!anchor->node)
        return refuse(builder, ERROR_YAML, at, "the alias *%s is inside its own anchor", name);
    builder->nodes += anchor->size;
    *builder->alias_nodes += anchor->size;
    if (*builder->alias_nodes > limits.alias_nodes)
        return refuse(builder, ERROR_LIMIT, at,
                      "its aliases expand to more than %lld nodes (limits.alias_nodes)",
                      (long long)limits.alias_nodes);
    if (!reach_depth(builder, builder->depth + anchor->height))
        return NULL;
    /* The reader's caller may change the tree, so no node may stand in two places. */
    return node_clone(builder->arena, anchor->node);
}

static Node *build_unanchored(NodeBuilder *builder) {
    const yaml_event_t *event = &builder->events->event;
    if (++builder->nodes % NODES_PER_PROGRESS == 0)
        attempt_progress(NULL);
    switch (event->type) {
    case YAML_ALIAS_EVENT:
        return expand_alias(builder, (const char *)event->data.alias.anchor);
    case YAML_SEQUENCE_START_EVENT:
        return build_collection(builder, NODE_LIST,
                                event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE);
    case YAML_MAPPING_START_EVENT:
        return build_collection(builder, NODE_MAP,
                                event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE);
    default:
        /* Text is shared, but written out for every alias: it counts by its length. */
        builder->nodes += (int64_t)(event->data.scalar.length / sizeof(Node));
        return build_scalar(builder);
    }
}

static const char *anchor_name(const yaml_event_t *event) {
    return (const char *)(event->type == YAML_SCALAR_EVENT           ? event->data.scalar.anchor
                          : event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.anchor
                          : event->type == YAML_MAPPING_START_EVENT  ? event->data.mapping_start.anchor
                                                                     : NULL);
}

Node *build_node(NodeBuilder *builder) {
    const char *name = anchor_name(&builder->events->event);
    if (!name)
        return build_unanchored(builder);
    Anchor *anchor = NEW(builder->scratch, Anchor);
    map_put(builder->scratch, &builder->anchors, str_copy(builder->scratch, name), anchor);
    int64_t nodes_before = builder->nodes;
    int deepest_before = builder->deepest;
    builder->deepest = builder->depth;
    Node *node = build_unanchored(builder);
    *anchor = (Anchor){node, builder->nodes - nodes_before, builder->deepest - builder->depth};
    if (deepest_before > builder->deepest)
        builder->deepest = deepest_before;
    return node;
}
