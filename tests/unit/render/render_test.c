#include "reconcilers/flux/flux.h"
#include "render/render.h"
#include "status/clusters.h"
#include "tests/support/unit.h"

#define KUSTOMIZATION(name, spec)                                                                            \
    "---\n{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: " name          \
    ", namespace: flux-system},\n"                                                                           \
    " spec: {sourceRef: {kind: GitRepository, name: flux-system}, prune: true, " spec "}}\n"
#define CONFIG_MAP(name, data)                                                                               \
    "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: '" name                                         \
    "', namespace: flux-system}, data: {" data "}}\n"
#define SYNC "home/flux-system/gotk-sync.yaml", KUSTOMIZATION("flux-system", "path: ./home")

static const Config config;
static Renderer *renderer;

static const Fleet *first(const char *const *paths_and_contents) {
    const Snapshot *tree = files(paths_and_contents);
    renderer = renderer_new(tree->store, &config, NULL);
    return render_fleet(renderer, &(RenderRequest){.tree = tree});
}

static const Fleet *edited(const Fleet *fleet, const char *path, const char *text) {
    Draft *draft = draft_new(fleet->snapshot);
    draft_put_text(draft, path, bytes_of(text), path);
    return render_fleet(renderer, &(RenderRequest){.tree = draft_snapshot(draft), .previous = fleet});
}

static const Owner *owner(const Fleet *fleet, const char *name) {
    return flux_owner_named(arena, fleet_cluster(fleet, "home"), str_format(arena, "flux-system/%s", name));
}

static const char *names(const Inventory *inventory) {
    Strings all = {0};
    vec_each (object, &inventory->objects)
        vec_push(arena, &all, identity_format(arena, object->id));
    return str_join(arena, &all, " ");
}

static const Fleet *two_owners(void) {
    return first(WORDS(SYNC, "home/owners.yaml",
                       KUSTOMIZATION("a", "path: ./a") KUSTOMIZATION("b", "path: ./b"), "a/one.yaml",
                       CONFIG_MAP("a", ""), "b/one.yaml", CONFIG_MAP("b", "")));
}

TEST(an_untouched_owner_shares_its_inventory_between_fleets) {
    const Fleet *before = two_owners(), *after = edited(before, "b/two.yaml", CONFIG_MAP("c", ""));
    assert_ptr_equal(owner(before, "a")->inventory, owner(after, "a")->inventory);
    assert_string_equal(names(owner(after, "b")->inventory),
                        "ConfigMap/flux-system/b ConfigMap/flux-system/c");
    assert_ptr_equal(render_old_spec(renderer, owner(before, "b"), after), owner(after, "b")->inventory);
}

TEST(a_crossed_render_pairs_the_old_spec_with_the_new_files) {
    const Fleet *before = two_owners();
    const Fleet *after = edited(edited(before, "a/one.yaml", CONFIG_MAP("new", "")), "home/owners.yaml",
                                KUSTOMIZATION("a", "path: ./a, namePrefix: x-"));
    assert_string_equal(names(owner(after, "a")->inventory), "ConfigMap/flux-system/x-new");
    assert_string_equal(names(render_old_spec(renderer, owner(before, "a"), after)),
                        "ConfigMap/flux-system/new");
    assert_string_equal(names(render_old_spec(renderer, owner(before, "b"), after)),
                        "ConfigMap/flux-system/b");
    Fleet bare = {.snapshot = snapshot_empty(before->snapshot->store)};
    assert_int_equal(render_old_spec(renderer, owner(before, "b"), &bare)->state, INVENTORY_FAILED);
}

static const Fleet *with_variables(void) {
    return first(
        WORDS(SYNC, "home/owners.yaml",
              KUSTOMIZATION("a", "path: ./a, postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}")
                  KUSTOMIZATION("b", "path: ./b"),
              "a/one.yaml", CONFIG_MAP("${APP}", ""), "b/vars.yaml", CONFIG_MAP("vars", "APP: web")));
}

