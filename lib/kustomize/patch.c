#include "kustomize/patch.h"

#include "base/attempt.h"
#include "kustomize/input.h"
#include "kustomize/json_patch.h"
#include "kustomize/merge.h"
#include "kustomize/replacement.h"
#include "kustomize/round_trip.h"
#include "kustomize/selector.h"
#include "kustomize/value.h"
#include "yaml/write.h"

/* A patch's text, from a file or from the kustomization. */
typedef struct {
    KustomizeInput file;
    Bytes text; /* NULL data: it is outside git */
    Location origin;
} PatchText;

static PatchText inline_text(Arena *arena, const Node *string, bool trim) {
    PatchText patch = {.text = {string->text, string->text_len}, .origin = input_text_origin(string)};
    if (trim) {
        for (const char *c = string->text; *c && strchr(" \t\r\n", *c); c++)
            patch.origin.line += *c == '\n';
        patch.text = bytes_of(str_trim(arena, string->text));
    }
    return patch;
}

static bool file_text(const Layer *layer, const Node *path, PatchText *patch) {
    *patch = (PatchText){0};
    if (!input_find(layer, path, INPUT_FILE, UNSEEN_EDITS, &patch->file))
        return false;
    if (patch->file.entry) {
        patch->text = input_bytes(layer, &patch->file);
        patch->origin = (Location){patch->file.entry->origin, 1};
    }
    return true;
}

static bool entry_text(const Layer *layer, const Node *entry, const char *text_key, bool trim,
                       PatchText *patch) {
    const Node *string = node_get(entry, text_key);
    *patch = string ? inline_text(layer->arena, string, trim) : (PatchText){0};
    bool has_path = *node_str(entry, "path");
    if (has_path == (patch->text.len > 0))
        return fail_at(layer->err, node_location(entry), "a patch needs either path or %s%s", text_key,
                       has_path ? ", not both" : "");
    return !has_path || file_text(layer, node_get(entry, "path"), patch);
}

/* A repeated key fails the build only if it ends up in an object. */
static bool read_objects(const Layer *layer, const PatchText *patch, Nodes *objects) {
    if (patch->file.entry ? input_objects(layer, &patch->file, objects)
                          : input_parse_objects(layer, patch->text, patch->origin, 0, objects))
        return true;
    layer->build->repeats_keys = true;
    return layer->err->kind == ERROR_YAML &&
           input_parse_objects(layer, patch->text, patch->origin, READ_KEEP_REPEATS, objects);
}

static Node *read_operations(const Layer *layer, const PatchText *patch) {
    Node *operations = input_parse_config(layer, patch->text, patch->origin, patch->text.data[0] == '[');
    if (!operations)
        return NULL;
    const Node *wrong = operations->kind == NODE_LIST || operations->kind == NODE_NULL ? NULL : operations;
    vec_each (item, node_items(operations))
        if (!wrong && item->kind != NODE_MAP && item->kind != NODE_NULL)
            wrong = item;
    if (wrong)
        error_set(layer->err, ERROR_INVALID, node_location(wrong),
                  "a JSON patch must be a list of operations");
    return wrong ? NULL : operations;
}

static bool is_sealed(const Layer *layer, const Node *patch) {
    return layer->build->request->decrypts && node_at(patch, "sops.mac");
}

static void restore_identity(Arena *arena, Resource *resource, bool name_may_change, bool kind_may_change) {
    const ResourceId *id = &resource->id;
    if (!kind_may_change)
        value_put_untyped(arena, resource->node, "kind", id->gvk.kind);
    Node *metadata = node_ensure_map(arena, resource->node, "metadata");
    if (!name_may_change)
        value_put_untyped(arena, metadata, "name", id->name);
    if (*id->namespace)
        value_put_untyped(arena, metadata, "namespace", id->namespace);
    else
        node_remove(metadata, "namespace");
}

/* The merge takes nodes from `patch`, which cannot be used again. */
static bool merge_into(const Layer *layer, Resource *resource, Node *patch, const Node *options) {
    Arena *arena = layer->arena;
    attempt_progress(patch->file);
    bool name_may_change = node_true(options, "allowNameChange"),
         kind_may_change = node_true(options, "allowKindChange");
    if (name_may_change || kind_may_change) {
        resource_remember_id(arena, resource);
        value_stringify_map(arena, node_get(patch, "metadata"), "annotations");
    }
    if (is_sealed(layer, patch) && resource->content == CONTENT_KNOWN)
        resource->content = CONTENT_ENCRYPTED;
    resource_show_history(arena, resource);
    const Node *annotations = resource_annotations(resource);

    Merger merger = {arena, &layer->build->schemas, &layer->build->result->remarks, layer->err,
                     layer->build->request->no_short_cuts};
    Node *result;
    if (!merge_value(&merger, "the object", resource->node, patch, (MergeSchema){0}, &result))
        return layer_fail_in_resource(layer, resource);
    /* kustomize ignores any other result, so `$patch: replace` at the top changes nothing. */
    if (!result || value_is_empty(resource->node)) {
        resource->node = NULL;
        return true;
    }
    if (layer->build->repeats_keys && !value_check_keys_differ(arena, resource->node, layer->err))
        return false;
    resource_check_history(resource, annotations);
    restore_identity(arena, resource, name_may_change, kind_may_change);
    resources_refresh(&layer->output->resources, resource);
    return true;
}

