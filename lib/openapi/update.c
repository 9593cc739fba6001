#include "openapi/update.h"

#include "base/attempt.h"
#include "openapi/compare.h"
#include "openapi/rules.h"
#include "syntax/quantity.h"
#include "yaml/scalar.h"

static const char restore[] = "restore the old value";

static const char *described(const SchemaWalk *walk, const Node *node) {
    return node_is_nil(node) ? "unset" : shown(walk, node);
}

static const char *change_phrase(const SchemaWalk *walk, const SchemaPlace *field,
                                 const ValueDifference *difference) {
    const char *inner = str_after(difference->path, place_path(walk->arena, field));
    const char *where = str_empty(inner) ? "it" : inner + (*inner == '.');
    bool small = (node_is_nil(difference->before) || node_is_scalar(difference->before)) &&
                 (node_is_nil(difference->after) || node_is_scalar(difference->after));
    if (walk->secret || !small)
        return str_format(walk->arena, "%s changes", where);
    return str_format(walk->arena, "%s goes from %s to %s", where, described(walk, difference->before),
                      described(walk, difference->after));
}

static void report_difference(SchemaWalk *walk, const SchemaPlace *field, ValueDifference difference) {
    if (difference.likeness == VALUES_SAME)
        return;
    SchemaProblem *problem = complain_as(walk, CAUSE_IMMUTABLE, field, restore, "is immutable, and %s",
                                         change_phrase(walk, field, &difference));
    if (!problem)
        return;
    problem->at = difference.at;
    if (difference.likeness == VALUES_UNSURE)
        problem->doubt = "Git does not show the value that the cluster has, which may be the same.";
}

static void keep(SchemaWalk *walk, const Node *before, const SchemaPlace *object, const char *path,
                 const char *const *ignored) {
    SchemaPlace field = place_at(walk, object, path);
    report_difference(walk, &field, compare_values(walk, node_at(before, path), &field, ignored));
}

static void keep_each(SchemaWalk *walk, const Node *before, const SchemaPlace *object,
                      const char *const *paths) {
    for (; paths && *paths; paths++)
        keep(walk, before, object, *paths, NULL);
}

/* Names the field of the spec that changes, since the spec as a whole is not immutable. */
static void keep_spec(SchemaWalk *walk, const Node *before, const SchemaPlace *object,
                      const char *const *ignored) {
    SchemaPlace field = place_of_key(walk, object, "spec");
    ValueDifference difference = compare_values(walk, node_get(before, "spec"), &field, ignored);
    const char *inner = difference.path ? str_after(difference.path, "spec.") : NULL;
    if (inner)
        field.key = str_format(walk->arena, "spec.%.*s", (int)strcspn(inner, ".["), inner);
    report_difference(walk, &field, difference);
}

static bool is_set(const Node *object, const char *path) {
    return !node_is_nil(node_at(object, path));
}

static void update_claim(SchemaWalk *walk, const Node *before, const SchemaPlace *object) {
    SchemaPlace size = place_at(walk, object, "spec.resources.requests.storage");
    const Node *old_size = node_at(before, size.key);
    double old, new;
    if (quantity_of(old_size, &old) && quantity_of(size.node, &new) && quantity_compare(new, old) < 0)
        (void)complain_as(walk, CAUSE_IMMUTABLE, &size,
                          str_format(walk->arena, "ask for %s or more", old_size->text),
                          "cannot shrink, and it goes from %s to %s", old_size->text, size.node->text);

    /* The default class is given only to a new claim. */
    SchemaPlace class = place_at(walk, object, "spec.storageClassName");
    const Node *old_class = node_at(before, class.key);
    ValueDifference difference = compare_values(walk, old_class, &class, NULL);
    if (difference.likeness && node_text(old_class) && !is_opaque(walk, old_class) &&
        !is_opaque(walk, class.node))
        difference.likeness = VALUES_DIFFER;
    report_difference(walk, &class, difference);
    keep_spec(walk, before, object, WORDS("storage", "storageClassName", "volumeAttributesClassName"));
}

