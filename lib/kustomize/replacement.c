#include "kustomize/replacement.h"

#include "base/attempt.h"
#include "kustomize/embedded.h"
#include "kustomize/fieldpath.h"
#include "kustomize/input.h"
#include "kustomize/selector.h"
#include "kustomize/value.h"

#define DEFAULT_PATH "metadata.name"

/* The options that split a value into pieces and pick one. */
typedef struct {
    const char *delimiter; /* "" if there is none */
    int64_t index;
} DelimiterOptions;

static DelimiterOptions piece_of(const Node *spec) {
    DelimiterOptions piece = {node_str(spec, "options.delimiter"), 0};
    node_int(node_at(spec, "options.index"), &piece.index);
    return piece;
}

static bool split_value(const Layer *layer, const Node *value, const Node *spec, Strings *pieces) {
    if (!node_is_scalar(value))
        return fail_at(layer->err, node_location(spec), "a delimiter cannot split %s", node_kind_name(value));
    const char *delimiter = piece_of(spec).delimiter, *text = value_text(value);
    for (const char *end; (end = strstr(text, delimiter)); text = end + strlen(delimiter))
        vec_push(layer->arena, pieces, str_copy_n(layer->arena, text, end - text));
    vec_push(layer->arena, pieces, text);
    return true;
}

static bool is_source(const Resource *resource, const Node *source) {
    const char *name = node_str(source, "name"), *namespace = node_str(source, "namespace");
    each_id (id, resource)
        if (gvk_matches(gvk_read(source), id->gvk) && (!*name || str_eq(name, id->name)) &&
            (!*namespace || str_eq(namespace, str_or(id->namespace, "default"))))
            return true;
    return false;
}

static bool find_source(const Layer *layer, const Node *source, Resource **found) {
    Selector plain = {.kind.text = node_str(source, "kind"),
                      .name.text = node_str(source, "name"),
                      .namespace.text = node_str(source, "namespace")};
    Resources candidates = selector_candidates(&plain, &layer->output->resources);
    vec_each (resource, &candidates) {
        if (!resource->node || !is_source(resource, source))
            continue;
        if (*found)
            return fail_at(layer->err, node_location(source), "the source matches both %s and %s",
                           resource_id_format(layer->arena, &(*found)->id),
                           resource_id_format(layer->arena, &resource->id));
        *found = resource;
    }
    return *found || layer->output->unseen ||
           fail_at(layer->err, node_location(source), "no object matches the source");
}

typedef struct {
    const Node *node; /* NULL if it may be unseen */
    ContentState content;
} SourceValue;

static bool read_source(const Layer *layer, const Node *source, SourceValue *value) {
    Location at = node_location(source);
    Resource *resource = NULL;
    if (!find_source(layer, source, &resource))
        return false;
    if (!resource)
        return true;
    const char *path = str_or(node_str(source, "fieldPath"), DEFAULT_PATH);
    Strings parts = field_path_split(layer->arena, path), pieces = {0};
    Node *field;
    if (!field_path_get(&(PathQuery){layer->arena, NODE_NULL, at, layer->err}, resource->node, &parts,
                        &field))
        return layer_fail_in_resource(layer, resource);
    if (!field || (value_is_empty(field) && !value_is_text(field)))
        return layer->output->unseen == UNSEEN_EDITS || resource->content == CONTENT_UNSEEN ||
               fail_at(layer->err, at, "the source %s has no %s",
                       resource_id_format(layer->arena, &resource->id), path);
    *value = (SourceValue){field, str_starts(path, "metadata.") ? CONTENT_KNOWN : resource->content};

    DelimiterOptions piece = piece_of(source);
    if (!*piece.delimiter)
        return true;
    if (!split_value(layer, field, source, &pieces))
        return false;
    if (piece.index < 0 || (size_t)piece.index >= pieces.len)
        return value->content != CONTENT_KNOWN ||
               fail_at(layer->err, at, "index %lld is outside the %zu piece%s of the source",
                       (long long)piece.index, pieces.len, plural(pieces.len));
    value->node = node_new_string(layer->arena, pieces.items[piece.index], node_location(field));
    return true;
}

/* A scalar keeps its type and takes only the text. False if that does not suit the type. */
static bool overwrite(Arena *arena, Node *field, const Node *value) {
    if (node_is_scalar(field))
        return value_assign_text(field, value);
    *field = *node_clone(arena, value);
    return true;
}

