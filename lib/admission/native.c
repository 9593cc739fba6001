#include "admission/native.h"

#include <ctype.h>

#include "base/digest.h"
#include "yaml/scalar.h"

typedef struct {
    const char *path, *value; /* as for set_default */
} NativeDefault;

#define DEFAULTS(...) ((const NativeDefault[]){__VA_ARGS__, {0}})

typedef struct {
    const char *api_version, *kind;
    const char *template; /* the path of its pod template; "" if it is a Pod */
    const NativeDefault *defaults, *when_live;
    void (*complete)(Arena *arena, Node *manifest);
} NativeKind;

Node *unknown_node(Arena *arena) {
    Node *node = node_new_string(arena, "", NOWHERE);
    node->marks = NODE_UNKNOWN;
    return node;
}

static Node *node_for(Arena *arena, const char *value) {
    if (str_eq(value, "?"))
        return unknown_node(arena);
    if (str_eq(value, "{}"))
        return node_new(arena, NODE_MAP, NOWHERE);
    return node_new_scalar(arena, *value ? scalar_kind(value, DIALECT_KUSTOMIZE) : NODE_STRING, value,
                           NOWHERE);
}

static void set_absent(Arena *arena, Node *map, const char *key, Node *value) {
    if (node_is(map, NODE_MAP) && !node_get(map, key))
        node_set(arena, map, key, map->marks & NODE_OPEN ? unknown_node(arena) : value);
}

void set_default(Arena *arena, Node *node, const char *path, const char *value) {
    size_t len = strcspn(path, ".[");
    if (!node_is(node, NODE_MAP))
        return;
    if (!path[len]) {
        set_absent(arena, node, path, node_for(arena, value));
        return;
    }
    Node *inner = node_get(node, str_copy_n(arena, path, len));
    if (path[len] == '.')
        set_default(arena, inner, path + len + 1, value);
    else
        vec_each (item, node_items(inner))
            set_default(arena, item, path + len + strlen("[]."), value);
}

static void set_defaults(Arena *arena, Node *node, const NativeDefault *defaults) {
    for (; defaults && defaults->path; defaults++)
        set_default(arena, node, defaults->path, defaults->value);
}

/* A plugin or a controller may add entries. */
static void open_list(Arena *arena, Node *map, const char *key) {
    set_absent(arena, map, key, unknown_node(arena));
    if (node_is(node_get(map, key), NODE_LIST))
        node_get(map, key)->marks |= NODE_OPEN;
}

static void may_annotate(Arena *arena, Node *manifest, const char *const *keys) {
    set_default(arena, manifest, "metadata.annotations", "{}");
    for (; *keys; keys++)
        set_absent(arena, node_at(manifest, "metadata.annotations"), *keys, unknown_node(arena));
}

/* Whether git shows the whole of a string. */
static bool is_plain(const Node *node) {
    return node_text(node) && !(node->marks & NODE_UNKNOWN) && !strstr(node->text, "${") &&
           !str_starts(node->text, "ENC[");
}

/* Pods. */

/* A reference that the server cannot parse counts as having no tag at all, not as latest. */
static const char *pull_policy(const Node *image) {
    if (!is_plain(image))
        return "?";
    size_t len = strcspn(image->text, "@");
    const char *colon = memrchr(image->text, ':', len), *slash = memrchr(image->text, '/', len);
    bool tagged = colon && (!slash || colon > slash);
    bool latest = tagged ? str_starts(colon, ":latest") && colon + strlen(":latest") == image->text + len
                         : !image->text[len];
    bool well_formed = isalnum((unsigned char)*image->text) && !strstr(image->text, "//") &&
                       strspn(image->text, "abcdefghijklmnopqrstuvwxyz0123456789._-/:") == len &&
                       (!image->text[len] || strlen(image->text + len) == strlen("@sha256:") + 64);
    return !latest ? "IfNotPresent" : well_formed ? "Always" : "?";
}

static void complete_container(Arena *arena, Node *container) {
    set_default(arena, container, "imagePullPolicy", pull_policy(node_get(container, "image")));
    set_defaults(arena, container,
                 DEFAULTS({"resources", "{}"}, {"env[].valueFrom.resourceFieldRef.divisor", "?"},
                          {"livenessProbe.grpc.service", ""}, {"readinessProbe.grpc.service", ""},
                          {"startupProbe.grpc.service", ""}));
}