static void update_volume(SchemaWalk *walk, const Node *before, const SchemaPlace *object) {
    keep_spec(walk, before, object,
              WORDS("accessModes", "capacity", "claimRef", "controllerExpandSecretRef", "mountOptions",
                    "nodeAffinity", "persistentVolumeReclaimPolicy", "storageClassName",
                    "volumeAttributesClassName"));
    if (is_set(before, "spec.nodeAffinity"))
        keep(walk, before, object, "spec.nodeAffinity", NULL);
}

static void update_config_map(SchemaWalk *walk, const Node *before, const SchemaPlace *object) {
    if (node_true(before, "immutable"))
        keep_each(walk, before, object, WORDS("immutable", "data", "binaryData"));
}

/* The data as the API server stores it, with stringData folded in. */
static Node *stored_data(const SchemaWalk *walk, const Node *secret) {
    Map values = {0};
    for (const char *const *key = WORDS("data", "stringData"); *key; key++) {
        vec_each (field, node_fields(node_get(secret, *key))) {
            Bytes content = bytes_of(node_str(field.value, ""));
            if (str_eq(*key, "data"))
                base64_decode(walk->arena, content.data, &content);
            Node *value =
                node_new_string(walk->arena, base64_encode(walk->arena, content), node_location(field.value));
            bool unknown = is_opaque(walk, field.value) || walk->encrypted;
            map_put(walk->arena, &values, field.key, unknown ? field.value : value);
        }
    }
    Node *data = node_new(walk->arena, NODE_MAP, node_location(secret));
    vec_each (entry, &values)
        vec_push(walk->arena, &data->map,
                 (Field){entry.key, entry.value, ((Node *)entry.value)->line, NODE_STRING});
    return data;
}

static void update_secret(SchemaWalk *walk, const Node *before, const SchemaPlace *object) {
    keep(walk, before, object, "type", NULL);
    if (!node_true(before, "immutable"))
        return;
    keep(walk, before, object, "immutable", NULL);
    SchemaPlace data = place_of_key(walk, object, "data");
    data.node = stored_data(walk, object->node);
    ValueDifference difference = compare_values(walk, stored_data(walk, before), &data, NULL);
    if (difference.likeness && walk->encrypted && difference.before && difference.after)
        difference.likeness = VALUES_UNSURE;
    report_difference(walk, &data, difference);
}

/* The server keeps what it allocated, and a change of type releases it. */
static void update_service(SchemaWalk *walk, const Node *before, const SchemaPlace *object) {
    const char *old_type = node_str(before, "spec.type"), *type = node_str(object->node, "spec.type");
    if (text_is_opaque(walk, old_type) || text_is_opaque(walk, type))
        return;
    SchemaPlace address = place_at(walk, object, "spec.clusterIP");
    if (!is_unset(walk, &address) && !str_eq(old_type, "ExternalName") && !str_eq(type, "ExternalName")) {
        const Node *old = node_at(before, address.key);
        ValueDifference difference = compare_values(walk, old, &address, NULL);
        if (difference.likeness && str_empty(node_text(old)))
            difference.likeness = str_eq(node_text(address.node), "None") ? VALUES_DIFFER : VALUES_UNSURE;
        report_difference(walk, &address, difference);
    }
    if (str_eq(old_type, "LoadBalancer") && str_eq(type, "LoadBalancer"))
        keep(walk, before, object, "spec.loadBalancerClass", NULL);
}

/* The server filled in rollingUpdate itself, so applying another type does not remove it. */
static void update_deployment(SchemaWalk *walk, const Node *before, const SchemaPlace *object) {
    SchemaPlace type = place_at(walk, object, "spec.strategy.type");
    if (!str_eq(node_text(type.node), "Recreate") || is_set(before, "spec.strategy.rollingUpdate") ||
        !str_eq(str_or(node_str(before, type.key), "RollingUpdate"), "RollingUpdate"))
        return;
    SchemaProblem *problem = complain_as(
        walk, CAUSE_IMMUTABLE, &type,
        "first push strategy.rollingUpdate with maxSurge and maxUnavailable at 25%, and then the switch",
        "cannot become Recreate while the cluster holds a default rollingUpdate");
    if (problem)
        problem->doubt = "The update is refused unless the live object was already switched by hand.";
}