/* Returns the first scalar on the way that holds a document, and the parts that remain after it. */
static Node *find_embedded(const PathQuery *query, Node *object, Strings *parts, Node **document) {
    PathQuery lookup = {query->arena, NODE_NULL, query->at, query->err};
    for (Node *node = object; node && parts->len > 1;) {
        if (!field_path_get(&lookup, node, &(Strings){.items = parts->items, .len = 1}, &node))
            return NULL;
        parts->items++;
        parts->len--;
        if (node_is_scalar(node))
            return (*document = field_path_parse_embedded(query, node)) ? node : NULL;
    }
    return NULL;
}

/* Sets a field of YAML or JSON that is held in a string. Any failure means only that it did not. */
static bool set_embedded(const PathQuery *query, Node *object, Strings parts, const Node *value) {
    Node *document = NULL, *holder = find_embedded(query, object, &parts, &document);
    Nodes fields = {0};
    if (!holder || !field_path_match(query, document, &parts, &fields) || fields.len == 0)
        return false;
    const char *before = value_text(holder);
    bool is_json = strchr("{[", before[strspn(before, " \t\r\n")]);
    vec_each (field, &fields)
        if (!overwrite(query->arena, field, value) && is_json)
            return false;
    const char *after =
        is_json ? write_embedded_json(query->arena, document, strchr(before, '\n') && strstr(before, "  "))
                : write_embedded_yaml(query->arena, document, before);
    value_assign_text(holder, node_new_string(query->arena, after, NOWHERE));
    return true;
}

static bool set_field(const Layer *layer, const Node *target, Resource *resource, Node *field,
                      const Node *value) {
    DelimiterOptions piece = piece_of(target);
    if (*piece.delimiter) {
        Strings pieces = {0};
        if (piece.index < 0)
            vec_push(layer->arena, &pieces, value_text(value));
        if (!split_value(layer, field, target, &pieces))
            return false;
        if (piece.index >= (int64_t)pieces.len)
            vec_push(layer->arena, &pieces, value_text(value));
        else if (piece.index >= 0)
            pieces.items[piece.index] = value_text(value);
        value = node_new_string(layer->arena, str_join(layer->arena, &pieces, piece.delimiter), NOWHERE);
    }
    /* A value that does not suit its field fails the build only if nothing overwrites it later. */
    if (!overwrite(layer->arena, field, value))
        vec_push(layer->arena, &resource->mismatches, (TypeMismatch){field, node_location(target)});
    return true;
}

static bool set_path(const Layer *layer, const Node *target, const Node *path, Resource *resource,
                     const Node *value) {
    NodeKind creates = !node_true(target, "options.create") ? NODE_NULL
                       : node_is_scalar(value)              ? NODE_STRING
                                                            : value->kind;
    PathQuery query = {layer->arena, creates, node_location(path), layer->err};
    Strings parts = field_path_split(layer->arena, path->text);
    if (!value_check_nesting(value, parts.len, query.at, layer->err))
        return false;
    if (set_embedded(&query, resource->node, parts, value))
        return true;
    Nodes fields = {0};
    bool may_be_unseen = layer->output->unseen == UNSEEN_EDITS || resource->content != CONTENT_KNOWN;
    if (!field_path_match(&query, resource->node, &parts, &fields))
        return may_be_unseen && layer->err->kind == ERROR_INVALID;
    vec_each (field, &fields)
        if (!set_field(layer, target, resource, field, value))
            return false;
    return fields.len > 0 || may_be_unseen ||
           fail_at(layer->err, query.at, "there is no field %s to replace", path->text);
}

static bool set_paths(const Layer *layer, const Node *target, Resource *resource, const SourceValue *value) {
    attempt_progress(target->file);
    Node *default_path = node_new_string(layer->arena, DEFAULT_PATH, node_location(target));
    const Nodes *paths = node_items(node_get(target, "fieldPaths"));
    Nodes defaults = {.items = &default_path, .len = 1};
    vec_each (path, paths->len ? paths : &defaults) {
        resource_show_history(layer->arena, resource);
        if (!set_path(layer, target, path, resource, value->node))
            return layer_fail_in_resource(layer, resource);
    }
    if (value->content == CONTENT_ENCRYPTED && resource->content == CONTENT_KNOWN)
        resource->content = CONTENT_ENCRYPTED;
    resources_refresh(&layer->output->resources, resource);
    return true;
}

typedef VEC(Selector) Selectors;

