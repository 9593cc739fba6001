/* From the output of templates to manifests: splitting it, telling hooks apart, and Helm's order. */
#include <ctype.h>

#include "base/attempt.h"
#include "helm/contents.h"
#include "template/convert.h"

static const char *const install_order[] = {"PriorityClass",
                                            "Namespace",
                                            "NetworkPolicy",
                                            "ResourceQuota",
                                            "LimitRange",
                                            "PodSecurityPolicy",
                                            "PodDisruptionBudget",
                                            "ServiceAccount",
                                            "Secret",
                                            "SecretList",
                                            "ConfigMap",
                                            "StorageClass",
                                            "PersistentVolume",
                                            "PersistentVolumeClaim",
                                            "CustomResourceDefinition",
                                            "ClusterRole",
                                            "ClusterRoleList",
                                            "ClusterRoleBinding",
                                            "ClusterRoleBindingList",
                                            "Role",
                                            "RoleList",
                                            "RoleBinding",
                                            "RoleBindingList",
                                            "Service",
                                            "DaemonSet",
                                            "Pod",
                                            "ReplicationController",
                                            "ReplicaSet",
                                            "Deployment",
                                            "HorizontalPodAutoscaler",
                                            "StatefulSet",
                                            "Job",
                                            "CronJob",
                                            "IngressClass",
                                            "Ingress",
                                            "APIService",
                                            "MutatingWebhookConfiguration",
                                            "ValidatingWebhookConfiguration",
                                            NULL};

static const char *const hook_events[] = {
    "pre-install",  "post-install",  "pre-delete", "post-delete",  "pre-upgrade", "post-upgrade",
    "pre-rollback", "post-rollback", "test",       "test-success", NULL};

static unsigned all_marks(const Node *node) {
    unsigned marks = node->marks;
    vec_each (item, node_items(node))
        marks |= all_marks(item);
    vec_each (field, node_fields(node))
        marks |= all_marks(field.value);
    return marks;
}

static bool is_unknown(const Node *node) {
    return node && node->marks & NODE_UNKNOWN;
}

/* Whether the text may go on with a key that belongs at the start of a line of its own. */
static bool is_open(const Node *node) {
    return node && node->marks & (NODE_OPEN | NODE_UNKNOWN);
}

/* A name or kind that is absent from an open map may be there; a namespace is taken to be absent. */
static void judge_identity(HelmManifest *manifest, TemplateValue text) {
    const Node *object = manifest->object, *metadata = node_get(object, "metadata");
    const Node *hook = node_get(node_get(metadata, "annotations"), "helm.sh/hook");
    const char *kind = memmem(text.text, text.len, "\nkind:", strlen("\nkind:"));
    size_t kind_at = str_starts(text.text, "kind:") || !kind ? 0 : (size_t)(kind + 1 - text.text);
    manifest->marks = (uint8_t)all_marks(object);
    manifest->may_not_exist |= is_unknown(object) || is_unknown(hook) ||
                               value_marks_between(text, kind_at, kind_at + 1) & MARK_UNKNOWN;
    manifest->identity_unknown = is_unknown(object) || is_unknown(node_get(object, "apiVersion")) ||
                                 is_unknown(node_get(object, "kind")) || is_unknown(metadata) ||
                                 is_unknown(node_get(metadata, "name")) ||
                                 is_unknown(node_get(metadata, "namespace")) ||
                                 (!node_get(object, "kind") && is_open(object)) ||
                                 (!node_get(metadata, "name") && is_open(metadata ? metadata : object));
}

static bool is_map_or_nil(const Node *node) {
    return node_is_nil(node) || node->kind == NODE_MAP;
}

static const char *fault_of_head(const Node *object) {
    const Node *metadata = node_get(object, "metadata"), *annotations = node_get(metadata, "annotations");
    if (!is_map_or_nil(object) || !is_map_or_nil(metadata) || !is_map_or_nil(annotations))
        return "an object, its metadata and its annotations have to be maps";
    const Node *const texts[] = {node_get(object, "apiVersion"), node_get(object, "kind"),
                                 node_get(metadata, "name")};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i] && !node_is_scalar(texts[i]))
            return "an object's apiVersion, kind and name have to be strings";
    vec_each (field, node_fields(annotations))
        if (!node_is_scalar(field.value))
            return "an annotation has to be a string";
    return NULL;
}

/* False for a hook on an event that Helm does not know, which it drops. */
static bool take_role(Arena *arena, HelmManifest *manifest) {
    const Node *hook = node_get(node_at(manifest->object, "metadata.annotations"), "helm.sh/hook");
    manifest->role = hook ? HELM_HOOK : HELM_RESOURCE;
    Strings events = hook && !is_unknown(hook) ? str_split(arena, node_str(hook, ""), ',') : (Strings){0};
    vec_each (event, &events)
        if (!words_contain(hook_events, str_lower(arena, str_trim(arena, event))))
            return false;
    return true;
}

