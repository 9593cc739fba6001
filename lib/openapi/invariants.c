#include "openapi/invariants.h"

#include <jansson.h>

#include "syntax/quantity.h"

enum { MOST_DATA = 1 << 20, MOST_ANNOTATIONS = 256 << 10, HIGHEST_PRIORITY = 1000000000 };

void check_invariant(SchemaWalk *walk, const SchemaPlace *place, Invariant invariant) {
#define X(NAME, name) invariant_##name,
    static void (*const checks[])(SchemaWalk *, const SchemaPlace *) = {INVARIANTS(X)};
#undef X
    checks[invariant](walk, place);
}

void require_at_least(SchemaWalk *walk, const SchemaPlace *high, const SchemaPlace *low) {
    double upper, lower;
    if (quantity_of(high->node, &upper) && quantity_of(low->node, &lower) &&
        quantity_compare(upper, lower) < 0)
        complain(walk, high, "raise the one or lower the other", "is %s, less than %s%s%s, which is %s",
                 high->node->text, low->parent == high->parent ? "" : low->parent->key,
                 low->parent == high->parent ? "" : ".", low->key, low->node->text);
}

/* The bytes in the values of a map that git knows. */
static size_t known_bytes(const SchemaWalk *walk, const Node *map, bool base64) {
    size_t bytes = 0;
    vec_each (field, node_fields(map)) {
        if (!node_is(field.value, NODE_STRING) || is_opaque(walk, field.value))
            continue;
        if (!base64) {
            bytes += field.value->text_len;
            continue;
        }
        size_t digits = 0;
        for (const char *c = field.value->text; *c; c++)
            digits += *c != '\n' && *c != '\r' && *c != '=';
        bytes += digits * 3 / 4;
    }
    return bytes;
}

void invariant_annotation_size(SchemaWalk *walk, const SchemaPlace *place) {
    size_t bytes = known_bytes(walk, place->node, false);
    vec_each (field, node_fields(place->node))
        bytes += strlen(field.key);
    if (bytes > MOST_ANNOTATIONS)
        complain(walk, place, "move the large values to a ConfigMap", "hold more than 256 KiB");
}

static void limit_data(SchemaWalk *walk, const SchemaPlace *object, const char *plain, const char *encoded) {
    size_t bytes = known_bytes(walk, node_get(object->node, plain), false) +
                   known_bytes(walk, node_get(object->node, encoded), true);
    if (bytes > MOST_DATA && !walk->encrypted)
        complain(walk, object, "split it into several objects", "holds more than 1 MiB of data");
}

void invariant_config_map(SchemaWalk *walk, const SchemaPlace *place) {
    limit_data(walk, place, "data", "binaryData");
    SchemaPlace binary = place_of_key(walk, place, "binaryData");
    if (!binary.node)
        return;
    keys_clear(walk->scratch);
    vec_each (field, node_fields(node_get(place->node, "data")))
        keys_add(walk->scratch, field.key);
    keys_sort(walk->scratch);
    vec_each_ref (field, node_fields(binary.node)) {
        SchemaPlace entry = place_of_field(walk, &binary, field);
        if (keys_contain(walk->scratch, field->key))
            complain(walk, &entry, "remove one of the two", "is a key of data too");
    }
}

static const Node *secret_entry(const Node *secret, const char *key) {
    const Node *plain = node_get(node_get(secret, "stringData"), key);
    return plain ? plain : node_get(node_get(secret, "data"), key);
}

