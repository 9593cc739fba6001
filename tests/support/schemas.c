#include "tests/support/schemas.h"

const char *object_text(const char *api_version, const char *kind, const char *rest) {
    return str_format(arena, "{apiVersion: %s, kind: %s, metadata: {name: x, namespace: ns}, %s}",
                      api_version, kind, rest);
}

const char *deployment_text(const char *container, const char *pod) {
    return object_text(
        "apps/v1", "Deployment",
        str_format(arena,
                   "spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, "
                   "spec: {containers: [{name: c, image: i, %s}], %s}}}",
                   container, pod));
}

Catalog *catalog_with_thing(const char *spec_schema) {
    Catalog *catalog = catalog_new(arena, ANY_VERSION, ANY_VERSION);
    const Node *crd = yaml(
        str_format(arena,
                   "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: "
                   "things.example.org}, spec: {scope: Namespaced, names: {kind: Thing}, "
                   "versions: [{name: "
                   "v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: %s}}}}]}}",
                   spec_schema));
    catalog_add(catalog, object_new(arena, identity_of(arena, crd), crd));
    return catalog;
}

const char *thing_text(const char *spec) {
    return object_text("example.org/v1", "Thing", str_format(arena, "spec: %s", spec));
}

Validation validation_of(Catalog *catalog, const char *manifest, unsigned flags) {
    const Node *node = yaml(manifest);
    return validate_manifest(arena, &(Scratch){.arena = arena}, catalog_find_for(catalog, node), node, flags);
}

const char *problem_lines(SchemaProblems problems) {
    Strings lines = {0};
    vec_each (problem, &problems) {
        assert_false(str_empty(problem.fix));
        vec_push(arena, &lines, str_format(arena, "%s%s", problem.doubt ? "?" : "", problem.message));
    }
    return str_join(arena, &lines, "\n");
}

const char *problems_of(Catalog *catalog, const char *manifest, unsigned flags) {
    return problem_lines(validation_of(catalog, manifest, flags).problems);
}