static Nodes containers_of(Arena *arena, const Node *spec) {
    Nodes all = {0};
    vec_append(arena, &all, node_items(node_get(spec, "containers")));
    vec_append(arena, &all, node_items(node_get(spec, "initContainers")));
    return all;
}

static void complete_template(Arena *arena, Node *template) {
    Node *spec = node_get(template, "spec");
    Nodes containers = containers_of(arena, spec);
    vec_each (container, &containers)
        complete_container(arena, container);
    vec_each (volume, node_items(node_get(spec, "volumes")))
        if (node_fields(volume)->len == 1)
            set_default(arena, volume, "emptyDir", "{}");
    if (node_get(spec, "serviceAccount"))
        set_absent(arena, spec, "serviceAccountName", node_get(spec, "serviceAccount"));
    if (node_get(spec, "serviceAccountName"))
        node_set(arena, spec, "serviceAccount", node_get(spec, "serviceAccountName"));
    set_defaults(
        arena, template,
        DEFAULTS({"metadata", "{}"}, {"metadata.creationTimestamp", "?"}, {"spec.securityContext", "{}"},
                 {"spec.volumes[].hostPath.type", ""}, {"spec.volumes[].image.pullPolicy", "?"},
                 {"spec.volumes[].ephemeral.volumeClaimTemplate.metadata", "?"},
                 {"spec.volumes[].downwardAPI.items[].resourceFieldRef.divisor", "?"},
                 {"spec.volumes[].projected.sources[].downwardAPI.items[].resourceFieldRef.divisor", "?"}));
}

/* What holds for a Pod, and not for a template. */
static void complete_pod(Arena *arena, Node *manifest) {
    Node *spec = node_get(manifest, "spec");
    const Node *automount = node_get(spec, "automountServiceAccountToken");
    bool may_mount = !node_is(automount, NODE_BOOL) || node_true(automount, "");
    Nodes containers = containers_of(arena, spec);
    vec_each (container, &containers) {
        const Node *limits = node_at(container, "resources.limits");
        if (limits)
            set_default(arena, container, "resources.requests", node_is(limits, NODE_MAP) ? "{}" : "?");
        vec_each (limit, node_fields(limits))
            set_absent(arena, node_at(container, "resources.requests"), limit.key, limit.value);
        if (node_get(spec, "hostNetwork"))
            set_default(arena, container, "ports[].hostPort", "?");
        const char *profile = str_concat(
            arena, WORDS("container.apparmor.security.beta.kubernetes.io/", node_str(container, "name")));
        if (node_get(node_at(manifest, "metadata.annotations"), profile))
            set_defaults(arena, container,
                         DEFAULTS({"securityContext", "?"}, {"securityContext.appArmorProfile", "?"}));
        if (may_mount)
            open_list(arena, container, "volumeMounts");
    }
    if (may_mount)
        open_list(arena, spec, "volumes");
    open_list(arena, spec, "tolerations");
    if (node_get(spec, "runtimeClassName"))
        set_defaults(arena, spec, DEFAULTS({"overhead", "?"}, {"nodeSelector", "?"}));
}

/* Workloads. */

static void complete_strategy(Arena *arena, Node *strategy, const NativeDefault *rolling) {
    const Node *type = node_get(strategy, "type");
    if (type && !is_plain(type))
        set_default(arena, strategy, "rollingUpdate", "?");
    else if (!type || str_eq(type->text, "RollingUpdate"))
        set_defaults(arena, strategy, rolling);
    set_default(arena, strategy, "type", "RollingUpdate");
}

static void complete_deployment(Arena *arena, Node *manifest) {
    complete_strategy(arena, node_at(manifest, "spec.strategy"),
                      DEFAULTS({"rollingUpdate", "{}"}, {"rollingUpdate.maxUnavailable", "25%"},
                               {"rollingUpdate.maxSurge", "25%"}));
}

static void complete_daemon_set(Arena *arena, Node *manifest) {
    complete_strategy(arena, node_at(manifest, "spec.updateStrategy"),
                      DEFAULTS({"rollingUpdate", "{}"}, {"rollingUpdate.maxUnavailable", "1"},
                               {"rollingUpdate.maxSurge", "0"}));
    may_annotate(arena, manifest, WORDS("deprecated.daemonset.template.generation"));
}

