/* set-namespace. */
#include "kpt/call.h"
#include "kustomize/gvk.h"
#include "model/object.h"

#define DEPENDS_ON "config.kubernetes.io/depends-on"
#define UPSTREAM_ID "internal.kpt.dev/upstream-identifier"
#define NO_NAMESPACE "~C"

enum { UPSTREAM_NAMESPACE = 2, UPSTREAM_NAME, UPSTREAM_PARTS };

typedef struct {
    Arena *arena;
    const char *namespace;
    const char *matcher; /* "" moves everything */
} NamespaceMove;

static bool is_namespaced(const Node *object) {
    bool cluster_scoped;
    if (gvk_frozen_scope(node_str(object, "apiVersion"), node_str(object, "kind"), &cluster_scoped))
        return !cluster_scoped;
    return node_at(object, "metadata.namespace") != NULL;
}

/* Returns a part of the id that the object had upstream, or "". */
static const char *upstream_part(Arena *arena, const Node *object, size_t part) {
    Strings parts = str_split(arena, str_or(manifest_annotation(object, UPSTREAM_ID), ""), '|');
    return parts.len == UPSTREAM_PARTS ? parts.items[part] : "";
}

static bool moves(const NamespaceMove *move, const char *namespace, const char *upstream) {
    return !*move->matcher || str_eq(move->matcher, namespace) || str_eq(move->matcher, upstream);
}

static void move_field(const NamespaceMove *move, Node *map, const char *key, const char *upstream) {
    if (moves(move, str_or(node_str(map, key), "default"), upstream))
        node_set_string(move->arena, map, key, move->namespace);
}

static void move_reference(const NamespaceMove *move, Node *reference) {
    if (node_get(reference, "namespace"))
        move_field(move, reference, "namespace", "");
}

static void move_cluster_object(const NamespaceMove *move, Node *object) {
    Identity id = identity_of(move->arena, object);
    if (identity_is(id, "", "Namespace"))
        move_field(move, node_get(object, "metadata"), "name",
                   upstream_part(move->arena, object, UPSTREAM_NAME));
    else if (identity_is(id, GROUP_CRD, "CustomResourceDefinition"))
        move_reference(move, node_at(object, "spec.conversion.webhook.clientConfig.service"));
    else if (identity_is(id, "apiregistration.k8s.io", "APIService"))
        move_reference(move, node_at(object, "spec.service"));
    else if (str_eq(id.kind, "ClusterRoleBinding"))
        vec_each (subject, node_items(node_get(object, "subjects")))
            move_reference(move, subject);
}

/* Follows the objects that move: GROUP/namespaces/NAMESPACE/KIND/NAME. */
static void move_dependencies(const NamespaceMove *move, const Items *items) {
    Arena *arena = move->arena;
    Map moved = {0};
    vec_each (item, items) {
        Identity id = identity_of(arena, item->node);
        const char *namespace = str_or(id.namespace, "default");
        if (is_namespaced(item->node) && moves(move, namespace, ""))
            map_put(arena, &moved,
                    str_format(arena, "%s/namespaces/%s/%s/%s", id.group, namespace, id.kind, id.name),
                    str_format(arena, "%s/namespaces/%s/%s/%s", id.group, move->namespace, id.kind, id.name));
    }
    vec_each (item, items) {
        const char *target = map_get(&moved, str_or(manifest_annotation(item->node, DEPENDS_ON), ""));
        if (target)
            node_set_string(arena, node_at(item->node, "metadata.annotations"), DEPENDS_ON, target);
    }
}

/* The function reports these faults but succeeds, so they stop no render. */
static const char *reason_to_skip(const NamespaceMove *move, const Items *items, bool early) {
    if (!*move->namespace)
        return "its config has no namespace, so it does nothing";
    const char *only = "";
    vec_each (item, items) {
        const char *upstream = upstream_part(move->arena, item->node, UPSTREAM_NAMESPACE);
        if (!*upstream || str_eq(upstream, NO_NAMESPACE) || !is_namespaced(item->node))
            continue;
        if (*only && !str_eq(only, upstream) && !early && !*move->matcher)
            return str_format(
                move->arena,
                "upstream has the namespaces %s and %s, so it does nothing without namespaceMatcher", only,
                upstream);
        only = upstream;
    }
    return NULL;
}

/* Before v0.4 it was another program. All versions agree on the objects that have a namespace. */
static bool is_early_version(const char *image) {
    const char *tag = strstr(image, ":v0.");
    return tag && strtol(tag + strlen(":v0."), NULL, 10) < 4;
}

bool set_namespace(Call *call) {
    Arena *arena = call->arena;
    const Node *arguments = call_arguments(call, "");
    NamespaceMove move = {arena, node_str(arguments, "namespace"), node_str(arguments, "namespaceMatcher")};
    if (!*move.namespace && str_eq(node_str(call->step->config, "metadata.name"), "kptfile.kpt.dev"))
        move.namespace = node_str(arguments, "name");
    Items items = {0};
    vec_each (item, &call->items)
        if (!is_local_config(item->node))
            vec_push(arena, &items, item);
    bool early = is_early_version(call->step->name);
    call->gap = reason_to_skip(&move, &items, early);
    if (call->gap)
        return true;
    if (!early)
        move_dependencies(&move, &items);
    vec_each (item, &items) {
        if (is_namespaced(item->node))
            move_field(&move, node_ensure_map(arena, item->node, "metadata"), "namespace",
                       upstream_part(arena, item->node, UPSTREAM_NAMESPACE));
        else if (!early)
            move_cluster_object(&move, item->node);
    }
    return true;
}
