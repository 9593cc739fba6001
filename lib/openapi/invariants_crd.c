/* The invariants of CustomResourceDefinitions themselves. */
#include "openapi/invariants.h"

static bool is_protected(const char *group) {
    return words_contain(WORDS("k8s.io", "kubernetes.io"), group) || str_ends(group, ".k8s.io") ||
           str_ends(group, ".kubernetes.io");
}

static void check_naming(SchemaWalk *walk, const SchemaPlace *crd) {
    SchemaPlace name = place_at(walk, crd, "metadata.name"), group = place_at(walk, crd, "spec.group");
    const char *domain = node_str(group.node, ""), *plural = node_str(crd->node, "spec.names.plural");
    if (!*domain || !*plural || text_is_opaque(walk, domain) || text_is_opaque(walk, plural) ||
        is_opaque(walk, name.node))
        return;
    const char *rest = str_after(node_str(name.node, ""), plural);
    if (!rest || *rest != '.' || !str_eq(rest + 1, domain))
        complain(walk, &name, str_format(walk->arena, "name it %s.%s", plural, domain),
                 "must be spec.names.plural, a dot and spec.group");
    if (!strchr(domain, '.'))
        complain(walk, &group, "use a domain such as example.com", "must hold a dot");
    const Node *annotations = node_at(crd->node, "metadata.annotations");
    if (is_protected(domain) && !node_get(annotations, "api-approved.kubernetes.io") &&
        !holds_opaque(walk, annotations))
        complain(walk, &group, "use a domain of your own", "needs the annotation api-approved.kubernetes.io");
}

void invariant_definition(SchemaWalk *walk, const SchemaPlace *place) {
    check_naming(walk, place);
    SchemaPlace versions = place_at(walk, place, "spec.versions");
    size_t stored = 0;
    vec_each (version, node_items(versions.node)) {
        if (is_opaque(walk, version) || is_opaque(walk, node_get(version, "storage")))
            return;
        stored += node_true(version, "storage");
    }
    if (node_items(versions.node)->len && stored != 1)
        complain(walk, &versions, "set storage: true on one version only", "must have one storage version");
}

static void check_own_type(SchemaWalk *walk, const SchemaPlace *schema) {
    SchemaPlace type = place_of_key(walk, schema, "type"), items = place_of_key(walk, schema, "items");
    const char *name = node_str(type.node, "");
    if (!*name && !node_true(schema->node, "x-kubernetes-int-or-string") &&
        !node_true(schema->node, "x-kubernetes-preserve-unknown-fields"))
        complain_missing(walk, &type);
    else if (*name && !is_opaque(walk, type.node) &&
             !words_contain(WORDS("array", "boolean", "integer", "number", "object", "string"), name))
        complain(walk, &type, "set it to array, boolean, integer, number, object or string", "is no type: %s",
                 shown(walk, type.node));
    else if (str_eq(name, "array") && node_is_nil(items.node))
        complain_missing(walk, &items);
}

/* Every field that a schema lists has a type. */
void invariant_structural(SchemaWalk *walk, const SchemaPlace *place) {
    if (!node_is(place->node, NODE_MAP))
        return;
    check_own_type(walk, place);
    SchemaPlace properties = place_of_key(walk, place, "properties");
    vec_each_ref (field, node_fields(properties.node)) {
        SchemaPlace property = place_of_field(walk, &properties, field);
        invariant_structural(walk, &property);
    }
    for (const char *const *key = WORDS("items", "additionalProperties"); *key; key++) {
        SchemaPlace element = place_of_key(walk, place, *key);
        invariant_structural(walk, &element);
    }
}
