#include "kustomize/generate.h"

#include "base/buf.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"
#include "kustomize/input.h"
#include "kustomize/round_trip.h"
#include "kustomize/value.h"
#include "yaml/write.h"

#define NEEDS_HASH_ANNOTATION "internal.config.kubernetes.io/needsHashSuffix"

enum {
    BASE64_COLUMNS = 70,
    HASH_LENGTH = 10,
    MAX_ENV_LINE = 64 * 1024, /* kustomize stops reading at a longer one, and says nothing */
};

static const char merge_key_reason[] =
    "kustomize writes it without quotes, and reads it back as a YAML merge";

typedef struct {
    const Layer *layer;
    Node *object;
    bool is_secret;
    Map keys;
    ContentState content;
} ObjectGenerator;

static const char *folded_base64(Arena *arena, Bytes data) {
    const char *text = base64_encode(arena, data);
    size_t len = strlen(text);
    if (len < BASE64_COLUMNS)
        return text;
    Buf folded = buf_new(arena);
    for (size_t done = 0; done < len; done += BASE64_COLUMNS) {
        buf_add(&folded, text + done, len - done < BASE64_COLUMNS ? len - done : BASE64_COLUMNS);
        buf_add_char(&folded, '\n');
    }
    return folded.data;
}

static bool add_pair(ObjectGenerator *generator, const char *key, Bytes value, Location at) {
    Arena *arena = generator->layer->arena;
    if (!map_add(arena, &generator->keys, key, NULL))
        /* A Secret's key is not shown: a stray line of a value would look like one. */
        return fail_at(generator->layer->err, at, "the generator of %s repeats %s",
                       node_str(generator->object, "metadata.name"),
                       generator->is_secret ? "a key" : str_format(arena, "the key \"%s\"", key));
    if (str_eq(key, "<<"))
        return fail_at(generator->layer->err, at, "a generator cannot have the key <<: %s", merge_key_reason);
    bool binary = !generator->is_secret && !utf8_valid(value);
    if (generator->is_secret || binary)
        value = bytes_of(folded_base64(arena, value));
    Node *node = node_new_string(arena, "", at);
    node->text = str_copy_n(arena, value.data, value.len);
    node->text_len = value.len;
    node->style = memchr(value.data, '\n', value.len) ? STYLE_LITERAL : STYLE_PLAIN;
    value_protect(node);
    Node *data = node_ensure_map(arena, generator->object, binary ? "binaryData" : "data");
    vec_push(arena, &data->map, (Field){key, node, at.line, value_key_kind(key)});
    return true;
}

static void note_content(ObjectGenerator *generator, ContentState state) {
    if (state > generator->content)
        generator->content = state;
}

/* Leaves input->entry NULL if the file is outside git. */
static bool read_source(ObjectGenerator *generator, const Node *reference, KustomizeInput *input,
                        Bytes *content, bool *encrypted) {
    if (!input_find(generator->layer, reference, INPUT_FILE, UNSEEN_NOTHING, input))
        return false;
    *content = input->entry ? input_bytes(generator->layer, input) : bytes_of("");
    if ((generator->layer->build->generated_bytes += (int64_t)content->len) > generate_most_bytes())
        return fail_as(generator->layer->err, ERROR_LIMIT, node_location(reference),
                       "the build's generators read more than 3 times %lld bytes (limits.file_size)",
                       (long long)limits.file_size);
    *encrypted = generator->is_secret && input_is_encrypted(generator->layer, *content);
    note_content(generator, !input->entry ? CONTENT_UNSEEN : *encrypted ? CONTENT_ENCRYPTED : CONTENT_KNOWN);
    return true;
}

static bool is_space(uint32_t c) {
    return (c >= '\t' && c <= '\r') || c == ' ' || c == 0x85 || c == 0xA0 || c == 0x1680 ||
           (c >= 0x2000 && c <= 0x200A) || c == 0x2028 || c == 0x2029 || c == 0x202F || c == 0x205F ||
           c == 0x3000;
}

