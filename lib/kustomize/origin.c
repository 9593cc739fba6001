#include "kustomize/origin.h"

#include "base/buf.h"
#include "base/path.h"
#include "kustomize/embedded.h"
#include "kustomize/value.h"

#define ORIGIN_ANNOTATION "config.kubernetes.io/origin"
#define TRANSFORMATIONS_ANNOTATION "alpha.config.kubernetes.io/transformations"

static void add_line(Buf *out, const char *key, const char *text) {
    if (*text) {
        const Node *value = value_via_json(out->arena, node_new_string(out->arena, text, NOWHERE), false);
        buf_printf(out, "%s: %s\n", key, write_embedded_yaml(out->arena, value, NULL));
    }
}

const char *origin_of_file(const Layer *layer, const char *reference) {
    if (!layer->build->tracks_origins)
        return NULL;
    Buf out = buf_new(layer->arena);
    add_line(&out, "path", path_join(layer->arena, layer->origin_dir, reference));
    return out.data;
}

static const char *configured_by(const Layer *layer, const char *file_origin, const char *kind,
                                 const char *name, const char *namespace) {
    Buf out = buf_new(layer->arena);
    const char *path = str_after(file_origin, "path: ");
    if (path)
        buf_printf(&out, "configuredIn: %s", path);
    buf_add_str(&out, "configuredBy:\n  apiVersion: builtin\n");
    add_line(&out, "  kind", kind);
    add_line(&out, "  name", name);
    add_line(&out, "  namespace", namespace);
    return out.data;
}

const char *origin_of_builtin(const Layer *layer, const char *kind) {
    const char *file = origin_of_file(layer, layer->file_name);
    return file ? configured_by(layer, file, kind, "", "") : NULL;
}

const char *origin_of_plugin(const Layer *layer, const Resource *config) {
    const ResourceId *id = &config->id;
    return config->history.origin
               ? configured_by(layer, config->history.origin, id->gvk.kind, id->name, id->namespace)
               : NULL;
}

void origin_note_transformer(const Layer *layer, const char *origin) {
    if (!origin)
        return;
    each_resource (resource, &layer->output->resources) {
        value_stringify_map(layer->arena, node_get(resource->node, "metadata"), "annotations");
        if (resource->history.origin)
            vec_push(layer->arena, &resource->history.transformations, origin);
        else
            resource->history.origin = origin;
    }
}

bool origin_is_requested(const Layer *top, const char *option) {
    vec_each (item, layer_list(top, "buildMetadata"))
        if (str_eq(item->text, option))
            return true;
    return false;
}

static const char *list_transformations(Arena *arena, const char *earlier, const Strings *origins) {
    Buf out = buf_new(arena);
    buf_add_str(&out, earlier);
    vec_each (origin, origins)
        buf_printf(&out, "- %s\n", str_replace(arena, str_trim(arena, origin), "\n", "\n  "));
    return out.data;
}

static bool is_bookkeeping(const char *key) {
    const char *internal = str_after(key, "internal.config.kubernetes.io/");
    if (!internal)
        return key[0] == 'c' && str_index(key, WORDS("config.kubernetes.io/path",
                                                     "config.kubernetes.io/index", "config.k8s.io/id")) >= 0;
    return str_index(internal, WORDS("previousKinds", "previousNames", "previousNamespaces", "prefixes",
                                     "suffixes", "refBy", "allowNameChange", "allowKindChange",
                                     "generatorBehavior", "needsHashSuffix", "path", "index", "seqindent",
                                     "id", "annotations-migration-resource-id", "helm-generated")) >= 0;
}

void origin_finish_annotations(const Layer *top, Resource *resource) {
    Arena *arena = top->arena;
    const ResourceHistory *history = &resource->history;
    bool origin = origin_is_requested(top, "originAnnotations");
    bool transformations = origin_is_requested(top, "transformerAnnotations");
    Node *metadata = node_ensure_map(arena, resource->node, "metadata");
    value_stringify_map(arena, metadata, "annotations");
    Node *annotations =
        history->origin ? node_ensure_map(arena, metadata, "annotations") : node_get(metadata, "annotations");
    if (!annotations)
        return;
    size_t kept = 0;
    vec_each (field, &annotations->map)
        if (!is_bookkeeping(field.key) && (origin || !str_eq(field.key, ORIGIN_ANNOTATION)) &&
            (transformations || !str_eq(field.key, TRANSFORMATIONS_ANNOTATION)))
            annotations->map.items[kept++] = field;
    annotations->map.len = kept;
    if (origin && history->origin)
        node_set_string(arena, annotations, ORIGIN_ANNOTATION, history->origin);
    if (transformations && history->origin && history->transformations.len) {
        const char *earlier = value_text(node_get(annotations, TRANSFORMATIONS_ANNOTATION));
        node_set_string(arena, annotations, TRANSFORMATIONS_ANNOTATION,
                        list_transformations(arena, earlier, &history->transformations));
    }
    if (annotations->map.len == 0)
        node_remove(metadata, "annotations");
}
