#include "render/clusters.h"
#include "tests/support/unit.h"

#define HEAD(version, kind, name)                                                                            \
    "---\napiVersion: " version "\nkind: " kind "\nmetadata: {name: '" name "', namespace: flux-system}\n"
#define KUSTOMIZATION(name, spec)                                                                            \
    HEAD("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name)                                            \
    "spec: {sourceRef: {kind: GitRepository, name: flux-system}, prune: true, " spec "}\n"
#define CONFIG_MAP(name, data) HEAD("v1", "ConfigMap", name) "data: {" data "}\n"
#define SOURCE(ignore)                                                                                       \
    HEAD("source.toolkit.fluxcd.io/v1", "GitRepository", "flux-system")                                      \
    "spec: {url: 'ssh://example.org/fleet', ignore: '" ignore "'}\n"
#define CRD(scope, note)                                                                                     \
    HEAD("apiextensions.k8s.io/v1", "CustomResourceDefinition", "things.example.org")                        \
    "spec: {scope: " scope ", names: {kind: Thing}, note: " note "}\n"
#define FLUX(version)                                                                                        \
    "{apiVersion: v1, kind: Namespace, metadata: {name: flux-system, labels: "                               \
    "{app.kubernetes.io/version: " version "}}}"
#define SET_PATH(path) "- {op: replace, path: /spec/path, value: " path "}"
#define HOME(more)                                                                                           \
    "resources: [flux-system/gotk-sync.yaml, source.yaml, owners.yaml, vars.yaml, flux.yaml]\n"              \
    "patches: [{path: patch.yaml, target: {name: b}}]\n" more
#define SPARE(more) "resources: [../home/flux-system/gotk-sync.yaml]\n" more
#define PATCHED "patches: [{path: patch.yaml, target: {name: flux-system}}]"

enum { VERSIONS = 4 };

/* Each file's versions. Some of the edits between them shape the clusters, and some only seem to. */
static const struct {
    const char *path, *texts[VERSIONS];
} repository[] = {
    {"home/flux-system/gotk-sync.yaml", {KUSTOMIZATION("flux-system", "path: ./home")}},
    {"home/kustomization.yaml",
     {HOME(""), HOME("commonAnnotations: {a: b}"), HOME("images: [{name: x, newTag: y1}]")}},
    {"home/source.yaml", {SOURCE(""), SOURCE("a/two.yaml"), "\n" SOURCE("")}},
    {"home/owners.yaml",
     {KUSTOMIZATION("a", "path: ./a, postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}")
          KUSTOMIZATION("b", "path: ./b")}},
    {"home/patch.yaml", {SET_PATH("./b"), SET_PATH("./c"), "\n" SET_PATH("./b")}},
    {"home/vars.yaml",
     {CONFIG_MAP("vars", "v: x"), CONFIG_MAP("vars", "v: z"), "# a\n" CONFIG_MAP("vars", "v: x")}},
    {"home/flux.yaml", {FLUX("v2.8.0"), FLUX("v2.9.0"), "\n" FLUX("v2.8.0")}},
    {"a/one.yaml",
     {CONFIG_MAP("one", "v: '${v}'"), CONFIG_MAP("one", "w: '${v}'"), CONFIG_MAP("one-${v}", ""), "["}},
    {"a/two.yaml",
     {CONFIG_MAP("later", "v: p"), CONFIG_MAP("later", "v: q"), "\n" CONFIG_MAP("later", "v: q")}},
    {"a/thing.yaml",
     {HEAD("example.org/v1", "Thing", "it") "v: 1", HEAD("example.org/v1", "Thing", "it") "v: 2"}},
    {"b/crd.yaml", {CRD("Cluster", "p"), CRD("Cluster", "q"), CRD("Namespaced", "p")}},
    {"b/nested.yaml",
     {CONFIG_MAP("nested", ""), CONFIG_MAP("nested", "v: w"), KUSTOMIZATION("nested", "path: ./c")}},
    {"c/one.yaml", {CONFIG_MAP("c", "v: '${v}'"), CONFIG_MAP("c", "w: '${v}'")}},
    {"spare/kustomization.yaml", {"resources: []", SPARE(PATCHED), SPARE(""), SPARE(PATCHED)}},
    {"spare/patch.yaml", {SET_PATH("./c"), SET_PATH("./home"), SET_PATH("./a")}},
    {".sourceignore", {"# nothing", "c/one.yaml"}},
    {".custody.yaml", {"{}", "clusters: [{name: named, path: home}]", "["}},
    {"README.md", {"one", "two"}},
};

static const Config config;

/* Under another name than bootstrap's, the file makes a root only after a trial walk. */
static const char *sync_name;

static void put_version(Draft *draft, size_t file, size_t version) {
    const char *path = str_replace(arena, repository[file].path, "gotk-sync", sync_name);
    const char *text = str_or(repository[file].texts[version], repository[file].texts[0]);
    draft_put_text(draft, path, bytes_of(str_replace(arena, text, "gotk-sync", sync_name)), path);
}

static const Snapshot *edit_at_random(const Snapshot *tree, uint64_t *seed) {
    size_t file = random_below(seed, COUNT_OF(repository)), version = random_below(seed, VERSIONS);
    Draft *draft = draft_new(tree);
    put_version(draft, file, version);
    return draft_snapshot(draft);
}

static void describe_owner(Buf *out, const Owner *owner) {
    const Node *path = node_at(object_manifest(owner->definition), "spec.path");
    buf_printf(out, "%s of %s in %s for %s at %s, from %s: %s\n", owner->name,
               owner->parent ? owner->parent->name : "-", owner->cluster->name, owner->target, owner->path,
               location_format(arena, node_location(path)), digest_hex(arena, owner->inventory->digest));
}

/* With what a Kustomization that is not there yet would make of the fleet's ConfigMaps. */
static const char *describe(Renderer *renderer, const Fleet *fleet) {
    const Node *visitor = yaml("{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization,"
                               " metadata: {name: visitor, namespace: flux-system},"
                               " spec: {sourceRef: {kind: GitRepository, name: flux-system}, path: ./c,"
                               " postBuild: {substituteFrom: [{kind: ConfigMap, name: later}]}}}");
    Buf out = buf_new(arena);
    buf_printf(&out, "follows %s\n", str_join(arena, &fleet->followed_refs, " "));
    vec_each (cluster, &fleet->clusters) {
        buf_printf(&out, "%s, %s at %s, Flux 2.%d\n", cluster->id, cluster->name, cluster->root,
                   cluster->flux.minor);
        vec_each (owner, &cluster->owners)
            describe_owner(&out, owner);
        describe_owner(&out,
                       render_transient(renderer, cluster->owners.items[0],
                                        object_new(arena, identity_of(arena, visitor), visitor), fleet));
    }
    return out.data;
}

typedef struct {
    Renderer *renderer;
    const Fleet *fleet;
} Line;

static const char *advance(Line *line, const Snapshot *tree, bool replaces) {
    line->fleet = render_fleet(line->renderer,
                               &(RenderRequest){.tree = tree, .previous = replaces ? line->fleet : NULL});
    return describe(line->renderer, line->fleet);
}

static Line new_line(Cache *cache) {
    Store *store = store_new(arena);
    store_use_cache(store, cache);
    return (Line){.renderer = renderer_new(store, &config, NULL)};
}

static const Snapshot *first_versions(void) {
    Draft *draft = draft_new(snapshot_empty(store_new(arena)));
    for (size_t i = 0; i < COUNT_OF(repository); i++)
        put_version(draft, i, 0);
    return draft_snapshot(draft);
}

TEST(a_revised_fleet_is_the_one_that_a_walk_makes) {
    size_t revised = 0, inheriting = 0;
    for (uint64_t round = 1; round <= 90; round++) {
        uint64_t seed = round;
        sync_name = round % 2 ? "gotk-sync" : "sync";
        Line quick = new_line(cache_open(arena, "/absent/cache")), slow = new_line(NULL),
             alone = new_line(NULL);
        const Snapshot *tree = first_versions();
        for (int step = 0; step < 15; step++, tree = edit_at_random(tree, &seed)) {
            const Fleet *before = quick.fleet;
            const char *was = before ? describe(quick.renderer, before) : NULL;
            const char *walked = advance(&slow, tree, true);
            assert_string_equal(advance(&quick, tree, true), walked);
            if (before)
                assert_string_equal(describe(quick.renderer, before), was);
            assert_int_equal(quick.fleet->inherits, slow.fleet->inherits);
            if (!quick.fleet->inherits)
                assert_string_equal(advance(&alone, tree, false), walked);
            if (step == 0)
                assert_int_equal(fleet_coverage(quick.fleet).owners_by_state[INVENTORY_WHOLE], 3);
            revised += ((const FleetRender *)quick.fleet)->roots.len == 0;
            inheriting += quick.fleet->inherits;
        }
    }
    assert_in_range(revised, 400, 1000);
    assert_in_range(inheriting, 10, 400);
}

RUN_TESTS(UNIT_TEST(a_revised_fleet_is_the_one_that_a_walk_makes))
