#include "kube/connection.h"

static bool fetch(Kube *kube, const char *path, const Node **document, Error *err) {
    if (!map_has(&kube->discovery, path)) {
        KubeReply reply;
        if (!kube_send(kube, (KubeRequest){.path = path}, &reply, err) || !kube_succeeded(kube, reply, err))
            return false;
        map_put(kube->arena, &kube->discovery, path, reply.body);
    }
    *document = map_get(&kube->discovery, path);
    return true;
}

/* The group's API versions, the preferred one first. Absence is read from the list of groups and
 * never from a 404, which a proxy or a wrong URL could give as well. */
static bool group_versions(Kube *kube, const char *group, Strings *versions, Error *err) {
    const Node *groups;
    if (!*group) {
        vec_push(kube->arena, versions, "v1");
        return true;
    }
    if (!fetch(kube, "/apis", &groups, err))
        return false;
    vec_each (entry, node_items(node_get(groups, "groups"))) {
        if (!str_eq(node_str(entry, "name"), group))
            continue;
        vec_push(kube->arena, versions, node_str(entry, "preferredVersion.groupVersion"));
        vec_each (version, node_items(node_get(entry, "versions")))
            strings_add(kube->arena, versions, node_str(version, "groupVersion"));
    }
    return true;
}

static const Node *find_kind(const Node *listing, const char *kind) {
    vec_each (entry, node_items(node_get(listing, "resources"))) {
        bool subresource = strchr(node_str(entry, "name"), '/') != NULL;
        if (!subresource && str_eq(node_str(entry, "kind"), kind))
            return entry;
    }
    return NULL;
}

static bool look_up(Kube *kube, const char *group, const char *kind, const KubeResource **resource,
                    Error *err) {
    Strings versions = {0};
    if (!group_versions(kube, group, &versions, err))
        return false;
    *resource = NULL;
    vec_each (version, &versions) {
        const Node *listing;
        if (!fetch(kube, str_format(kube->arena, "/%s/%s", *group ? "apis" : "api", version), &listing, err))
            return false;
        const Node *entry = find_kind(listing, kind);
        if (!entry)
            continue;
        KubeResource found = {str_copy(kube->arena, group), node_str(entry, "kind"), version,
                              node_str(entry, "name"), node_true(entry, "namespaced")};
        *resource = arena_copy(kube->arena, &found, sizeof found);
        break;
    }
    return true;
}

bool kube_discover(Kube *kube, const char *group, const char *kind, const KubeResource **resource,
                   Error *err) {
    const char *key = str_format(kube->arena, "%s/%s", group, kind);
    if (map_has(&kube->resources, key)) {
        *resource = map_get(&kube->resources, key);
        return true;
    }
    if (!look_up(kube, group, kind, resource, err))
        return false;
    map_put(kube->arena, &kube->resources, key, *resource);
    return true;
}