static void complete_stateful_set(Arena *arena, Node *manifest) {
    Node *strategy = node_at(manifest, "spec.updateStrategy");
    if (!node_get(strategy, "type"))
        set_default(arena, strategy, "rollingUpdate", "{}");
    complete_strategy(arena, strategy,
                      DEFAULTS({"rollingUpdate.partition", "0"}, {"rollingUpdate.maxUnavailable", "?"}));
}

static void complete_job(Arena *arena, Node *manifest) {
    Node *spec = node_get(manifest, "spec");
    if (!node_get(spec, "parallelism"))
        set_defaults(arena, spec, DEFAULTS({"completions", "1"}, {"parallelism", "1"}));
    set_default(arena, spec, "backoffLimit", node_get(spec, "backoffLimitPerIndex") ? "2147483647" : "6");
    const char *const *labels = WORDS("controller-uid", "job-name", "batch.kubernetes.io/controller-uid",
                                      "batch.kubernetes.io/job-name");
    for (; *labels; labels++)
        set_absent(arena, node_at(spec, "template.metadata.labels"), *labels, unknown_node(arena));
}

/* Other kinds. */

static void complete_service(Arena *arena, Node *manifest) {
    Node *spec = node_get(manifest, "spec");
    vec_each (port, node_items(node_get(spec, "ports")))
        if (node_get(port, "port"))
            set_absent(arena, port, "targetPort", node_get(port, "port"));
    const Node *type = node_get(spec, "type");
    if (node_get(spec, "externalIPs") || (type && !str_eq(node_text(type), "ClusterIP")))
        set_default(arena, spec, "externalTrafficPolicy", "?");
    if (type && !str_eq(node_text(type), "ClusterIP"))
        set_defaults(arena, spec,
                     DEFAULTS({"ports[].nodePort", "?"}, {"healthCheckNodePort", "?"},
                              {"allocateLoadBalancerNodePorts", "?"}));
    if (node_get(spec, "sessionAffinity") && !str_eq(node_str(spec, "sessionAffinity"), "None"))
        node_set(arena, spec, "sessionAffinityConfig", unknown_node(arena));
    set_default(arena, spec, "sessionAffinity", "None");
}

static void complete_secret(Arena *arena, Node *manifest) {
    const Node *plain = node_get(manifest, "stringData");
    if (!plain)
        return;
    Node *data = node_ensure_map(arena, manifest, "data");
    data->marks |= node_is(plain, NODE_MAP) ? plain->marks : NODE_UNKNOWN;
    vec_each (field, node_fields(plain)) {
        Node *value = field.value;
        if (is_plain(value)) {
            value = node_new_string(arena, base64_encode(arena, (Bytes){value->text, value->text_len}),
                                    node_location(value));
            value->marks = field.value->marks;
        }
        node_set(arena, data, field.key, value);
    }
    node_remove(manifest, "stringData");
}

static void complete_namespace(Arena *arena, Node *manifest) {
    Node *metadata = node_ensure_map(arena, manifest, "metadata");
    if (node_get(metadata, "name"))
        node_set(arena, node_ensure_map(arena, metadata, "labels"), "kubernetes.io/metadata.name",
                 node_get(metadata, "name"));
}

static void complete_binding(Arena *arena, Node *manifest) {
    vec_each (subject, node_items(node_get(manifest, "subjects")))
        if (!str_eq(node_str(subject, "kind"), "ServiceAccount"))
            set_default(arena, subject, "apiGroup",
                        is_plain(node_get(subject, "kind")) ? "rbac.authorization.k8s.io" : "?");
}

static void complete_network_policy(Arena *arena, Node *manifest) {
    Node *spec = node_get(manifest, "spec"), *types = node_new(arena, NODE_LIST, NOWHERE);
    node_append(arena, types, node_for(arena, "Ingress"));
    if (node_get(spec, "egress"))
        node_append(arena, types, node_for(arena, "Egress"));
    set_absent(arena, spec, "policyTypes", types);
}

