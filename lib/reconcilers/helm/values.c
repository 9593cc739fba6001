#include "reconcilers/helm/values.h"

#include <strings.h>

#include "builder/builder.h"
#include "reconcilers/flux/owner.h"
#include "render/clusters.h"

static const Node *spec_of(const Object *release) {
    return node_get(object_manifest(release), "spec");
}

/* A Secret that leaves git is often made by a controller from then on. */
static bool was_removed(ClusterWalk *walk, const Owner *owner, const char *key) {
    const ClusterWalk *previous = cluster_walk(walk->previous);
    if (!str_starts(key, "ConfigMap/"))
        return false;
    walk->asks_previous = true;
    bool removed = previous && walk_knows(previous, owner_controller_cluster(owner), key);
    walk->fleet->fleet.inherits |= removed;
    return removed;
}

/* Whoever applies a ConfigMap may have put a Secret's value into it. */
static void add_substituted_secrets(Arena *arena, const Cluster *cluster, const Object *input,
                                    Strings *secrets) {
    vec_each (owner, &cluster->owners)
        if (owner->secrets.len && inventory_find(owner->inventory, input->id))
            vec_each (secret, &owner->secrets)
                if (holds_text(object_manifest(input), secret))
                    strings_add(arena, secrets, secret);
}

ReleaseValues helm_find_values(ClusterWalk *walk, const Owner *owner) {
    Arena *arena = walk->fleet->renderer->arena;
    const Node *spec = spec_of(owner->definition);
    ReleaseValues values = {.release = owner->definition, .unknown = flux_unresolved_in_walk(walk, owner)};
    vec_each (reference, node_items(node_get(spec, "valuesFrom"))) {
        const char *key = index_key(arena, node_str(reference, "kind"), owner->definition->id.namespace,
                                    node_str(reference, "name"));
        const Object *object = index_find(walk_index(walk, owner_controller_cluster(owner)), key);
        bool removed = !object && node_true(reference, "optional") && was_removed(walk, owner, key);
        vec_push(arena, &values.inputs, (ValuesInput){reference, object, removed});
    }
    values.secrets = secrets_in_definition(arena, owner);
    vec_each (input, &values.inputs)
        if (input.object)
            add_substituted_secrets(arena, &walk->cluster, input.object, &values.secrets);
    return values;
}

Digest helm_values_digest(const ReleaseValues *values) {
    Digest digest = values->release->digest;
    vec_each (input, &values->inputs)
        digest = input.object ? digest_join(digest, input.object->digest, "")
                              : digest_with(digest, input.removed ? "removed" : "unknown");
    vec_each (name, &values->unknown)
        digest = digest_with(digest_with(digest, "unknown"), name);
    vec_each (secret, &values->secrets)
        digest = digest_with(digest_with(digest, "secret"), secret);
    return digest;
}

static void mark_secrets(Node *node, const Strings *secrets) {
    vec_each (secret, secrets) {
        if (node_is_scalar(node) && holds_text(node, secret))
            node->marks |= NODE_SECRET;
        vec_each (field, node_fields(node))
            node->marks |= strcasestr(field.key, secret) && strlen(secret) > 3 ? NODE_SECRET : 0;
    }
    vec_each (item, node_items(node))
        mark_secrets(item, secrets);
    vec_each (field, node_fields(node))
        mark_secrets(field.value, secrets);
}

/* The keys stay unmarked, or each map that they are merged into would be secret as a whole. */
static void mark_leaves(Node *node, unsigned marks) {
    if (node_is_scalar(node))
        node->marks |= marks;
    vec_each (item, node_items(node))
        mark_leaves(item, marks);
    vec_each (field, node_fields(node))
        mark_leaves(field.value, marks);
}

static void relocate(Node *node, Location at) {
    node->file = at.file;
    node->line = at.line;
    vec_each (item, node_items(node))
        relocate(item, at);
    vec_each_ref (field, node_fields(node)) {
        field->line = at.line;
        relocate(field->value, at);
    }
}

