#include "tests/support/overlay.h"

static const char *const tree[] = {
    "app/kustomization.yaml",
    "resources: [in.yaml]\n"
    "components: [part]\n"
    "configurations: [config.yaml]\n"
    "namespace: ns\n"
    "nameSuffix: -s\n"
    "labels: [{pairs: {a: b}, includeSelectors: true, fields: [{path: x/y, create: true}]}]\n"
    "images: [{name: i, newTag: t}]\n"
    "replicas: [{name: d, count: 2}]\n"
    "secretGenerator: [{name: s, literals: [a=b], files: [in.yaml], options: {labels: {a: b}}}]\n"
    "patches: [{path: merge.yaml}, {path: ops.yaml, target: {kind: Deployment, labelSelector: '!x'}}]\n"
    "replacements: [{source: {kind: Secret}, targets: [{select: {name: d}, options: {create: true},\n"
    "  fieldPaths: ['spec.template.spec.containers.[name=c].env.*.value', doc.a]}]}]\n"
    "vars: [{name: V, objref: {apiVersion: v1, kind: Secret, name: s}}]\n"
    "transformers: [plugin.yaml]\n"
    "buildMetadata: [originAnnotations, managedByLabel]\n"
    "sortOptions: {order: legacy}",
    "app/part/kustomization.yaml",
    "{kind: Component, commonAnnotations: {a: b}, configMapGenerator: [{name: c, behavior: merge}]}",
    "app/in.yaml",
    "{kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: b}},\n"
    " {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b},\n"
    "  roleRef: {kind: Role, name: r}, subjects: [{kind: ServiceAccount, name: default, namespace: x}]},\n"
    " {apiVersion: apps/v1, kind: Deployment, metadata: {name: d, annotations: {a: b}, finalizers: [f]},\n"
    "  doc: 'a: x', spec: {template: {spec: {imagePullSecrets: [{name: s}], containers: [\n"
    "   {name: c, image: i, args: [$(V)], env: [{name: A}], ports: [{containerPort: 1}]}]}}}}]}",
    "app/merge.yaml",
    "{apiVersion: apps/v1, kind: Deployment, metadata: {name: d, finalizers: [g]}, spec: {template: {spec:\n"
    " {containers: [{name: c, env: [{name: B}], ports: [{containerPort: 1, protocol: TCP}]}]}}}}",
    "app/ops.yaml",
    "- {op: add, path: /metadata/labels, value: {a: b}}\n- {op: copy, from: /metadata, path: /x}",
    "app/config.yaml",
    "nameReference: [{kind: ConfigMap, fieldSpecs: [{kind: Deployment, path: x}]}]",
    "app/plugin.yaml",
    "{apiVersion: builtin, kind: ValueAddTransformer, metadata: {name: v}, targets: [{fieldPath: p/q}]}",
    NULL,
};

static void list_nodes(Node *node, Nodes *all) {
    vec_push(arena, all, node);
    vec_each (item, node_items(node))
        list_nodes(item, all);
    vec_each (field, node_fields(node))
        list_nodes(field.value, all);
}

/* Replaces one value by one of another type, or by another part of the document. */
static const char *damage(const char *text, uint64_t *seed) {
    const Nodes *oddities =
        node_items(yaml("[null, '', '.', '[', 0, true, [], {}, [null], [[x]], {$patch: delete}]"));
    Nodes all = {0};
    list_nodes(yaml(text), &all);
    const Nodes *donors = random_below(seed, 4) ? oddities : &all;
    *all.items[random_below(seed, all.len)] =
        *node_clone(arena, donors->items[random_below(seed, donors->len)]);
    return as_json(all.items[0]);
}

TEST(a_damaged_tree_builds_or_fails_with_a_place) {
    assert_values(overlay_build((KustomizeRequest){0}, tree), "p.q", "'app' 'app' 'app' 'app'");
    uint64_t seed = 1;
    size_t built = 0, rounds = 400;
    for (size_t round = 0; round < rounds; round++) {
        const char **damaged = arena_copy(arena, tree, sizeof tree);
        for (size_t i = 1; i < COUNT_OF(tree); i += 2)
            damaged[i] = random_below(&seed, 5) ? tree[i] : damage(tree[i], &seed);
        KustomizeResult result;
        if (kustomize_build(arena, &(KustomizeRequest){.files = files(damaged), .dir = "app"}, &result, &err))
            built++;
        else if (!err.at.file || err.at.line < 1)
            fail_test("round %zu: %s", round, error_format(&err));
    }
    assert_in_range(built, rounds / 10, rounds * 9 / 10);
}

RUN_TESTS(UNIT_TEST(a_damaged_tree_builds_or_fails_with_a_place))