static bool compile(const Layer *layer, const Node *spec, Selectors *selectors) {
    Selector selector;
    if (!selector_compile_id(layer->arena, spec, &selector, layer->err) ||
        !selector_compile_metadata(layer->arena, spec, &selector, layer->err))
        return false;
    vec_push(layer->arena, selectors, selector);
    return true;
}

/* Either half of a rejection is enough: its id, or its labels and annotations. */
static bool is_rejected(const Selectors *rejections, const Resource *resource) {
    vec_each_ref (rejection, rejections)
        if ((selector_constrains_id(rejection) && selector_matches_any_id(rejection, resource)) ||
            ((rejection->labels || rejection->annotations) && selector_matches_metadata(rejection, resource)))
            return true;
    return false;
}

static bool apply_target(const Layer *layer, const Node *target, const SourceValue *value) {
    if (!node_get(target, "select"))
        return fail_at(layer->err, node_location(target), "a target of a replacement needs select");
    Selectors selection = {0}, rejections = {0};
    if (!compile(layer, node_get(target, "select"), &selection))
        return false;
    vec_each (rejection, node_items(node_get(target, "reject")))
        if (!compile(layer, rejection, &rejections))
            return false;
    const Selector *select = selection.items;
    Resources candidates = selector_candidates(select, &layer->output->resources);
    vec_each (resource, &candidates)
        if (resource->node && selector_matches_any_id(select, resource) &&
            selector_matches_metadata(select, resource) && !is_rejected(&rejections, resource) &&
            !set_paths(layer, target, resource, value))
            return false;
    return true;
}

static bool apply(const Layer *layer, const Node *replacement) {
    const Node *source = node_get(replacement, "source"), *literal = node_get(replacement, "sourceValue");
    if (!source == !literal || !node_get(replacement, "targets"))
        return fail_at(layer->err, node_location(replacement),
                       "a replacement needs targets, and either source or sourceValue");
    SourceValue value = {literal ? value_new_untyped(layer->arena, literal->text, node_location(literal))
                                 : NULL,
                         CONTENT_KNOWN};
    if (source && !read_source(layer, source, &value))
        return false;
    /* The fields that it would have set or made are now unknown. */
    if (!value.node) {
        layer->output->unseen = UNSEEN_EDITS;
        return true;
    }
    vec_each (target, node_items(node_get(replacement, "targets")))
        if (!apply_target(layer, target, &value))
            return false;
    return true;
}

static bool apply_file(const Layer *layer, const Node *path) {
    KustomizeInput file;
    if (!input_find(layer, path, INPUT_FILE, UNSEEN_EDITS, &file))
        return false;
    if (!file.entry)
        return true;
    const Node *document = input_config(layer, &file);
    if (!document)
        return false;
    bool is_list = document->kind == NODE_LIST;
    const Node *read =
        shape_read(layer->arena, document, SHAPE_REPLACEMENT, SHAPE_LENIENT | (is_list ? SHAPE_LIST : 0),
                   is_list ? "replacements" : "the replacement", layer->err);
    vec_each (replacement, node_items(read))
        if (!apply(layer, replacement))
            return false;
    return read && (is_list || apply(layer, read));
}

bool replacements_apply(const Layer *layer, const Node *entries) {
    vec_each (entry, node_items(entries)) {
        Location at = node_location(entry);
        bool has_path = *node_str(entry, "path"), has_targets = !value_is_empty(node_get(entry, "targets"));
        if (has_path ? has_targets || node_get(entry, "source") : !has_targets)
            return fail_at(layer->err, at, "a replacement needs either a path, or a source and targets");
        if (!(has_path ? apply_file(layer, node_get(entry, "path")) : apply(layer, entry)))
            return layer_fail_from(layer, at);
    }
    return true;
}

static bool contains(const Node *tree, const Node *wanted) {
    vec_each (item, node_items(tree))
        if (contains(item, wanted))
            return true;
    vec_each (field, node_fields(tree))
        if (contains(field.value, wanted))
            return true;
    return tree == wanted;
}

bool replacements_check(const Layer *layer, const Resource *resource) {
    vec_each (mismatch, &resource->mismatches) {
        attempt_progress(mismatch.target.file);
        if (node_is_scalar(mismatch.field) && !value_suits_type(mismatch.field) &&
            contains(resource->node, mismatch.field))
            return fail_at(
                layer->err, mismatch.target, "the replacement does not fit the field at %s, which holds %s",
                location_format(layer->arena, node_location(mismatch.field)), node_kind_name(mismatch.field));
    }
    return true;
}