/* The server gives each claim template the status.phase that exported manifests have. */
static void update_stateful_set(SchemaWalk *walk, const Node *before, const SchemaPlace *object) {
    keep(walk, before, object, "spec.volumeClaimTemplates", WORDS("phase"));
}

static void update_pod(SchemaWalk *walk, const Node *before, const SchemaPlace *object) {
    keep_spec(walk, before, object,
              is_set(before, "spec.schedulingGates")
                  ? WORDS("activeDeadlineSeconds", "affinity", "image", "nodeSelector", "schedulingGates",
                          "tolerations")
                  : WORDS("activeDeadlineSeconds", "image", "tolerations"));
}

static bool holds_all(const SchemaWalk *walk, const Node *list, const Node *wanted) {
    keys_clear(walk->scratch);
    vec_each (item, node_items(list))
        keys_add(walk->scratch, node_str(item, ""));
    keys_sort(walk->scratch);
    vec_each (item, node_items(wanted))
        if (!keys_contain(walk->scratch, node_str(item, "")))
            return false;
    return true;
}

/* The scopes are a set. */
static void update_quota(SchemaWalk *walk, const Node *before, const SchemaPlace *object) {
    const Node *old = node_at(before, "spec.scopes"), *new = node_at(object->node, "spec.scopes");
    if (!holds_all(walk, old, new) || !holds_all(walk, new, old))
        keep(walk, before, object, "spec.scopes", NULL);
}

/* Only an absent policy gets the default. */
static void update_storage_class(SchemaWalk *walk, const Node *before, const SchemaPlace *object) {
    SchemaPlace policy = place_at(walk, object, "reclaimPolicy");
    const Node *old = node_get(before, policy.key);
    ValueDifference difference = compare_values(walk, old, &policy, NULL);
    if (!difference.likeness && str_eq(node_text(old), "") != str_eq(node_text(policy.node), ""))
        difference = (ValueDifference){VALUES_DIFFER, policy.key, policy.at, old, policy.node};
    report_difference(walk, &policy, difference);
}

static void update_job(SchemaWalk *walk, const Node *before, const SchemaPlace *object) {
    keep(walk, before, object, "spec.template",
         node_true(before, "spec.suspend") ? WORDS("affinity", "annotations", "labels", "nodeSelector",
                                                   "resources", "schedulingGates", "tolerations")
                                           : NULL);
    if (!str_eq(node_str(before, "spec.completionMode"), "Indexed"))
        keep(walk, before, object, "spec.completions", NULL);
}

static void update_definition(SchemaWalk *walk, const Node *before, const SchemaPlace *object) {
    SchemaPlace versions = place_at(walk, object, "spec.versions");
    const char *stored = NULL;
    vec_each (version, node_items(node_at(before, versions.key))) {
        if (node_true(version, "storage"))
            stored = node_str(version, "name");
    }
    vec_each (version, node_items(versions.node)) {
        if (str_eq(node_str(version, "name"), stored))
            return;
    }
    if (stored)
        (void)complain_as(walk, CAUSE_IMMUTABLE, &versions,
                          "keep that version with storage: false until its objects are migrated and it has "
                          "left status.storedVersions",
                          "drops %s, in which objects are stored", stored);
}