static const NativeKind kinds[] = {
    {"v1", "Pod", "",
     DEFAULTS({"spec.serviceAccount", "?"}, {"spec.imagePullSecrets", "?"}, {"spec.priority", "?"},
              {"spec.priorityClassName", "?"}, {"spec.preemptionPolicy", "?"}),
     .complete = complete_pod},
    {"v1", "PodTemplate", .template = "template"},
    {"v1", "ReplicationController", "spec.template", DEFAULTS({"spec.selector", "?"}, {"spec.replicas", "1"}),
     .when_live = DEFAULTS({"spec.replicas", "?"})},
    {"apps/v1", "ReplicaSet", "spec.template", DEFAULTS({"spec.replicas", "1"}),
     .when_live = DEFAULTS({"spec.replicas", "?"})},
    {"apps/v1", "Deployment", "spec.template",
     DEFAULTS({"spec.replicas", "1"}, {"spec.revisionHistoryLimit", "10"},
              {"spec.progressDeadlineSeconds", "600"}, {"spec.strategy", "{}"}),
     DEFAULTS({"spec.replicas", "?"}), complete_deployment},
    {"apps/v1", "DaemonSet", "spec.template",
     DEFAULTS({"spec.revisionHistoryLimit", "10"}, {"spec.updateStrategy", "{}"}),
     .complete = complete_daemon_set},
    {"apps/v1", "StatefulSet", "spec.template",
     DEFAULTS({"spec.replicas", "1"}, {"spec.revisionHistoryLimit", "10"}, {"spec.updateStrategy", "{}"},
              {"spec.serviceName", ""}, {"spec.persistentVolumeClaimRetentionPolicy", "{}"},
              {"spec.persistentVolumeClaimRetentionPolicy.whenDeleted", "Retain"},
              {"spec.persistentVolumeClaimRetentionPolicy.whenScaled", "Retain"},
              {"spec.volumeClaimTemplates[].status", "?"},
              {"spec.volumeClaimTemplates[].metadata.creationTimestamp", "?"}),
     DEFAULTS({"spec.replicas", "?"}), complete_stateful_set},
    {"batch/v1", "Job", "spec.template",
     DEFAULTS({"spec.suspend", "false"}, {"spec.completionMode", "NonIndexed"}, {"spec.manualSelector", "?"},
              {"spec.podReplacementPolicy", "?"}, {"spec.template.metadata.labels", "{}"}),
     .complete = complete_job},
    {"batch/v1", "CronJob", "spec.jobTemplate.spec.template",
     .defaults =
         DEFAULTS({"spec.concurrencyPolicy", "Allow"}, {"spec.suspend", "false"},
                  {"spec.successfulJobsHistoryLimit", "3"}, {"spec.failedJobsHistoryLimit", "1"},
                  {"spec.jobTemplate.metadata", "{}"}, {"spec.jobTemplate.metadata.creationTimestamp", "?"})},
    {"v1", "Service",
     .defaults = DEFAULTS({"spec.clusterIP", "?"}, {"spec.clusterIPs", "?"}, {"spec.ipFamilies", "?"},
                          {"spec.ipFamilyPolicy", "?"}, {"spec.internalTrafficPolicy", "?"}),
     .complete = complete_service},
    {"v1", .kind = "ConfigMap"},
    {"v1", "Secret", .complete = complete_secret},
    {"v1", "ServiceAccount", .when_live = DEFAULTS({"secrets", "?"})},
    {"v1", "Namespace", .defaults = DEFAULTS({"spec", "?"}), .complete = complete_namespace},
    {"v1", "ResourceQuota", .defaults = DEFAULTS({"spec", "{}"})},
    {"v1", "PersistentVolumeClaim",
     .defaults =
         DEFAULTS({"metadata.finalizers", "?"}, {"spec.dataSource", "?"}, {"spec.dataSourceRef", "?"})},
    {"networking.k8s.io/v1", "Ingress", .defaults = DEFAULTS({"spec", "{}"}, {"spec.ingressClassName", "?"})},
    {"networking.k8s.io/v1", "NetworkPolicy",
     .defaults =
         DEFAULTS({"spec", "{}"}, {"spec.podSelector", "{}"}, {"spec.ingress[].ports[].protocol", "TCP"},
                  {"spec.egress[].ports[].protocol", "TCP"}),
     .complete = complete_network_policy},
    {"policy/v1", "PodDisruptionBudget", .defaults = DEFAULTS({"spec", "{}"})},
    {"autoscaling/v2", "HorizontalPodAutoscaler",
     .defaults = DEFAULTS(
         {"spec.minReplicas", "1"}, {"spec.metrics", "?"}, {"spec.behavior.scaleUp", "?"},
         {"spec.behavior.scaleDown", "?"}, {"spec.behavior.scaleUp.selectPolicy", "?"},
         {"spec.behavior.scaleUp.policies", "?"}, {"spec.behavior.scaleUp.stabilizationWindowSeconds", "?"},
         {"spec.behavior.scaleDown.selectPolicy", "?"}, {"spec.behavior.scaleDown.policies", "?"})},
    {"storage.k8s.io/v1", .kind = "StorageClass"},
    {"rbac.authorization.k8s.io/v1", "Role", .defaults = DEFAULTS({"rules", "?"})},
    {"rbac.authorization.k8s.io/v1", "ClusterRole", .defaults = DEFAULTS({"rules", "?"})},
    {"rbac.authorization.k8s.io/v1", "RoleBinding", .complete = complete_binding},
    {"rbac.authorization.k8s.io/v1", "ClusterRoleBinding", .complete = complete_binding},
};

