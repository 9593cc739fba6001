#include "model/identity.h"

#include <strings.h>

#include "base/buf.h"

Identity identity_of(Arena *arena, const Node *manifest) {
    const char *api_version = node_str(manifest, "apiVersion"), *slash = strchr(api_version, '/');
    return (Identity){
        .group = slash ? str_copy_n(arena, api_version, (size_t)(slash - api_version)) : "",
        .kind = node_str(manifest, "kind"),
        .namespace = node_str(manifest, "metadata.namespace"),
        .name = node_str(manifest, "metadata.name"),
    };
}

bool identity_eq(Identity a, Identity b) {
    return str_eq(a.name, b.name) && str_eq(a.namespace, b.namespace) && identity_is(a, b.group, b.kind);
}

int identity_compare(Identity a, Identity b) {
    int order = strcmp(a.group, b.group);
    order = order ? order : strcmp(a.kind, b.kind);
    order = order ? order : strcmp(a.namespace, b.namespace);
    return order ? order : strcmp(a.name, b.name);
}

const char *identity_key(Arena *arena, Identity id) {
    return str_concat(arena, WORDS(id.group, "\x1f", id.kind, "\x1f", id.namespace, "\x1f", id.name));
}

void identity_pack(Buf *out, Identity id) {
    pack_text(out, id.group);
    pack_text(out, id.kind);
    pack_text(out, id.namespace);
    pack_text(out, id.name);
}

Identity identity_unpack(Packed *in) {
    Identity id = {.group = unpack_text(in)};
    id.kind = unpack_text(in);
    id.namespace = unpack_text(in);
    id.name = unpack_text(in);
    return id;
}

/* Kinds that several projects define, with the group that the bare name means, if any. */
static bool needs_group(Identity id) {
    static const struct {
        const char *kind, *usual_group;
    } shared[] = {
        {"Alert", GROUP_FLUX_NOTIFICATION},
        {"Backup", NULL},
        {"Bucket", GROUP_FLUX_SOURCE},
        {"Certificate", "cert-manager.io"},
        {"Cluster", NULL},
        {"Database", NULL},
        {"Gateway", "gateway.networking.k8s.io"},
        {"HelmChart", GROUP_FLUX_SOURCE},
        {"Ingress", "networking.k8s.io"},
        {"Job", "batch"},
        {"NetworkPolicy", "networking.k8s.io"},
        {"Node", ""},
        {"Policy", NULL},
        {"Provider", GROUP_FLUX_NOTIFICATION},
        {"Restore", NULL},
        {"Role", "rbac.authorization.k8s.io"},
        {"Secret", ""},
        {"Service", ""},
        {"StatefulSet", "apps"},
        {"User", NULL},
        {"Volume", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        if (str_eq(id.kind, shared[i].kind))
            return *id.group && !str_eq(id.group, shared[i].usual_group);
    return false;
}

const char *identity_format(Arena *arena, Identity id) {
    Buf out = buf_new(arena);
    buf_add_str(&out, id.kind);
    if (needs_group(id))
        buf_printf(&out, ".%s", id.group);
    buf_printf(&out, "/%s%s%s", id.namespace, *id.namespace ? "/" : "", id.name);
    return out.data;
}

const char *kind_of_short_name(const char *name) {
    static const char *const kinds[][2] = {
        {"app", "Application"},
        {"appset", "ApplicationSet"},
        {"cj", "CronJob"},
        {"cm", "ConfigMap"},
        {"crd", "CustomResourceDefinition"},
        {"deploy", "Deployment"},
        {"ds", "DaemonSet"},
        {"gitrepo", "GitRepository"},
        {"helmrepo", "HelmRepository"},
        {"hpa", "HorizontalPodAutoscaler"},
        {"hr", "HelmRelease"},
        {"ing", "Ingress"},
        {"ks", "Kustomization"},
        {"netpol", "NetworkPolicy"},
        {"ns", "Namespace"},
        {"ocirepo", "OCIRepository"},
        {"pdb", "PodDisruptionBudget"},
        {"po", "Pod"},
        {"pv", "PersistentVolume"},
        {"pvc", "PersistentVolumeClaim"},
        {"rs", "ReplicaSet"},
        {"rset", "ResourceSet"},
        {"sa", "ServiceAccount"},
        {"sc", "StorageClass"},
        {"sts", "StatefulSet"},
        {"svc", "Service"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (str_eq(name, kinds[i][0]))
            return kinds[i][1];
    return name;
}

bool object_name_parse(Arena *arena, const char *text, ObjectName *name, Error *err) {
    Strings parts = str_split(arena, text, '/');
    if (parts.len < 2 || parts.len > 3 || !*parts.items[0] || !*parts.items[parts.len - 1])
        return fail_at(err, NOWHERE,
                       "'%s' names no object; write KIND[.GROUP]/[NAMESPACE/]NAME, as in "
                       "HelmRelease/assistant/influxdb or Namespace/assistant",
                       text);
    const char *kind = parts.items[0], *dot = strchrnul(kind, '.');
    *name = (ObjectName){
        .kind = kind_of_short_name(str_copy_n(arena, kind, (size_t)(dot - kind))),
        .group = *dot ? dot + 1 : NULL,
        .namespace = parts.len == 3 ? parts.items[1] : NULL,
        .name = parts.items[parts.len - 1],
    };
    return true;
}

bool object_name_matches(const ObjectName *name, Identity id) {
    return str_eq(name->name, id.name) && strcasecmp(name->kind, id.kind) == 0 &&
           (!name->group || str_eq(name->group, id.group)) &&
           (!name->namespace || str_eq(name->namespace, id.namespace));
}

Identity identity_copy(Arena *arena, Identity id) {
    return (Identity){str_copy(arena, id.group), str_copy(arena, id.kind), str_copy(arena, id.namespace),
                      str_copy(arena, id.name)};
}
