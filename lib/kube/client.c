#include "kube/client.h"

#include <ctype.h>

#include "base/json.h"
#include "kube/connection.h"

enum { PAGE_SIZE = 500 };

#define ONLY_METADATA "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"

/* Names come from pushed manifests, so each is escaped to stay one segment of the URL. */
static void add_escaped(Buf *url, const char *prefix, const char *text) {
    buf_add_str(url, prefix);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (isalnum(*c) || strchr("-._", *c))
            buf_add_char(url, (char)*c);
        else
            buf_printf(url, "%%%02X", *c);
    }
}

static Buf collection_url(Arena *arena, const KubeResource *resource, const char *namespace) {
    Buf url = buf_new(arena);
    buf_printf(&url, "/%s/%s", *resource->group ? "apis" : "api", resource->api_version);
    if (resource->namespaced && !str_empty(namespace))
        add_escaped(&url, "/namespaces/", namespace);
    buf_printf(&url, "/%s", resource->plural);
    return url;
}

static Buf object_url(Arena *arena, const KubeResource *resource, Identity id) {
    Buf url = collection_url(arena, resource, id.namespace);
    add_escaped(&url, "/", id.name);
    return url;
}

/* No escape keeps these from changing what a URL points at, and no object can have them. */
static bool is_possible_name(const char *name) {
    return *name && !str_eq(name, ".") && !str_eq(name, "..") && !strpbrk(name, "/%");
}

/* `*resource` is NULL if no object can have this identity in the cluster. */
static bool locate(Kube *kube, Identity id, const KubeResource **resource, Error *err) {
    if (!kube_discover(kube, id.group, id.kind, resource, err))
        return false;
    if (*resource &&
        (!is_possible_name(id.name) || ((*resource)->namespaced && !is_possible_name(id.namespace))))
        *resource = NULL;
    return true;
}

bool kube_get(Kube *kube, Identity id, const Node **object, Error *err) {
    const KubeResource *resource;
    KubeReply reply;
    *object = NULL;
    if (!locate(kube, id, &resource, err))
        return false;
    if (!resource)
        return true;
    if (!kube_send(kube, (KubeRequest){.path = object_url(kube->arena, resource, id).data}, &reply, err))
        return false;
    if (reply.status == 404 && str_eq(node_str(reply.body, "reason"), "NotFound"))
        return true;
    *object = reply.body;
    return kube_succeeded(kube, reply, err);
}

bool kube_list(Kube *kube, KubeQuery query, Nodes *objects, Error *err) {
    const KubeResource *resource;
    if (!kube_discover(kube, query.group, query.kind, &resource, err))
        return false;
    for (const char *next = ""; resource;) {
        Buf url = collection_url(kube->arena, resource, query.namespace);
        buf_printf(&url, "?limit=%d", PAGE_SIZE);
        if (query.selector)
            add_escaped(&url, "&labelSelector=", query.selector);
        if (*next)
            add_escaped(&url, "&continue=", next);
        KubeRequest request = {.path = url.data, .accept = query.metadata_only ? ONLY_METADATA : NULL};
        KubeReply reply;
        if (!kube_send(kube, request, &reply, err) || !kube_succeeded(kube, reply, err))
            return false;
        vec_append(kube->arena, objects, node_items(node_get(reply.body, "items")));
        next = node_str(reply.body, "metadata.continue");
        if (!*next)
            break;
    }
    return true;
}

static const char *write_body(Arena *arena, const KubeResource *resource, KubeWrite write) {
    json_t *body = json_pack("{s{so}}", "metadata", "uid", json_text(write.uid));
    if (write.method == KUBE_APPLY) {
        json_object_set_new(body, "apiVersion", json_text(resource->api_version));
        json_object_set_new(body, "kind", json_text(resource->kind));
        json_object_set_new(json_object_get(body, "metadata"), "name", json_text(write.id.name));
    }
    json_object_update_recursive(body, json_owned(arena, json_loads(write.fields, 0, NULL)));
    Buf text = buf_new(arena);
    json_print(&text, body);
    return text.data;
}

/* A wrong uid is refused as missing, forbidden, conflicting or invalid, by method and version, so
 * the object itself is asked. */
static bool is_gone(Kube *kube, KubeWrite write) {
    Error ignored = error_in(kube->arena);
    const Node *object;
    return kube_get(kube, write.id, &object, &ignored) &&
           !str_eq(node_str(object, "metadata.uid"), write.uid);
}

bool kube_write(Kube *kube, KubeWrite write, bool *gone, Error *err) {
    const KubeResource *resource;
    if (!locate(kube, write.id, &resource, err))
        return false;
    *gone = !resource;
    if (*gone)
        return true;
    Buf url = object_url(kube->arena, resource, write.id);
    buf_printf(&url, "?fieldManager=" KUBE_MANAGER "%s", write.dry_run ? "&dryRun=All" : "");
    KubeRequest request = {
        .method = "PATCH",
        .path = url.data,
        .content_type =
            write.method == KUBE_APPLY ? "application/apply-patch+yaml" : "application/merge-patch+json",
        .body = write_body(kube->arena, resource, write),
    };
    KubeReply reply;
    if (!kube_send(kube, request, &reply, err))
        return false;
    *gone = reply.status / 100 == 4 && is_gone(kube, write);
    return *gone || kube_succeeded(kube, reply, err);
}

bool kube_may(Kube *kube, const char *verb, const KubeResource *resource, const char *namespace,
              bool *allowed, Error *err) {
    Buf body = buf_new(kube->arena);
    json_print(&body, json_pack("{sssss{s{sssososo}}}", "apiVersion", "authorization.k8s.io/v1", "kind",
                                "SelfSubjectAccessReview", "spec", "resourceAttributes", "verb", verb,
                                "group", json_text(resource->group), "resource", json_text(resource->plural),
                                "namespace", json_text(namespace)));
    KubeRequest request = {.method = "POST",
                           .path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
                           .content_type = "application/json",
                           .body = body.data};
    KubeReply reply;
    if (!kube_send(kube, request, &reply, err) || !kube_succeeded(kube, reply, err))
        return false;
    *allowed = node_true(reply.body, "status.allowed");
    return true;
}