/* Sets `incomplete` if the text may stand for other objects than it gives. */
static bool add_document(Arena *arena, HelmRendering *rendering, HelmManifest manifest, TemplateValue text,
                         bool *incomplete, Error *err) {
    bool doubtful = text.marks & MARKS_OF_DOUBT;
    manifest.text = value_bytes(text);
    manifest.object = marked_read_yaml(arena, text, (Location){manifest.source->origin, 1}, err);
    const char *fault = manifest.object ? fault_of_head(manifest.object) : NULL;
    if (!manifest.object && err->kind == ERROR_LIMIT)
        abandon(ERROR_LIMIT, "%s", err->message);
    *incomplete |= doubtful && (fault || !node_is(manifest.object, NODE_MAP) || is_unknown(manifest.object));
    if (!manifest.object || fault) {
        Location at = {manifest.source->origin, 0};
        if (fault)
            return doubtful || fail_at(err, at, "in what it writes, %s", fault);
        return doubtful || fail_as(err, ERROR_YAML, at, "it writes a document whose line %d is not YAML: %s",
                                   err->at.line, err->message);
    }
    if (text.marks)
        judge_identity(&manifest, text);
    if (take_role(arena, &manifest))
        vec_push(arena, &rendering->manifests, manifest);
    return true;
}

static size_t skip_spaces(TemplateValue text, size_t at) {
    while (at < text.len && isspace((unsigned char)text.text[at]))
        at++;
    return at;
}

/* Helm parts documents at any line that starts with three dashes, and takes the white space around
 * them for part of the separator. */
bool helm_add_manifests(Arena *arena, HelmRendering *rendering, HelmManifest common, TemplateValue output,
                        Error *err) {
    bool incomplete = output.marks & MARK_OBJECTS;
    attempt_progress(common.source->origin);
    size_t before = 0, from = skip_spaces(output, 0);
    if (str_starts(output.text + from, "---"))
        from = skip_spaces(output, from + strlen("---"));
    for (bool more = true; more;) {
        const char *dashes = memmem(output.text + from, output.len - from, "\n---", strlen("\n---"));
        size_t end = dashes ? (size_t)(dashes - output.text) : output.len, to = end;
        while (dashes && to > from && isspace((unsigned char)output.text[to - 1]))
            to--;
        TemplateText document = marked_new(arena);
        marked_add_part(&document, output, from, to);
        marked_place(&document, value_marks_between(output, to, end) & MARKS_OF_PLACES);
        /* Without the dashes, which may not be there, this would be part of the document before. */
        incomplete |= value_marks_between(output, before, from < to ? from : end) &
                      (from < to ? MARK_HOLE : MARKS_OF_PLACES);
        if (from < to && !add_document(arena, rendering, common, marked_finish(&document), &incomplete, err))
            return false;
        more = dashes != NULL;
        before = end + (more ? strlen("\n---") : 0);
        from = skip_spaces(output, before);
    }
    if (incomplete)
        vec_push(arena, &rendering->incomplete, (HelmGap){common.template_name, common.source});
    return true;
}

typedef struct {
    HelmManifest manifest;
    const char *kind;
    size_t rank, position;
} Ranked;

static int in_install_order(const void *left, const void *right) {
    const Ranked *a = left, *b = right;
    if (a->manifest.role != b->manifest.role)
        return a->manifest.role < b->manifest.role ? -1 : 1;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    int by_kind = strcmp(a->kind, b->kind);
    return by_kind ? by_kind : a->position < b->position ? -1 : 1;
}

void helm_sort_manifests(Arena *arena, HelmRendering *rendering) {
    VEC(Ranked) all = {0};
    vec_each (manifest, &rendering->manifests) {
        const char *kind = node_str(manifest.object, "kind");
        vec_push(arena, &all,
                 (Ranked){manifest, kind, (size_t)str_index(kind, install_order), manifest_index});
    }
    vec_sort(&all, in_install_order);
    vec_each (ranked, &all)
        rendering->manifests.items[ranked_index] = ranked.manifest;
}

static void print_manifests(Buf *out, const HelmRendering *rendering, bool hooks) {
    vec_each_ref (manifest, &rendering->manifests) {
        if ((manifest->role == HELM_HOOK) != hooks)
            continue;
        buf_printf(out, "---\n# Source: %s\n", manifest->template_name);
        buf_add(out, manifest->text.data, manifest->text.len);
        buf_add_char(out, '\n');
    }
}

void helm_print(Buf *out, const HelmRendering *rendering) {
    enum { HEADING_BYTES = 16 };
    size_t start = out->len, total = 1;
    /* CRDs run to megabytes, which growing step by step would copy twice over. */
    vec_each_ref (manifest, &rendering->manifests)
        total += HEADING_BYTES + strlen(manifest->template_name) + manifest->text.len;
    buf_repeat(out, ' ', total);
    buf_truncate(out, start);
    print_manifests(out, rendering, false);
    while (out->len > start && isspace((unsigned char)out->data[out->len - 1]))
        buf_truncate(out, out->len - 1);
    buf_add_char(out, '\n');
    print_manifests(out, rendering, true);
}
