/* A kind of owner that the product does not have takes part in rendering, planning and the checks
 * through model/reconciler.h alone. A Bundle applies the objects that its own spec lists, and deletes
 * those that leave it, whoever has taken them over. */
#include "checks/checks.h"
#include "reconcilers/flux/flux.h"
#include "render/clusters.h"
#include "tests/support/sketch.h"
#include "tests/support/unit.h"

static void read_spec(Arena *memory, Owner *owner) {
    (void)memory;
    owner->prune = owner->cascades = true;
}

static const Inventory *render_again(ClusterWalk *walk, const Owner *owner) {
    (void)walk;
    Inventory *inventory = NEW(arena, Inventory);
    vec_each (manifest, node_items(node_at(object_manifest(owner->definition), "spec.objects"))) {
        Object *object = object_new(arena, identity_of(arena, manifest), manifest);
        object->marks |= manifest_annotation(manifest, "keep") ? MARK_PROTECTED : 0;
        object->marks |= manifest_annotation(manifest, "no-prune") ? MARK_NO_PRUNE : 0;
        vec_push(arena, &inventory->objects, object);
    }
    inventory_seal(inventory);
    return inventory;
}

static void render(ClusterWalk *walk, Owner *owner) {
    owner->inventory = render_again(walk, owner);
}

static OnArrival on_arrival(const Owner *owner, const Object *copy) {
    (void)owner, (void)copy;
    return ARRIVAL_ADOPTS;
}

static bool yields_to(const Owner *owner, const Owner *other) {
    (void)owner, (void)other;
    return false;
}

static Advice protect(Arena *memory, const Plan *plan, const Change *change, const char *step) {
    (void)plan, (void)change;
    return (Advice){.text = str_format(memory, "annotate it with keep before the %s", step)};
}

static const Reconciler bundle = {.group = "example.org",
                                  .kind = "Bundle",
                                  .tool = "bundler",
                                  .mode = APPLIED_BY_CONTROLLER,
                                  .read_spec = read_spec,
                                  .render = render,
                                  .render_again = render_again,
                                  .on_arrival = on_arrival,
                                  .yields_to = yields_to,
                                  .protection = "keep: 'yes'",
                                  .protect = protect};

/* In place of the library's list. */
const Reconciler *const all_reconcilers[] = {&flux_reconciler, &bundle, NULL};

#define CLAIM(annotations)                                                                                   \
    "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: x, namespace: ns, annotations: "         \
    "{" annotations "}}}"
#define KUSTOMIZATION(name, path)                                                                            \
    "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: " name               \
    ", namespace: flux-system}, spec: {path: " path                                                          \
    ", prune: true, sourceRef: {kind: GitRepository, name: flux-system}}}"
/* It has the name of the root. */
#define BUNDLE(objects)                                                                                      \
    "{apiVersion: example.org/v1, kind: Bundle, metadata: {name: flux-system, namespace: flux-system}, "     \
    "spec: {objects: [" objects "]}}"

/* Each side is what the root applies. The directory a/ holds a claim. */
static const Plan *plan_of(const char *before, const char *after) {
    static const Config config;
    const Snapshot *old = files(WORDS("root/flux-system/gotk-sync.yaml", KUSTOMIZATION("flux-system", "root"),
                                      "a/x.yaml", CLAIM(""), "root/all.yaml", before));
    Draft *draft = draft_new(old);
    draft_put_text(draft, "root/all.yaml", bytes_of(after), "root/all.yaml");
    Renderer *renderer = renderer_new(old->store, &config, NULL);
    const Fleet *live = render_fleet(renderer, &(RenderRequest){.tree = old});
    const Fleet *next =
        render_fleet(renderer, &(RenderRequest){.tree = draft_snapshot(draft), .previous = live});
    return plan_between(renderer, NULL, live, next);
}

TEST(objects_move_between_it_and_another_kind) {
    static const char *const rows[][3] = {
        {BUNDLE(CLAIM("")), BUNDLE(""), "x removed deleted"},
        {BUNDLE(CLAIM("keep: y")), BUNDLE(""), "x removed orphaned"},
        {BUNDLE(CLAIM("")), BUNDLE("") "\n---\n" CLAIM(""), "x moved deleted"},
        {BUNDLE(CLAIM("keep: y")), BUNDLE("") "\n---\n" CLAIM(""), "x moved kept"},
        {BUNDLE("") "\n---\n" CLAIM(""), BUNDLE(CLAIM("")), "x moved deleted"},
        {BUNDLE("") "\n---\n" CLAIM("kustomize.toolkit.fluxcd.io/prune: disabled"), BUNDLE(CLAIM("")),
         "x moved kept"},
        {BUNDLE(CLAIM("kustomize.toolkit.fluxcd.io/prune: disabled")), BUNDLE(""), "x removed deleted"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(plan_summary(plan_of(rows[i][0], rows[i][1])), rows[i][2]);
}

TEST(deleting_it_cascades_through_owners_of_any_kind) {
    assert_string_equal(plan_summary(plan_of(BUNDLE(KUSTOMIZATION("a", "a")), "")),
                        "A removed deleted; flux-system removed deleted with A x; x removed deleted");
}

TEST(a_mark_against_pruning_need_not_stop_a_cascade) {
    assert_string_equal(plan_summary(plan_of(BUNDLE(CLAIM("no-prune: y")), BUNDLE(""))),
                        "x removed orphaned");
    assert_string_equal(plan_summary(plan_of(BUNDLE(CLAIM("no-prune: y")), "")),
                        "flux-system removed deleted with x; x removed deleted");
}

TEST(findings_use_its_name_and_its_advice) {
    static const Config config;
    const Plan *plan = plan_of(BUNDLE(CLAIM("")), BUNDLE(""));
    Findings findings = checks_run(arena, &(CheckInput){.config = &config, .plan = plan}).findings;
    assert_int_equal(findings.len, 1);
    assert_string_equal(findings.items[0].owner, "Bundle/flux-system/flux-system");
    assert_string_equal(findings.items[0].fix, "to keep it, annotate it with keep before the removal");
}

RUN_TESTS(UNIT_TEST(objects_move_between_it_and_another_kind),
          UNIT_TEST(deleting_it_cascades_through_owners_of_any_kind),
          UNIT_TEST(a_mark_against_pruning_need_not_stop_a_cascade),
          UNIT_TEST(findings_use_its_name_and_its_advice))