/* For a patch with a target, kustomize makes strings of its labels and annotations, even of null. */
static bool merge_into_each(const Layer *layer, const Resources *targets, const Node *patch,
                            const Node *options) {
    Arena *arena = layer->arena;
    vec_each (resource, targets) {
        Node *copy = node_clone(arena, patch);
        Node *metadata = node_ensure_map(arena, copy, "metadata");
        if (!value_check_pairs(metadata, "labels", layer->err) ||
            !value_check_pairs(metadata, "annotations", layer->err))
            return false;
        value_stringify_map(arena, metadata, "labels");
        value_stringify_map(arena, metadata, "annotations");
        value_put_untyped(arena, copy, "apiVersion", value_text(node_get(resource->node, "apiVersion")));
        if (!merge_into(layer, resource, copy, options))
            return false;
    }
    return resources_check_unique(&layer->output->resources, layer->err);
}

static const char *near_miss(const Layer *layer, const ResourceId *id) {
    Resources named = resources_with(&layer->output->resources, INDEX_NAME, id->name);
    vec_each (other, &named)
        if (other->node && str_eq(other->id.gvk.kind, id->gvk.kind))
            return str_format(layer->arena, "; there is %s (%s) at %s",
                              resource_id_format(layer->arena, &other->id),
                              node_str(other->node, "apiVersion"),
                              location_format(layer->arena, node_location(other->node)));
    return "";
}

/* Finds the one object that a patch names by its own id, or none if that may be unseen. */
static bool find_named(const Layer *layer, const Node *patch, Resources *found) {
    ResourceId id = resource_id_of(layer->arena, &layer->build->schemas, patch);
    *found = resources_with_id(&layer->output->resources, &id);
    if (found->len == 1 || (found->len == 0 && layer->output->unseen))
        return true;
    if (found->len == 0 && is_sealed(layer, patch) && str_starts(id.name, "ENC[")) {
        layer_note_unseen(layer,
                          node_new_string(layer->arena, str_or(patch->file, "a patch"), node_location(patch)),
                          UNSEEN_EDITS, "is encrypted whole, so its target is unknown");
        return true;
    }
    const char *target = str_format(layer->arena, "%s (%s)", resource_id_format(layer->arena, &id),
                                    str_or(node_str(patch, "apiVersion"), "no apiVersion"));
    if (found->len > 1)
        return fail_at(layer->err, node_location(patch),
                       "the patch is for %s, an id that %zu objects have or had", target, found->len);
    return fail_at(layer->err, node_location(patch), "the patch is for %s, which is not in the build%s",
                   target, near_miss(layer, &id));
}

/* Selects the objects of a patch's target, and remarks whether there are any. */
static bool select_targets(const Layer *layer, const Node *target, Resources *found) {
    Arena *arena = layer->arena;
    if (!selector_select(&layer->output->resources, target, found, layer->err))
        return false;
    Strings terms = {0};
    vec_each (field, node_fields(target))
        vec_push(arena, &terms, str_format(arena, "%s: %s", field.key, node_str(field.value, "")));
    strings_sort(&terms);
    vec_push(arena, &layer->build->result->remarks,
             (Remark){found->len ? REMARK_PATCH_MATCHED : REMARK_PATCH_UNMATCHED, node_location(target),
                      str_format(arena, "{%s}", str_join(arena, &terms, ", ")), ""});
    return true;
}

static bool apply_merges(const Layer *layer, const Node *entry, const Nodes *patches) {
    const Node *target = node_get(entry, "target"), *options = node_get(entry, "options");
    Resources found;
    if (target && patches->len > 1)
        return fail_at(layer->err, node_location(target),
                       "a patch with a target must be one document, not %zu", patches->len);
    if (target && patches->len == 1)
        return select_targets(layer, target, &found) &&
               merge_into_each(layer, &found, patches->items[0], options);
    vec_each (patch, patches)
        if (!find_named(layer, patch, &found) ||
            (found.len && !merge_into(layer, found.items[0], node_clone(layer->arena, patch), options)))
            return false;
    return true;
}

