#include "tests/support/overlay.h"

#define PICK(seed, ...) WORDS(__VA_ARGS__)[random_below(seed, COUNT_OF(((const char *[]){__VA_ARGS__})))]

/* The objects, or where the build failed: which two of several rivals an error names is left open. */
static const char *outcome(const Snapshot *tree, bool no_short_cuts) {
    KustomizeRequest request = {.files = tree, .dir = "app", .no_short_cuts = no_short_cuts};
    KustomizeResult result;
    if (!kustomize_build(arena, &request, &result, &err))
        return str_format(arena, "fails at %s", location_format(arena, err.at));
    Buf out = buf_new(arena);
    vec_each (object, &result.objects)
        buf_printf(&out, "%s\n", as_json(object));
    return out.data;
}

static void compare_builds(const Snapshot *(*make)(uint64_t *seed), size_t rounds) {
    size_t built = 0;
    for (uint64_t round = 1; round <= rounds; round++) {
        uint64_t seed = round;
        const Snapshot *tree = make(&seed);
        const char *quick = outcome(tree, false);
        assert_string_equal(quick, outcome(tree, true));
        built += !str_starts(quick, "fails");
    }
    assert_true(built > rounds / 3);
}

static const char *some_ports(uint64_t *seed, bool of_patch) {
    Buf out = buf_new(arena);
    for (size_t left = random_below(seed, 7); left; left--)
        buf_printf(&out, "{%s%s%sname: p%u}, ",
                   random_below(seed, 30) ? PICK(seed, "port: 1, ", "port: 2, ", "port: '2', ", "port: 3, ")
                                          : "",
                   PICK(seed, "", "", "protocol: TCP, ", "protocol: UDP, ", "protocol: null, "),
                   of_patch ? PICK(seed, "", "", "", "$patch: delete, ", "$patch: replace, ") : "",
                   random_below(seed, 100));
    return out.data ? out.data : "";
}

static const Snapshot *patched_ports(uint64_t *seed) {
    const char *service = "{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {";
    const char *key = random_below(seed, 5) ? "ports" : "other";
    const char *object = str_format(arena, "%s%s: [%s]}}", service, key, some_ports(seed, false));
    const char *patch = str_format(arena, "%sports: [%s]}}", service, some_ports(seed, true));
    return files(WORDS("app/patch.yaml", patch, OVERLAY(object, "patches: [{path: patch.yaml}]")));
}

TEST(ports_merge_in_groups_as_in_one_list) {
    compare_builds(patched_ports, 1000);
}

static const char *some_namespace(uint64_t *seed) {
    return PICK(seed, "default", "a", "b", "c", "d", "e");
}

static void add_binding(Buf *out, uint64_t *seed, const char *kind, const char *name) {
    buf_printf(out,
               "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {name: %s},"
               " roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %s, name: role}, subjects: [",
               kind, name, PICK(seed, "Role", "ClusterRole"));
    for (size_t left = random_below(seed, 7); left; left--)
        buf_printf(out, "{kind: ServiceAccount, name: robot, %s: %s}, ",
                   random_below(seed, 8) ? "namespace" : "note", some_namespace(seed));
    buf_add_str(out, "]}\n");
}

static const char *some_objects(uint64_t *seed, const char *name) {
    Buf out = buf_new(arena);
    buf_printf(&out, DEPLOYMENT("%s", "serviceAccountName: robot, volumes: [{configMap: {name: settings}}]"),
               name);
    buf_add_str(&out, PICK(seed, "", CONFIG_MAP("settings", ""), CONFIG_MAP("robot", "")));
    buf_add_str(&out, PICK(seed, "", "", OBJECT("rbac.authorization.k8s.io/v1", "Role", "name: role", "")));
    if (random_below(seed, 3) == 0)
        buf_printf(&out, OBJECT("v1", "ServiceAccount", "name: robot, namespace: %s", ""),
                   some_namespace(seed));
    if (random_below(seed, 2))
        add_binding(&out, seed, PICK(seed, "RoleBinding", "RoleBinding", "ClusterRoleBinding"), name);
    return out.data;
}

/* Writes a kustomization with objects of its own and, while `depth` lasts, two more below it. */
static void add_layers(Draft *draft, uint64_t *seed, const char *dir, int depth) {
    const char *name = str_replace(arena, dir, "/", "-");
    Buf text = buf_new(arena);
    buf_printf(&text, "resources: [in.yaml%s]\n", depth ? ", l, r" : "");
    if (random_below(seed, 4))
        buf_printf(&text, "namePrefix: %s-\n", PICK(seed, name, name, "p"));
    if (random_below(seed, 4) == 0)
        buf_printf(&text, "nameSuffix: -%s\n", PICK(seed, name, "s"));
    if (random_below(seed, 3) == 0)
        buf_printf(&text, "namespace: %s\n", some_namespace(seed));
    const char *file = str_format(arena, "%s/kustomization.yaml", dir);
    draft_put_text(draft, file, buf_bytes(&text), file);
    file = str_format(arena, "%s/in.yaml", dir);
    bool is_bare = depth && random_below(seed, 3);
    draft_put_text(draft, file, bytes_of(is_bare ? "" : some_objects(seed, name)), file);
    for (const char *const *side = WORDS("l", "r"); depth && *side; side++)
        add_layers(draft, seed, str_format(arena, "%s/%s", dir, *side), depth - 1);
}

static const Snapshot *nested_overlays(uint64_t *seed) {
    Draft *draft = draft_new(files(WORDS("README.md", "")));
    add_layers(draft, seed, "app", 2);
    return draft_snapshot(draft);
}

TEST(a_name_means_the_same_object_however_it_is_looked_up) {
    compare_builds(nested_overlays, 400);
}

RUN_TESTS(UNIT_TEST(ports_merge_in_groups_as_in_one_list),
          UNIT_TEST(a_name_means_the_same_object_however_it_is_looked_up))