static bool add_env_line(ObjectGenerator *generator, const char *start, const char *end, bool encrypted,
                         Location at) {
    if (end > start && end[-1] == '\r')
        end--;
    if (!utf8_valid((Bytes){start, end - start}))
        return fail_at(generator->layer->err, at, "the line is not valid UTF-8");
    uint32_t c = 0;
    for (size_t size; start < end && (size = utf8_decode(start, end - start, &c)); start += size)
        if (!is_space(c) && !(c == 0xFEFF && at.line == 1))
            break;
    if (start == end || *start == '#' || *start == '=' || (encrypted && str_starts(start, "sops_")))
        return true;
    const char *equals = memchr(start, '=', end - start);
    const char *key = str_copy_n(generator->layer->arena, start, (equals ? equals : end) - start);
    return add_pair(generator, key, equals ? (Bytes){equals + 1, end - equals - 1} : bytes_of(""), at);
}

static bool add_env_file(ObjectGenerator *generator, const Node *reference) {
    KustomizeInput input;
    Bytes content;
    bool encrypted;
    if (!read_source(generator, reference, &input, &content, &encrypted))
        return false;
    const char *start = content.data, *last = content.data + content.len;
    for (int line = 1; input.entry && start < last; line++) {
        const char *end = memchr(start, '\n', last - start);
        end = end ? end : last;
        if (end - start >= MAX_ENV_LINE)
            break;
        if (!add_env_line(generator, start, end, encrypted, (Location){input.entry->origin, line}))
            return layer_fail_from(generator->layer, node_location(reference));
        start = end + 1;
    }
    return true;
}

static bool add_literal(ObjectGenerator *generator, const Node *literal) {
    const char *equals = strchr(literal->text, '=');
    if (!equals || equals == literal->text)
        return fail_at(generator->layer->err, node_location(literal),
                       "a literal must have the form KEY=VALUE");
    size_t key_len = equals - literal->text;
    Bytes value = {equals + 1, literal->text_len - key_len - 1};
    if (value.len >= 2 && (value.data[0] == '"' || value.data[0] == '\'') &&
        value.data[value.len - 1] == value.data[0])
        value = (Bytes){value.data + 1, value.len - 2};
    return add_pair(generator, str_copy_n(generator->layer->arena, literal->text, key_len), value,
                    node_location(literal));
}

static bool add_file(ObjectGenerator *generator, const Node *source) {
    Arena *arena = generator->layer->arena;
    Location at = node_location(source);
    Strings parts = str_split(arena, source->text, '=');
    const char *path = parts.items[parts.len - 1];
    if (parts.len > 2 || !*parts.items[0] || !*path)
        return fail_at(generator->layer->err, at, "an entry of files must have the form PATH or KEY=PATH");
    KustomizeInput input;
    Bytes content;
    bool encrypted;
    const char *key = parts.len == 2 ? parts.items[0] : path_base(path_clean(arena, path));
    if (!read_source(generator, node_new_string(arena, path, at), &input, &content, &encrypted))
        return false;
    if (input.entry && !add_pair(generator, key, content, at))
        return false;
    /* As in a block of YAML, the text starts on the line after its node's. */
    Field *field =
        input.entry && !generator->is_secret ? node_field(node_get(generator->object, "data"), key) : NULL;
    if (field) {
        field->value->file = input.entry->origin;
        field->value->line = field->line = 0;
    }
    return true;
}

static bool add_each(ObjectGenerator *generator, const Node *list,
                     bool (*add)(ObjectGenerator *, const Node *)) {
    vec_each (item, node_items(list))
        if (!add(generator, item))
            return false;
    return true;
}

static bool add_data(ObjectGenerator *generator, const Node *spec) {
    return add_each(generator, node_get(spec, "envs"), add_env_file) &&
           (!*node_str(spec, "env") || add_env_file(generator, node_get(spec, "env"))) &&
           add_each(generator, node_get(spec, "literals"), add_literal) &&
           add_each(generator, node_get(spec, "files"), add_file);
}

static void inherit_strings(Arena *arena, Node *parent, const char *key, const Node *base_parent) {
    value_inherit_fields(arena, parent, key, node_get(base_parent, key));
    value_stringify_map(arena, parent, key);
}