static const NativeKind *find_kind(Identity id, const char *api_version) {
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (str_eq(kinds[i].kind, id.kind) && str_eq(kinds[i].api_version, api_version))
            return &kinds[i];
    return NULL;
}

bool native_is_known(Identity id, const char *api_version) {
    return find_kind(id, api_version) != NULL;
}

/* A zero stays only in a field that is a pointer in Go, and no schema says which are. */
ZeroFate native_zero_fate(const char *parent, const char *key) {
    if (words_contain(WORDS("privileged", "allowPrivilegeEscalation", "readOnlyRootFilesystem",
                            "runAsNonRoot", "runAsUser", "runAsGroup", "fsGroup",
                            "automountServiceAccountToken", "enableServiceLinks", "shareProcessNamespace",
                            "hostUsers", "hostProcess", "optional", "replicas", "revisionHistoryLimit",
                            "terminationGracePeriodSeconds", "backoffLimit", "ttlSecondsAfterFinished",
                            "successfulJobsHistoryLimit", "failedJobsHistoryLimit", "suspend", "parallelism",
                            "maxUnavailable", "maxSurge", "minAvailable", "partition", "tolerationSeconds",
                            "storageClassName", "immutable", "allowVolumeExpansion",
                            "allocateLoadBalancerNodePorts"),
                      key))
        return ZERO_IS_KEPT;
    if (str_eq(key, "readOnly") || str_eq(key, "value"))
        return words_contain(WORDS("csi", "azureDisk", "options", "httpHeaders", "sysctls", ""), parent)
                   ? ZERO_IS_UNKNOWN
                   : ZERO_IS_DROPPED;
    return words_contain(WORDS("hostNetwork", "hostPID", "hostIPC", "hostPort", "stdin", "stdinOnce", "tty",
                               "paused", "publishNotReadyAddresses", "minReadySeconds", "initialDelaySeconds",
                               "subPath", "medium", "priorityClassName", "serviceAccountName", "nodeName",
                               "imagePullPolicy"),
                         key)
               ? ZERO_IS_DROPPED
               : ZERO_IS_UNKNOWN;
}

bool native_default_is_implied(const char *parent, const char *key) {
    return (str_eq(parent, "tolerations") && str_eq(key, "operator")) ||
           words_contain(WORDS("completions", "completionMode"), key);
}

void native_complete(Arena *arena, Identity id, bool is_live, Node *manifest) {
    const NativeKind *kind = find_kind(id, node_str(manifest, "apiVersion"));
    if (!kind)
        return;
    if (kind->template)
        complete_template(arena, node_at(manifest, kind->template));
    if (is_live)
        set_defaults(arena, manifest, kind->when_live);
    set_defaults(arena, manifest, kind->defaults);
    if (kind->complete)
        kind->complete(arena, manifest);
    if (is_live && str_eq(id.kind, "Deployment"))
        may_annotate(arena, manifest, WORDS("deployment.kubernetes.io/revision"));
    if (is_live && str_eq(id.kind, "PersistentVolumeClaim"))
        may_annotate(arena, manifest,
                     WORDS("pv.kubernetes.io/bind-completed", "pv.kubernetes.io/bound-by-controller",
                           "volume.kubernetes.io/storage-provisioner", "volume.kubernetes.io/selected-node"));
}