static void require_json(SchemaWalk *walk, const SchemaPlace *secret, const char *key) {
    const Node *entry = secret_entry(secret->node, key);
    if (!node_is(entry, NODE_STRING) || is_opaque(walk, entry) || walk->encrypted)
        return;
    Bytes content = bytes_of(entry->text);
    if (!node_get(node_get(secret->node, "stringData"), key) &&
        !base64_decode(walk->arena, entry->text, &content))
        return;
    json_error_t error;
    json_t *parsed = json_loadb(content.data, content.len, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    if (!parsed || !(json_is_object(parsed) || json_is_null(parsed)))
        complain(walk, secret, "make the Secret with kubectl create secret docker-registry",
                 "has a %s that is no JSON object", key);
    json_decref(parsed);
}

static const struct {
    const char *type, *key, *or_key;
    bool json;
} secret_keys[] = {
    {"kubernetes.io/basic-auth", "username", "password", false},
    {"kubernetes.io/dockercfg", ".dockercfg", NULL, true},
    {"kubernetes.io/dockerconfigjson", ".dockerconfigjson", NULL, true},
    {"kubernetes.io/ssh-auth", "ssh-privatekey", NULL, false},
    {"kubernetes.io/tls", "tls.crt", NULL, false},
    {"kubernetes.io/tls", "tls.key", NULL, false},
};

void invariant_secret(SchemaWalk *walk, const SchemaPlace *place) {
    limit_data(walk, place, "stringData", "data");
    const Node *secret = place->node;
    SchemaPlace type = place_of_key(walk, place, "type");
    const Node *annotations = node_at(secret, "metadata.annotations");
    if (str_eq(node_text(type.node), "kubernetes.io/service-account-token") &&
        !holds_opaque(walk, annotations) &&
        str_empty(node_text(node_get(annotations, "kubernetes.io/service-account.name"))))
        complain(walk, &type, "add that annotation",
                 "needs the annotation kubernetes.io/service-account.name");

    if (has_opaque_keys(walk, node_get(secret, "data")) ||
        has_opaque_keys(walk, node_get(secret, "stringData")))
        return;
    for (size_t i = 0; i < COUNT_OF(secret_keys); i++) {
        const char *key = secret_keys[i].key, *or_key = secret_keys[i].or_key;
        if (!str_eq(node_text(type.node), secret_keys[i].type))
            continue;
        if (!secret_entry(secret, key) && !(or_key && secret_entry(secret, or_key)))
            complain(walk, &type, "add the key, or make the type Opaque", "%s needs the key %s%s%s",
                     secret_keys[i].type, key, or_key ? " or " : "", str_or(or_key, ""));
        else if (secret_keys[i].json)
            require_json(walk, place, key);
    }
}

void invariant_access_modes(SchemaWalk *walk, const SchemaPlace *place) {
    size_t once_pod = 0, others = 0;
    vec_each (mode, node_items(place->node)) {
        once_pod += str_eq(node_text(mode), "ReadWriteOncePod");
        others += words_contain(WORDS("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany"), node_str(mode, ""));
    }
    if (once_pod && others)
        complain(walk, place, "keep either ReadWriteOncePod or the others",
                 "may not have ReadWriteOncePod beside other modes");
}

static void require_storage(SchemaWalk *walk, const SchemaPlace *spec, const char *path) {
    SchemaPlace sizes = place_at(walk, spec, path), storage = place_of_key(walk, &sizes, "storage");
    double size;
    if (!node_fields(sizes.node)->len || has_opaque_keys(walk, sizes.node))
        return;
    if (node_is_nil(storage.node))
        complain_missing(walk, &storage);
    else if (quantity_of(storage.node, &size) && size <= 0)
        complain(walk, &storage, "give a size such as 1Gi", "must be more than 0");
}

void invariant_claim(SchemaWalk *walk, const SchemaPlace *place) {
    require_storage(walk, place, "resources.requests");
}

void invariant_persistent_volume(SchemaWalk *walk, const SchemaPlace *place) {
    require_storage(walk, place, "capacity");
}

void invariant_cluster_subject(SchemaWalk *walk, const SchemaPlace *place) {
    SchemaPlace namespace = place_of_key(walk, place, "namespace");
    if (str_eq(node_str(place->node, "kind"), "ServiceAccount") && is_unset(walk, &namespace))
        complain_missing(walk, &namespace);
}

void invariant_port_range(SchemaWalk *walk, const SchemaPlace *place) {
    SchemaPlace first = place_of_key(walk, place, "port"), last = place_of_key(walk, place, "endPort");
    if (is_unset(walk, &last) || is_opaque(walk, last.node) || is_opaque(walk, first.node))
        return;
    if (is_string(first.node))
        complain(walk, &last, "give port as a number", "may not follow a named port");
    else
        require_at_least(walk, &last, &first);
}

void invariant_priority(SchemaWalk *walk, const SchemaPlace *place) {
    SchemaPlace value = place_of_key(walk, place, "value");
    const char *name = node_str(place->node, "metadata.name");
    int64_t priority;
    if (words_contain(WORDS("system-cluster-critical", "system-node-critical"), name))
        return;
    if (str_starts(name, "system-"))
        complain(walk, place, "rename it", "has a name that starts with system-, which is reserved");
    else if (node_int(value.node, &priority) && priority > HIGHEST_PRIORITY && priority <= INT32_MAX)
        complain(walk, &value, "lower it", "must be at most %d", HIGHEST_PRIORITY);
}

void invariant_service(SchemaWalk *walk, const SchemaPlace *place) {
    SchemaPlace ports = place_of_key(walk, place, "ports");
    const Node *type = node_get(place->node, "type"), *address = node_get(place->node, "clusterIP");
    const Nodes *addresses = node_items(node_get(place->node, "clusterIPs"));
    if (addresses->len && !node_text(address))
        address = addresses->items[0];
    if (is_unset(walk, &ports) && !str_eq(node_text(type), "ExternalName") && !is_opaque(walk, type) &&
        !str_eq(node_text(address), "None") && !is_opaque(walk, address))
        complain_missing(walk, &ports);

    size_t count = node_items(ports.node)->len;
    for (size_t i = 0; count > 1 && i < count; i++) {
        SchemaPlace port = place_of_item(walk, &ports, i), name = place_of_key(walk, &port, "name");
        if (node_is(port.node, NODE_MAP) && is_unset(walk, &name))
            (void)complain_as(walk, CAUSE_MISSING, &name, "name each port",
                              "is required in a Service with several ports");
    }
}