static void add_options(Arena *arena, Node *object, const Node *options) {
    Node *metadata = node_get(object, "metadata");
    inherit_strings(arena, metadata, "labels", options);
    inherit_strings(arena, metadata, "annotations", options);
    if (node_true(options, "immutable"))
        node_set(arena, object, "immutable", node_clone(arena, node_get(options, "immutable")));
}

static bool check_options(const Layer *layer, const Node *options) {
    for (const char *const *key = WORDS("labels", "annotations"); *key; key++) {
        const Node *value = node_get(node_get(options, *key), "<<");
        if (value)
            return fail_at(layer->err, node_location(value), "a generator's %s cannot have the key <<: %s",
                           *key, merge_key_reason);
    }
    return true;
}

static void quote_labels(Node *object) {
    vec_each (label, node_fields(node_at(object, "metadata.labels")))
        label.value->style = STYLE_SINGLE;
}

static void set_text(Arena *arena, Node *map, const char *key, const char *text) {
    node_set_string(arena, map, key, text);
    value_protect(node_get(map, key));
}

static Node *new_object(Arena *arena, const char *kind, const Node *spec) {
    Node *object = node_new(arena, NODE_MAP, node_location(spec));
    set_text(arena, object, "apiVersion", "v1");
    set_text(arena, object, "kind", kind);
    Node *metadata = node_ensure_map(arena, object, "metadata");
    set_text(arena, metadata, "name", node_str(spec, "name"));
    if (*node_str(spec, "namespace"))
        set_text(arena, metadata, "namespace", node_str(spec, "namespace"));
    if (str_eq(kind, "Secret")) {
        set_text(arena, object, "type", str_or(node_str(spec, "type"), "Opaque"));
        node_ensure_map(arena, object, "data");
    }
    return object;
}

static void inherit_data(Arena *arena, Node *object, const char *key, const Node *old) {
    vec_each (field, node_fields(node_get(old, key)))
        if (node_is_nil(field.value))
            value_assign_untyped(field.value, "");
    inherit_strings(arena, object, key, old);
}

/* The new object takes the old one's place, name and history. */
static void supersede(const Layer *layer, Resource *old, const Resource *new, bool merges) {
    Arena *arena = layer->arena;
    Node *metadata = node_get(new->node, "metadata");
    inherit_strings(arena, metadata, "labels", node_get(old->node, "metadata"));
    inherit_strings(arena, metadata, "annotations", node_get(old->node, "metadata"));
    value_put_untyped(arena, metadata, "name", old->id.name);
    if (*old->id.namespace)
        value_put_untyped(arena, metadata, "namespace", old->id.namespace);
    else
        node_remove(metadata, "namespace");
    if (merges) {
        inherit_data(arena, new->node, "data", old->node);
        inherit_data(arena, new->node, "binaryData", old->node);
    }
    if (!new->history.needs_hash)
        node_remove(resource_annotations(new), NEEDS_HASH_ANNOTATION);

    old->node = new->node;
    old->history.needs_hash &= new->history.needs_hash;
    if (!merges || !old->history.origin)
        old->history.origin = new->history.origin;
    if (!merges || new->content > old->content)
        old->content = new->content;
    resources_refresh(&layer->output->resources, old);
}

static bool add_by_behavior(const Layer *layer, const Resource *new, const char *behavior) {
    Location at = node_location(new->node);
    const char *id = resource_id_format(layer->arena, &new->id);
    bool merges = str_eq(behavior, "merge"), supersedes = merges || str_eq(behavior, "replace");
    Resources found = resources_with_id(&layer->output->resources, &new->id);
    if (found.len > 1)
        return fail_at(layer->err, at, "%zu objects have or had the id %s", found.len, id);
    if (found.len == 1 && supersedes) {
        supersede(layer, found.items[0], new, merges);
        return true;
    }
    if (found.len == 1)
        return fail_at(layer->err, at, "%s exists already, from %s: behavior must be merge or replace", id,
                       location_format(layer->arena, node_location(found.items[0]->node)));
    /* An unseen object has an unknown name, so nothing stands in for it. */
    if (supersedes)
        return layer->output->unseen ||
               fail_at(layer->err, at, "there is no %s to %s", id, merges ? "merge into" : "replace");

    Resource *added = layer_add_object(layer, new->node);
    if (added) {
        added->history = new->history;
        added->content = new->content;
    }
    return added != NULL;
}

