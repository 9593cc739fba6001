#include "render/render.h"
#include "sources/selects.h"
#include "tests/support/unit.h"

#define HEAD(version, kind, name)                                                                            \
    "---\napiVersion: " version "\nkind: " kind "\nmetadata: {name: " name ", namespace: flux-system}\n"
#define SYNC(ref)                                                                                            \
    HEAD("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system")                                   \
    "spec:\n  path: ./home\n  postBuild: {substitute: {SITE: east, WHOLE: env-west}}\n\n\n"                  \
    "  sourceRef: {kind: GitRepository, name: flux-system}\n" HEAD(                                          \
        "source.toolkit.fluxcd.io/v1", "GitRepository",                                                      \
        "flux-system") "spec:\n  url: ssh://example.org/fleet\n" ref
#define HOME(more) "resources: [gotk-sync.yaml, site.yaml]\n" more
#define PATCH(path, value) "- op: add\n  path: " path "\n  value: " value

enum { VERSIONS = 8 };

/* The ways to give a root its branch. The first version of each file leaves that alone. */
static const struct {
    const char *path, *texts[VERSIONS];
} repository[] = {
    {"home/gotk-sync.yaml",
     {SYNC("  ref: {branch: main}"), SYNC(""), SYNC("  ref:\n    branch: env-east"),
      SYNC("  ref:\n    # why\n    name: refs/heads/env-west"),
      SYNC("  ref:\n    branch:\n      env-${SITE}"), SYNC("  ref:\n    name: ${WHOLE}"),
      SYNC("  ref:\n    branch: env-none")}},
    {"home/kustomization.yaml",
     {HOME(""), HOME("patches: [{path: ../patch.yaml, target: {kind: GitRepository}}]"),
      HOME("patches: [{path: ../patch.yaml, target: {kind: GitRepository}}]"),
      HOME("replacements:\n- source: {kind: ConfigMap, fieldPath: data.site}\n  targets:\n"
           "  - select: {kind: GitRepository}\n    fieldPaths: [spec.ref.branch]\n"
           "    options: {delimiter: '-', index: 1}")}},
    {"home/site.yaml", {HEAD("v1", "ConfigMap", "site") "data: {site: west}"}},
    {"patch.yaml",
     {PATCH("/spec/interval", "1m"), PATCH("/spec/ref/branch", "env-west"),
      PATCH("/spec/ref/branch", "env-${SITE}"), PATCH("/spec/ref", "{name: env-east}")}},
    {".github/workflows/test.yaml", {"{metadata: none, ref: ${{ github.ref }}}"}},
    {"tool.yaml", {"branch: '{{ .branch }}'"}},
    {"schema.yaml", {"metadata: {note: see the spec.ref field}"}},
};

static const Snapshot *some_tree(uint64_t *seed) {
    Draft *draft = draft_new(snapshot_empty(store_new(arena)));
    for (size_t i = 0; i < COUNT_OF(repository); i++) {
        const char *text = str_or(repository[i].texts[random_below(seed, VERSIONS)], repository[i].texts[0]);
        draft_put_text(draft, repository[i].path, bytes_of(text), repository[i].path);
    }
    return draft_snapshot(draft);
}

TEST(no_branch_that_a_root_follows_is_passed_over) {
    static const Config config;
    Map followed = {0};
    size_t passed_over = 0;
    for (uint64_t round = 1; round <= 300; round++) {
        uint64_t seed = round;
        const Snapshot *tree = some_tree(&seed);
        const Fleet *fleet =
            render_fleet(renderer_new(store_new(arena), &config, NULL), &(RenderRequest){.tree = tree});
        const char *branch = str_after(fleet->clusters.items[0]->source_ref, "refs/heads/");
        assert_true(tree_may_select_branch(tree, branch));
        map_add(arena, &followed, branch, NULL);
        passed_over += !tree_may_select_branch(tree, "fix-typo");
    }
    for (const char *const *branch = WORDS("main", "master", "env-east", "env-west"); *branch; branch++)
        assert_true(map_has(&followed, *branch));
    assert_in_range(passed_over, 100, 250);
}

RUN_TESTS(UNIT_TEST(no_branch_that_a_root_follows_is_passed_over))