static const struct {
    const char *group;
    const char *const *kinds, *const *paths;
    void (*check)(SchemaWalk *walk, const Node *before, const SchemaPlace *object);
} immutables[] = {
    {"", WORDS("ConfigMap"), NULL, update_config_map},
    {"", WORDS("PersistentVolume"), NULL, update_volume},
    {"", WORDS("PersistentVolumeClaim"), NULL, update_claim},
    {"", WORDS("Pod"), NULL, update_pod},
    {"", WORDS("ResourceQuota"), NULL, update_quota},
    {"", WORDS("Secret"), NULL, update_secret},
    {"", WORDS("Service"), NULL, update_service},
    {GROUP_CRD, WORDS("CustomResourceDefinition"), WORDS("spec.scope", "spec.names.kind"), update_definition},
    {"apps", WORDS("DaemonSet", "Deployment", "ReplicaSet"), WORDS("spec.selector"), NULL},
    {"apps", WORDS("Deployment"), NULL, update_deployment},
    {"apps", WORDS("StatefulSet"), WORDS("spec.selector", "spec.serviceName", "spec.podManagementPolicy"),
     update_stateful_set},
    {"batch", WORDS("Job"),
     WORDS("spec.selector", "spec.completionMode", "spec.podFailurePolicy", "spec.backoffLimitPerIndex",
           "spec.managedBy", "spec.successPolicy"),
     update_job},
    {"discovery.k8s.io", WORDS("EndpointSlice"), WORDS("addressType"), NULL},
    {"networking.k8s.io", WORDS("IngressClass"), WORDS("spec.controller"), NULL},
    {"node.k8s.io", WORDS("RuntimeClass"), WORDS("handler"), NULL},
    {"rbac.authorization.k8s.io", WORDS("ClusterRoleBinding", "RoleBinding"), WORDS("roleRef"), NULL},
    {"resource.k8s.io", WORDS("ResourceClaim", "ResourceClaimTemplate"), WORDS("spec"), NULL},
    {"scheduling.k8s.io", WORDS("PriorityClass"), WORDS("value", "preemptionPolicy"), NULL},
    {"storage.k8s.io", WORDS("CSIDriver"), WORDS("spec.attachRequired", "spec.volumeLifecycleModes"), NULL},
    {"storage.k8s.io", WORDS("StorageClass"), WORDS("provisioner", "parameters", "volumeBindingMode"),
     update_storage_class},
    {"storage.k8s.io", WORDS("VolumeAttributesClass"), WORDS("driverName", "parameters"), NULL},
};

void check_native_update(SchemaWalk *walk, const Node *before, const SchemaPlace *object, const char *group) {
    const char *kind = node_str(object->node, "kind");
    for (size_t i = 0; i < COUNT_OF(immutables); i++) {
        if (!str_eq(immutables[i].group, group) || !words_contain(immutables[i].kinds, kind))
            continue;
        keep_each(walk, before, object, immutables[i].paths);
        if (immutables[i].check)
            immutables[i].check(walk, before, object);
    }
}

/* `node`, or the default that takes its place; may be NULL. */
static const Node *defaulted(const SchemaWalk *walk, const Node *node, const Schema *schema) {
    Node storage;
    if (!schema || !node_is_nil(node) || (node && (schema->flags & SCHEMA_NULLABLE)))
        return node;
    const Node *fallback = schema_any_default(walk->tables, schema, &storage);
    return fallback == &storage ? arena_copy(walk->arena, &storage, sizeof storage) : fallback;
}

/* The entry's keys, with their defaults; NULL if git does not know one. */
static const char *entry_name(const SchemaWalk *walk, const SchemaPlace *list, const Node *entry,
                              Span fields) {
    const Schema *schema = schema_element(walk->tables, list->schema);
    Strings parts = {0};
    each_member (field, walk->tables, fields) {
        const char *name = schema_text(walk->tables, field->name);
        const Node *key = defaulted(walk, node_get(entry, name), schema_field(walk->tables, schema, name));
        if (!node_text(key) || is_opaque(walk, key))
            return NULL;
        vec_push(walk->arena, &parts, scalar_canonical(walk->arena, key));
    }
    return str_join(walk->arena, &parts, "\n");
}

