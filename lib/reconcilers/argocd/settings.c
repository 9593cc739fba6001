#include "reconcilers/argocd/settings.h"

#include "yaml/read.h"

#define SETTINGS_KEY "Argo CD/argocd-cm"
#define PARAMETERS_KEY "Argo CD/argocd-cmd-params-cm"
#define PLUGINS_KEY "Argo CD/plugins"
#define SECRET_TYPE_LABEL "argocd.argoproj.io/secret-type"

void settings_lookup_keys(Arena *arena, const Object *object, Strings *keys) {
    Identity id = object->id;
    if (!identity_is(id, "", "ConfigMap"))
        return;
    if (str_eq(id.name, "argocd-cm"))
        vec_push(arena, keys, SETTINGS_KEY);
    else if (str_eq(id.name, "argocd-cmd-params-cm"))
        vec_push(arena, keys, PARAMETERS_KEY);
    else if (strstr(id.namespace, "argo") && (strstr(id.name, "cmp") || strstr(id.name, "plugin")))
        vec_push(arena, keys, PLUGINS_KEY);
}

static void note_consulted(ClusterWalk *walk, const char *key) {
    Renderer *renderer = walk->fleet->renderer;
    if (renderer->trace)
        map_add(renderer->arena, &renderer->trace->consulted, key, NULL);
}

static const Object *peek(ClusterWalk *walk, const Owner *owner, const char *key) {
    note_consulted(walk, key);
    return map_get(&walk_index(walk, owner_controller_cluster(owner))->known, key);
}

static const Node *value_in(const Object *config_map, const char *key) {
    return config_map ? node_get(node_get(object_manifest(config_map), "data"), key) : NULL;
}

/* A plugin may claim any directory, and run kustomize with options of its own. */
const char *settings_build_options(ClusterWalk *walk, const Owner *owner, const char *version) {
    const Object *settings = peek(walk, owner, SETTINGS_KEY);
    if (!settings || peek(walk, owner, PLUGINS_KEY))
        return NULL;
    const Node *options = value_in(
        settings, str_concat(walk->fleet->renderer->arena, WORDS("kustomize.buildOptions.", version)));
    const char *text = node_str(options ? options : value_in(settings, "kustomize.buildOptions"), "");
    return strstr(text, "${") ? NULL : text;
}

const Node *settings_kinds(ClusterWalk *walk, const Owner *owner, const char *key) {
    Renderer *renderer = walk->fleet->renderer;
    const Node *text = value_in(peek(walk, owner, SETTINGS_KEY), key);
    if (!node_is(text, NODE_STRING))
        return NULL;
    PointerMap *parsed = renderer_memo_by_address(renderer, "Argo CD's kinds");
    if (!pointer_map_get(parsed, text)) {
        Error ignored = error_in(renderer->arena);
        const Node *entries =
            document_read(renderer->arena, bytes_of(text->text), node_location(text), READ_KUBECTL, &ignored);
        pointer_map_put(renderer->arena, parsed, text, entries ? entries : text);
    }
    const Node *entries = pointer_map_get(parsed, text);
    return node_items(entries)->len ? entries : NULL;
}

const char *settings_parameter(ClusterWalk *walk, const Owner *owner, const char *key) {
    return node_str(value_in(peek(walk, owner, PARAMETERS_KEY), key), "");
}

/* NULL if it cannot be read. */
static const char *secret_value(Arena *arena, const Node *secret, const char *key) {
    const char *text = node_text(node_get(node_get(secret, "stringData"), key));
    const char *encoded = node_str(node_get(node_get(secret, "data"), key), "");
    Bytes decoded;
    if (!text && base64_decode(arena, encoded, &decoded))
        text = decoded.data;
    return text && !strstr(text, "ENC[") && !strstr(text, "${") && !str_starts(text, "<path:") ? text : NULL;
}

static Node *cluster_of_secret(Arena *arena, const Node *secret) {
    Node *cluster = node_new(arena, NODE_MAP, node_location(secret));
    for (const char *const *key = WORDS("name", "server", "project"); *key; key++) {
        const char *value = secret_value(arena, secret, *key);
        node_set_string(arena, cluster, *key, str_or(value, ""));
        cluster->marks |= value ? 0 : NODE_UNKNOWN;
    }
    for (const char *const *key = WORDS("labels", "annotations"); *key; key++)
        if (node_get(node_get(secret, "metadata"), *key))
            node_set(arena, cluster, *key, node_get(node_get(secret, "metadata"), *key));
    return cluster;
}

static Nodes configured_clusters(const FleetRender *render) {
    Arena *arena = render->renderer->arena;
    const Nodes *server = &render->renderer->config->layout.argocd_clusters;
    Nodes clusters = {0};
    vec_each (entry, server->len ? server : &render->own_layout.argocd_clusters) {
        Node *cluster = node_clone(arena, entry);
        node_set_string(arena, node_ensure_map(arena, cluster, "labels"), SECRET_TYPE_LABEL, "cluster");
        vec_push(arena, &clusters, cluster);
    }
    return clusters;
}

Nodes settings_clusters(ClusterWalk *walk, const Owner *owner) {
    Arena *arena = walk->fleet->renderer->arena;
    Nodes clusters = configured_clusters(walk->fleet);
    if (clusters.len)
        return clusters;
    const char *start = index_key(arena, "Secret", owner->definition->id.namespace, "");
    vec_each_ref (entry, &walk_index(walk, owner_controller_cluster(owner))->known) {
        if (*entry->key != *start || !str_starts(entry->key, start))
            continue;
        note_consulted(walk, entry->key);
        const Node *secret = object_manifest(entry->value);
        if (str_eq(manifest_label(secret, SECRET_TYPE_LABEL), "cluster"))
            vec_push(arena, &clusters, cluster_of_secret(arena, secret));
    }
    return clusters;
}
