#include "render/still_stuck.h"
#include "tests/support/unit.h"
#include "timeline/stall.h"

#define HEAD(version, kind, name)                                                                            \
    "---\napiVersion: " version "\nkind: " kind "\nmetadata: {name: '" name "', namespace: flux-system}\n"
#define KUSTOMIZATION(name, spec)                                                                            \
    HEAD("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name)                                            \
    "spec: {sourceRef: {kind: GitRepository, name: flux-system}, " spec "}\n"
#define FROM(name) ", postBuild: {substituteFrom: [{kind: ConfigMap, name: " name "}]}"
#define CONFIG_MAP(name, data) HEAD("v1", "ConfigMap", name) "data: {" data "}\n"
#define SYNC(spec)                                                                                           \
    KUSTOMIZATION("flux-system", spec)                                                                       \
    HEAD("source.toolkit.fluxcd.io/v1", "GitRepository", "flux-system")                                      \
    "spec: {url: 'ssh://example.org/fleet'}\n"
#define HOME(more) "resources: [flux-system/gotk-sync.yaml, owners.yaml]\n" more
#define IGNORE                                                                                               \
    "patches: [{target: {kind: GitRepository}, patch: '- {op: add, path: /spec/ignore, value: two.yaml}'}]"

enum { VERSIONS = 4 };

/* Each file's versions. With the first ones the owner `app` fails, as a variable gives two objects one name.
 */
static const struct {
    const char *path, *texts[VERSIONS];
} repository[] = {
    {"home/flux-system/gotk-sync.yaml",
     {SYNC("path: ./home"), SYNC("path: ./home, suspend: true"), SYNC("path: ./home, components: [absent]")}},
    {"home/kustomization.yaml", {HOME(""), HOME(IGNORE), "resources: [absent]"}},
    {"home/owners.yaml",
     {KUSTOMIZATION("team", "path: ./team") KUSTOMIZATION("settings", "path: ./settings"),
      KUSTOMIZATION("team", "path: ./team") KUSTOMIZATION("settings", "path: ./other")}},
    {"team/app.yaml",
     {KUSTOMIZATION("app", "path: ./app" FROM("vars")), KUSTOMIZATION("app", "path: ./app"),
      KUSTOMIZATION("app", "path: ./other, suspend: true"),
      KUSTOMIZATION("app", "path: ./app, postBuild: {substitute: {name: one}}")}},
    {"team/more.yaml", {CONFIG_MAP("more", ""), CONFIG_MAP("more", "a: b"), "["}},
    {"settings/vars.yaml",
     {CONFIG_MAP("vars", "name: one"), CONFIG_MAP("vars", "name: two"), CONFIG_MAP("unused", "")}},
    {"other/vars.yaml", {CONFIG_MAP("vars", "name: three")}},
    {"app/one.yaml", {CONFIG_MAP("one", ""), CONFIG_MAP("one", "a: b"), CONFIG_MAP("first", "")}},
    {"app/two.yaml", {CONFIG_MAP("${name}", ""), CONFIG_MAP("${name:?}", "a: '${name'")}},
    {".custody.yaml", {"{}", "vars: {name: one}"}},
};

static const Snapshot *edit_at_random(size_t *versions, uint64_t *seed) {
    Draft *draft = draft_new(snapshot_empty(store_new(arena)));
    for (size_t i = 0; i < COUNT_OF(repository); i++) {
        if (random_below(seed, 8) == 0)
            versions[i] = random_below(seed, 2) ? random_below(seed, VERSIONS) : 0;
        const char *text = str_or(repository[i].texts[versions[i]], repository[i].texts[0]);
        draft_put_text(draft, repository[i].path, bytes_of(text), repository[i].path);
    }
    return draft_snapshot(draft);
}

TEST(an_owner_that_is_said_to_be_stuck_is_so_in_the_whole_fleet) {
    static const Config config;
    size_t told = 0;
    for (uint64_t round = 1; round <= 150; round++) {
        uint64_t seed = round;
        size_t versions[COUNT_OF(repository)] = {0};
        Renderer *renderer = renderer_new(store_new(arena), &config, NULL);
        const Fleet *fleet =
            render_fleet(renderer, &(RenderRequest){.tree = edit_at_random(versions, &seed)});
        for (int step = 0; step < 6; step++) {
            RenderRequest request = {.tree = edit_at_random(versions, &seed)};
            const Fleet *whole = render_fleet(renderer, &request);
            vec_each (owner, &fleet->clusters.items[0]->owners) {
                if (!owner_is_dormant(owner) || !owner_is_still_stuck(renderer, owner, &request))
                    continue;
                assert_non_null(fleet_owner(whole, owner));
                assert_true(owner_is_dormant(fleet_owner(whole, owner)));
                told++;
            }
            fleet = whole;
        }
    }
    assert_in_range(told, 300, 1000);
}

RUN_TESTS(UNIT_TEST(an_owner_that_is_said_to_be_stuck_is_so_in_the_whole_fleet))