static bool operate_on(const Layer *layer, Resource *resource, const Node *operations) {
    Arena *arena = layer->arena;
    resource_show_history(arena, resource);
    if (!replacements_check(layer, resource) || !node_fits_json(resource->node, layer->err) ||
        !yaml_round_trip(arena, resource->node, layer->err))
        return false;

    Node *object = value_via_json(arena, resource->node, false);
    const Node *annotations = node_at(object, "metadata.annotations");
    if (!json_patch_apply(arena, object, operations, layer->err) ||
        !value_check_pairs(node_get(object, "metadata"), "annotations", layer->err))
        return (layer->output->unseen == UNSEEN_EDITS && layer->err->kind == ERROR_INVALID) ||
               layer_fail_in_resource(layer, resource);
    resource->node = object;
    /* Here kustomize restores what it keeps in the annotations, all but the origin. */
    if (resource_annotations(resource) != annotations) {
        resource->history.origin = NULL;
        resource->history.transformations = (Strings){0};
    }
    value_stringify_map(arena, node_ensure_map(arena, object, "metadata"), "annotations");
    resources_refresh(&layer->output->resources, resource);
    return true;
}

static bool apply_operations(const Layer *layer, const Node *target, const Node *operations,
                             bool remember_ids) {
    Resources selected;
    if (!select_targets(layer, target, &selected))
        return false;
    operations = value_via_json(layer->arena, operations, false);
    vec_each (resource, &selected) {
        if (remember_ids)
            resource_remember_id(layer->arena, resource);
        if (!operate_on(layer, resource, operations))
            return false;
    }
    return true;
}

/* Whether the first thing after any comments and "---" opens a list. */
static bool looks_like_list(const char *text) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    text += str_starts(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    for (;;) {
        text += strspn(text, " \t\r\n");
        if (*text != '#' && !str_starts(text, "---"))
            return *text == '[' || *text == '-';
        text += *text == '#' ? strcspn(text, "\n") : strlen("---");
    }
}

bool patch_apply(const Layer *layer, const Node *entry) {
    PatchText patch;
    if (!entry_text(layer, entry, "patch", true, &patch))
        return false;
    if (!patch.text.data)
        return true;
    if (str_starts(patch.text.data, "// ") || str_starts(patch.text.data, "/* "))
        return fail_as(layer->err, ERROR_YAML, patch.origin,
                       "JSON has no comments, and those of YAML start with #");
    if (!looks_like_list(patch.text.data)) {
        Nodes patches = {0};
        return read_objects(layer, &patch, &patches) && apply_merges(layer, entry, &patches);
    }
    const Node *operations = read_operations(layer, &patch), *target = node_get(entry, "target");
    if (!operations || value_is_empty(operations))
        return operations != NULL;
    if (!target)
        return fail_at(layer->err, node_location(entry), "a JSON patch needs a target");
    return apply_operations(layer, target, operations, true);
}

bool patch_apply_json(const Layer *layer, const Node *entry, const char *text_key) {
    if (!*node_str(entry, "target.name"))
        return fail_at(layer->err, node_location(entry), "this kind of patch needs a target with a name");
    PatchText patch;
    if (!entry_text(layer, entry, text_key, false, &patch))
        return false;
    if (!patch.text.data)
        return true;
    const Node *operations = read_operations(layer, &patch);
    if (operations && value_is_empty(operations))
        return fail_at(layer->err, patch.origin, "the patch is empty");
    return operations && apply_operations(layer, node_get(entry, "target"), operations, false);
}

static bool apply_merge_entry(const Layer *layer, const Node *entry, bool is_inline, size_t *count) {
    PatchText text = inline_text(layer->arena, entry, false);
    Nodes patches = {0};
    if ((!is_inline && !file_text(layer, entry, &text)) ||
        (text.text.data && !read_objects(layer, &text, &patches)))
        return layer_fail_from(layer, node_location(entry));
    *count += text.text.data ? patches.len : 1;
    Resources found;
    vec_each (patch, &patches)
        if (!find_named(layer, patch, &found) || !merge_into_each(layer, &found, patch, NULL))
            return layer_fail_from(layer, node_location(entry));
    return true;
}

bool patch_apply_merges(const Layer *layer, const Node *entries, const Node *text, Location at) {
    size_t count = 0;
    vec_each (entry, node_items(entries))
        if (!apply_merge_entry(layer, entry, input_is_inline(entry), &count))
            return false;
    if (text && !apply_merge_entry(layer, text, true, &count))
        return false;
    return count > 0 || fail_at(layer->err, at, "the strategic merge patches are all empty");
}