TEST(a_changed_variable_renders_its_user_again) {
    const Fleet *before = with_variables(),
                *after = edited(before, "b/vars.yaml", CONFIG_MAP("vars", "APP: shop"));
    assert_string_equal(names(owner(after, "a")->inventory), "ConfigMap/flux-system/shop");
    assert_string_equal(names(render_old_spec(renderer, owner(before, "a"), after)),
                        "ConfigMap/flux-system/web");
}

TEST(variables_outlive_the_failure_of_the_owner_that_applied_them) {
    const Fleet *before = with_variables(), *after = edited(before, "b/vars.yaml", "a: [");
    assert_int_equal(owner(after, "b")->inventory->state, INVENTORY_FAILED);
    assert_ptr_equal(owner(after, "a")->inventory, owner(before, "a")->inventory);
}

TEST(a_failed_parent_has_no_children) {
    const Fleet *after = edited(two_owners(), "home/owners.yaml", "a: [");
    assert_int_equal(fleet_coverage(after).owners, 1);
    assert_int_equal(owner(after, "flux-system")->inventory->failure.kind, ERROR_YAML);
    Diagnoses diagnoses = {0};
    clusters_diagnose(arena, after, &diagnoses);
    assert_contains(diagnoses.items[0].message, "gotk-sync.yaml");
    assert_contains(diagnoses.items[2].message, "flux-system/flux-system does not build: home/owners.yaml");
}

TEST(a_crd_decides_the_scope_but_its_coming_and_going_renames_nothing) {
    const char *crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: "
                      "{name: zones.example.org},\n"
                      " spec: {group: example.org, scope: Cluster, names: {kind: Zone}}}";
    const Fleet *without =
        edited(two_owners(), "a/one.yaml",
               "{apiVersion: example.org/v1, kind: Zone, metadata: {name: z, namespace: stamped}}");
    const Fleet *gained = edited(without, "b/one.yaml", crd);
    assert_string_equal(names(owner(gained, "a")->inventory), "Zone/stamped/z");
    const Fleet *with = render_fleet(renderer, &(RenderRequest){.tree = gained->snapshot});
    assert_string_equal(names(owner(with, "a")->inventory), "Zone/z");
    assert_ptr_equal(owner(edited(with, "b/one.yaml", ""), "a")->inventory, owner(with, "a")->inventory);
}

TEST(a_substituted_value_keeps_its_source_line) {
    const Fleet *fleet = edited(with_variables(), "a/one.yaml",
                                "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n# padding\ndata:\n  "
                                "z: ${APP}\n  a: ${NONE}x\n");
    const Inventory *inventory = owner(fleet, "a")->inventory;
    assert_int_equal(node_at(object_manifest(inventory->objects.items[0]), "data.z")->line, 6);
    assert_int_equal(inventory->remarks.items[0].kind, REMARK_UNDEFINED_VARIABLE);
    assert_string_equal(location_format(arena, inventory->remarks.items[0].at), "a/one.yaml:7");
}

TEST(owners_that_apply_each_other_for_ever_meet_a_limit) {
    const Fleet *fleet =
        edited(two_owners(), "a/one.yaml",
               KUSTOMIZATION("'${NEXT:=link}'",
                             "path: ./a, postBuild: {substitute: {NEXT: '${NEXT:=link}x', M: m}}"));
    fleet =
        edited(fleet, "home/owners.yaml", KUSTOMIZATION("a", "path: ./a, postBuild: {substitute: {M: m}}"));
    const Owners *owners = &fleet_cluster(fleet, "home")->owners;
    assert_int_equal(owners->items[owners->len - 1]->inventory->failure.kind, ERROR_LIMIT);
}

RUN_TESTS(UNIT_TEST(an_untouched_owner_shares_its_inventory_between_fleets),
          UNIT_TEST(a_crossed_render_pairs_the_old_spec_with_the_new_files),
          UNIT_TEST(a_changed_variable_renders_its_user_again),
          UNIT_TEST(variables_outlive_the_failure_of_the_owner_that_applied_them),
          UNIT_TEST(a_failed_parent_has_no_children),
          UNIT_TEST(a_crd_decides_the_scope_but_its_coming_and_going_renames_nothing),
          UNIT_TEST(a_substituted_value_keeps_its_source_line),
          UNIT_TEST(owners_that_apply_each_other_for_ever_meet_a_limit))