/* What an entry of valuesFrom refers to. */
typedef struct {
    enum { TEXT_KNOWN, TEXT_UNKNOWN, TEXT_ABSENT } state;
    const char *text;
    const Node *node; /* where it is written, if it is known */
    bool secret;
} InputText;

static InputText text_of(Arena *arena, const ValuesInput *input) {
    if (!input->object || input->object->marks & MARKS_THAT_SKIP_APPLY)
        return (InputText){.state = input->removed ? TEXT_ABSENT : TEXT_UNKNOWN};
    const Node *manifest = object_manifest(input->object);
    const char *key = str_or(node_str(input->reference, "valuesKey"), "values.yaml");
    InputText found = {.node = node_get(node_get(manifest, "stringData"), key),
                       .secret = str_eq(input->object->id.kind, "Secret")};
    bool encoded = found.secret && !found.node;
    found.node = found.node ? found.node : node_get(node_get(manifest, "data"), key);
    if (!found.node)
        return (InputText){.state = input->object->marks & MARK_INCOMPLETE ? TEXT_UNKNOWN : TEXT_ABSENT};
    Bytes text = bytes_of(node_str(found.node, ""));
    if ((encoded && !base64_decode(arena, found.node->text, &text)) || found.node->marks & NODE_UNKNOWN ||
        str_starts(text.data, "ENC[AES256_GCM,") || strstr(text.data, "mac: ENC[AES256_GCM,"))
        return (InputText){.state = TEXT_UNKNOWN};
    found.text = text.data;
    found.secret |= found.node->marks & NODE_SECRET;
    return found;
}

static Node *unknown_value(Arena *arena, NodeKind kind, Location at) {
    Node *node = kind == NODE_MAP ? node_new(arena, kind, at) : node_new_string(arena, UNKNOWN_TEXT, at);
    node->marks = kind == NODE_MAP ? NODE_OPEN : NODE_UNKNOWN;
    return node;
}

static Node *read_document(Arena *arena, const ValuesInput *input, InputText found, Error *err) {
    Location at = node_location(found.node);
    Error problem = error_in(arena);
    Node *values = document_read(arena, bytes_of(found.text), (Location){at.file, at.line + 1},
                                 READ_KUBECTL | READ_LAST_KEY_WINS, &problem);
    if (values && values->kind == NODE_NULL)
        return node_new(arena, NODE_MAP, at);
    if (node_is(values, NODE_MAP)) {
        /* Only a block of text has its lines in that file. */
        if (found.secret || (found.node->style != STYLE_LITERAL && at.line))
            relocate(values, at);
        return values;
    }
    if (strstr(found.text, "${"))
        return unknown_value(arena, NODE_MAP, at);
    bool quoted = problem.message && !found.secret;
    error_set(err, ERROR_INVALID, at, "the values in %s are no YAML map%s%s",
              identity_format(arena, input->object->id), quoted ? ": " : "", quoted ? problem.message : "");
    return NULL;
}

/* A comma would start another assignment, and a backslash escapes one. */
static Node *read_value(Arena *arena, const Node *reference, const char *text, Location at) {
    size_t len = strlen(text);
    if (node_true(reference, "literal"))
        return node_new_string(arena, text, at);
    bool braced = len > 1 && *text == '{' && text[len - 1] == '}';
    bool quoted = len > 1 && strchr("'\"", *text) && text[len - 1] == *text;
    const char *inner = braced || quoted ? str_copy_n(arena, text + 1, len - 2) : text;
    if (strpbrk(inner, braced ? "\\}" : "\\,") || *inner == '{')
        return unknown_value(arena, NODE_STRING, at);
    if (!braced)
        return quoted ? node_new_string(arena, inner, at) : helm_typed_scalar(arena, text, at);
    Node *list = node_new(arena, NODE_LIST, at);
    Strings items = str_split(arena, inner, ',');
    vec_each (item, &items)
        node_append(arena, list, helm_typed_scalar(arena, item, at));
    return list;
}