/* Only in a keyed list does an entry have an old self. */
static void check_entry_transitions(SchemaWalk *walk, const Node *before, const SchemaPlace *after,
                                    Span fields) {
    Map old_entries = {0};
    bool all_named = true;
    vec_each (entry, node_items(before)) {
        const char *name = entry_name(walk, after, entry, fields);
        all_named &= name != NULL;
        if (name)
            map_put(walk->arena, &old_entries, name, entry);
    }
    for (size_t i = 0; i < node_items(after->node)->len; i++) {
        SchemaPlace entry = place_of_item(walk, after, i);
        const char *name = entry_name(walk, after, entry.node, fields);
        if (name && (all_named || map_has(&old_entries, name)))
            check_transitions(walk, map_get(&old_entries, name), &entry);
    }
}

static void check_field_transitions(SchemaWalk *walk, const Node *before, const SchemaPlace *field) {
    const Node *old = node_get(before, field->key);
    bool status = !field->parent->parent && walk->ignores_status && str_eq(field->key, "status");
    if (!status && (old || !has_opaque_keys(walk, before)) &&
        (field->node || !has_opaque_keys(walk, field->parent->node)))
        check_transitions(walk, before ? defaulted(walk, old, field->schema) : NULL, field);
}

void check_transitions(SchemaWalk *walk, const Node *before, const SchemaPlace *after) {
    SchemaPlace filled = *after;
    filled.node = defaulted(walk, after->node, after->schema);
    before = node_is_nil(before) ? NULL : before;
    if (!after->schema || node_is_nil(filled.node) || is_opaque(walk, before) ||
        (before && node_equal(before, filled.node)))
        return;
    each_constraint (constraint, walk->tables, after->schema) {
        if (constraint->kind == CONSTRAINT_TRANSITION || constraint->kind == CONSTRAINT_OPTIONAL_TRANSITION)
            check_transition_rule(walk, &filled, before, constraint);
        else if (constraint->kind == CONSTRAINT_UNIQUE && constraint->members.count)
            check_entry_transitions(walk, before, &filled, constraint->members);
    }
    if (!node_is(filled.node, NODE_MAP))
        return;
    each_member (property, walk->tables, after->schema->properties) {
        SchemaPlace field = place_of_key(walk, &filled, schema_text(walk->tables, property->name));
        check_field_transitions(walk, before, &field);
    }
    for (size_t i = 0; after->schema->element && i < filled.node->map.len; i++) {
        SchemaPlace field = place_of_field(walk, &filled, &filled.node->map.items[i]);
        attempt_steps(node_fields(before)->len);
        if (!text_is_opaque(walk, field.key))
            check_field_transitions(walk, before, &field);
    }
}

/* An atomic map is replaced whole. Of those, schemas show only label selectors, by their fields. */
static bool becomes_null(const SchemaWalk *walk, const Schema *schema) {
    return schema->type == TYPE_OBJECT &&
           !(schema->flags & (SCHEMA_NULLABLE | SCHEMA_DEFAULTED | SCHEMA_ASSIGNED)) &&
           !schema_has_defaults(walk->tables, schema) &&
           !schema_member(walk->tables, schema->properties, "matchLabels");
}

void check_emptied_maps(SchemaWalk *walk, const Node *before, const SchemaPlace *after, const char *group) {
    if (!after->schema || !node_is(after->node, NODE_MAP) || node_fields(before)->len == 0)
        return;
    if (after->node->map.len == 0 && becomes_null(walk, after->schema)) {
        SchemaProblem *problem =
            complain_as(walk, CAUSE_IMMUTABLE, after, "remove the field, in place of {}",
                        "cannot be emptied, as server-side apply would leave null there");
        if (problem && !str_ends(group, ".toolkit.fluxcd.io"))
            problem->doubt = "The update is refused unless the map is atomic, or a webhook or a controller "
                             "has put a field of its own into it.";
    }
    vec_each_ref (field, &after->node->map) {
        if (!node_is(field->value, NODE_MAP) ||
            (!after->parent && words_contain(WORDS("metadata", "status"), field->key)))
            continue;
        SchemaPlace place = place_of_field(walk, after, field);
        attempt_steps(before->map.len);
        check_emptied_maps(walk, node_get(before, field->key), &place, group);
    }
}