bool generate_object(const Layer *layer, const char *kind, const Node *spec, const Node *defaults,
                     const char *origin) {
    if (!*node_str(spec, "name"))
        return fail_at(layer->err, node_location(spec), "the generated %s has no name", kind);
    ObjectGenerator generator = {
        .layer = layer, .object = new_object(layer->arena, kind, spec), .is_secret = str_eq(kind, "Secret")};
    const Node *options = node_get(spec, "options");
    if (!add_data(&generator, spec) || !check_options(layer, options) || !check_options(layer, defaults))
        return false;
    add_options(layer->arena, generator.object, options);
    add_options(layer->arena, generator.object, defaults);
    quote_labels(generator.object);

    Resource *resource = resource_new(&layer->output->resources, generator.object);
    bool unhashed =
        node_true(options, "disableNameSuffixHash") || node_true(defaults, "disableNameSuffixHash");
    resource->history = (ResourceHistory){.generated = true, .needs_hash = !unhashed, .origin = origin};
    resource->content = generator.content;
    return add_by_behavior(layer, resource, node_str(spec, "behavior"));
}

static void add_hashed(Arena *arena, Node *summary, const Node *object, const char *key, bool always) {
    Node *value = node_get(object, key);
    if (node_is(value, NODE_MAP))
        node_set(arena, summary, key, node_clone(arena, value));
    else if (always)
        node_set_string(arena, summary, key, value_text(value));
}

static const char *content_hash(Arena *arena, const Resource *resource) {
    bool is_secret = str_eq(resource->id.gvk.kind, "Secret");
    Node *summary = node_new(arena, NODE_MAP, NOWHERE);
    node_set_string(arena, summary, "kind", resource->id.gvk.kind);
    node_set_string(arena, summary, "name", "");
    add_hashed(arena, summary, resource->node, "data", true);
    add_hashed(arena, summary, resource->node, is_secret ? "stringData" : "binaryData", false);
    if (is_secret)
        add_hashed(arena, summary, resource->node, "type", true);
    yaml_round_trip_for_hash(arena, summary);
    Buf json = buf_new(arena);
    node_write_json(&json, summary);

    /* Without vowels and the digits that look like them, a hash spells no word. */
    static const char vowels[] = "013ae", consonants[] = "ghkmt";
    char *hash = sha256_hex(arena, buf_bytes(&json));
    hash[HASH_LENGTH] = '\0';
    for (char *c = hash; *c; c++)
        if (strchr(vowels, *c))
            *c = consonants[strchr(vowels, *c) - vowels];
    return hash;
}

void generate_hashes(const Layer *layer) {
    each_resource (resource, &layer->output->resources) {
        if (!resource->history.needs_hash &&
            !str_eq(value_text(node_get(resource_annotations(resource), NEEDS_HASH_ANNOTATION)), "enabled"))
            continue;
        Node *name = node_at(resource->node, "metadata.name");
        if (!node_text(name))
            continue;
        /* For other kinds kustomize hashes its parser's own structures. */
        if (str_index(resource->id.gvk.kind, WORDS("ConfigMap", "Secret")) < 0) {
            layer_note_unseen(layer, name, UNSEEN_NOTHING,
                              "gets a hash suffix that only kustomize can compute");
            resource->content = CONTENT_UNSEEN;
        }
        if (resource->content == CONTENT_UNSEEN) {
            resource->node = NULL;
            layer->output->unseen = layer->output->unseen ? layer->output->unseen : UNSEEN_OBJECTS;
            continue;
        }
        const char *hash =
            resource->content == CONTENT_ENCRYPTED ? "${SOPS_HASH}" : content_hash(layer->arena, resource);
        resource_remember_id(layer->arena, resource);
        value_assign_untyped(name, str_format(layer->arena, "%s-%s", name->text, hash));
        resources_refresh(&layer->output->resources, resource);
    }
}

int64_t generate_most_bytes(void) {
    return 3 * limits.file_size;
}