/* The keys of a targetPath, up to any index. `indexed` is set if it has one. */
static Strings keys_of_path(Arena *arena, const char *path, bool *indexed) {
    Strings keys = {0};
    Buf key = buf_new(arena);
    for (; *path && *path != '['; path++) {
        if (*path != '.') {
            buf_add_char(&key, *(path += *path == '\\' && path[1]));
            continue;
        }
        vec_push(arena, &keys, key.data);
        key = buf_new(arena);
    }
    vec_push(arena, &keys, key.data);
    *indexed = *path == '[';
    return keys;
}

/* Whether it outranks an inline value depends on how Go happens to share their maps, so both are unknown.
 * So is a list of which it sets one item. */
static Node *at_target_path(Arena *arena, const Node *reference, Node *value, Node *inline_values) {
    bool indexed;
    Strings keys = keys_of_path(arena, node_str(reference, "targetPath"), &indexed);
    Location at = node_location(value);
    Node *clash = inline_values;
    vec_each (key, &keys)
        clash = node_get(clash, key);
    if (clash && !node_equal(clash, value))
        clash->marks |= NODE_UNKNOWN;
    if (indexed) {
        value = node_new(arena, NODE_LIST, at);
        value->marks = NODE_UNKNOWN;
    }
    for (size_t i = keys.len; i-- > 0;) {
        Node *map = node_new(arena, NODE_MAP, at);
        node_set(arena, map, keys.items[i], value);
        value = map;
    }
    return value;
}

static bool merge_input(Arena *arena, const ReleaseValues *values, const ValuesInput *input, Node *into,
                        Node *inline_values, Error *err) {
    const Node *reference = input->reference;
    InputText found = text_of(arena, input);
    bool is_single = *node_str(reference, "targetPath");
    if (found.state == TEXT_ABSENT)
        return node_true(reference, "optional") ||
               fail_at(err, node_location(reference), "%s/%s has no key %s, which valuesFrom names",
                       node_str(reference, "kind"), node_str(reference, "name"),
                       str_or(node_str(reference, "valuesKey"), "values.yaml"));
    Node *more = found.state == TEXT_UNKNOWN
                     ? unknown_value(arena, is_single ? NODE_STRING : NODE_MAP, node_location(reference))
                 : is_single ? read_value(arena, reference, found.text, node_location(found.node))
                             : read_document(arena, input, found, err);
    if (!more)
        return false;
    values_mark_unknown(more, NULL);
    mark_secrets(more, &values->secrets);
    mark_leaves(more, found.secret ? NODE_SECRET : 0);
    helm_values_merge(arena, into, is_single ? at_target_path(arena, reference, more, inline_values) : more);
    return true;
}

bool helm_merge_values(Arena *arena, const ReleaseValues *values, Node *into, Error *err) {
    const Node *spec = spec_of(values->release);
    Node *inline_values = node_clone(arena, node_get(spec, "values"));
    if (node_true(spec, "upgrade.preserveValues"))
        into->marks |= NODE_OPEN;
    if (node_is(inline_values, NODE_MAP)) {
        values_mark_unknown(inline_values, &values->unknown);
        mark_secrets(inline_values, &values->secrets);
    } else if (!node_is_nil(inline_values)) {
        inline_values = unknown_value(arena, NODE_MAP, node_location(inline_values));
    }
    vec_each_ref (input, &values->inputs)
        if (!merge_input(arena, values, input, into, inline_values, err))
            return false;
    if (node_is(inline_values, NODE_MAP))
        helm_values_merge(arena, into, inline_values);
    return true;
}

const Node *helm_values_of(Arena *arena, const Object *release, const Owner *owner) {
    Node *merged = node_new(arena, NODE_MAP, release->at);
    Error ignored = error_in(arena);
    return owner && helm_merge_values(arena, &helm_spec(owner)->values, merged, &ignored)
               ? merged
               : node_get(spec_of(release), "values");
}
