#include "reconcilers/flux/flux.h"

#include "reconcilers/flux/discover.h"
#include "reconcilers/flux/owner.h"
#include "reconcilers/flux/spared.h"

const Owner *flux_owner_named(Arena *arena, const Cluster *cluster, const char *name) {
    const char *slash = strchr(name, '/');
    const char *namespace = slash ? str_copy_n(arena, name, (size_t)(slash - name)) : NULL;
    return slash ? cluster_find_owner(cluster, owner_key(arena, &flux_reconciler, namespace, slash + 1))
                 : NULL;
}

static void lookup_keys(Arena *arena, const Object *object, Strings *keys) {
    Identity id = object->id;
    if (identity_is(id, "", "ConfigMap") || identity_is(id, "", "Secret") || is_kustomization(id))
        vec_push(arena, keys, index_key_of(arena, id));
    else
        source_keys(arena, object, keys);
}

/* The JSON pointers of one of Flux's own labels or annotations. */
#define LABEL(name) "/metadata/labels/" GROUP_FLUX_KUSTOMIZE "~1" name
#define ANNOTATION(name) "/metadata/annotations/" GROUP_FLUX_KUSTOMIZE "~1" name

static bool ignores_owner_label(const Owner *owner, const Object *copy) {
    return flux_ignores(owner, copy, LABEL("name"));
}

static OnArrival on_arrival(const Owner *owner, const Object *copy) {
    bool skips = (copy->marks & MARKS_THAT_SKIP_APPLY) || ignores_owner_label(owner, copy);
    return skips ? ARRIVAL_SKIPS : ARRIVAL_ADOPTS;
}

static unsigned ignored_marks(const Owner *owner, const Object *copy) {
    bool label = flux_ignores(owner, copy, LABEL("prune")),
         annotation = flux_ignores(owner, copy, ANNOTATION("prune"));
    if (!label && !annotation)
        return 0;
    const Node *manifest = object_manifest(copy);
    bool written = (!label && manifest_label(manifest, GROUP_FLUX_KUSTOMIZE "/prune")) ||
                   (!annotation && manifest_annotation(manifest, GROUP_FLUX_KUSTOMIZE "/prune"));
    return written ? 0 : copy->marks & MARK_PROTECTED;
}

/* It prunes only what still has its labels, which another Kustomization replaces and the Flux Operator
 * removes. */
static bool yields_to(const Owner *owner, const Owner *other) {
    (void)owner;
    return owner_is_flux(other) || str_eq(other->reconciler->group, GROUP_FLUX_OPERATOR);
}

static bool stops_at(const Owner *owner, const Inventory *inventory) {
    if (!version_at_least(owner->cluster->flux, 2, 9))
        return false;
    vec_each (remark, &inventory->remarks)
        if (remark.kind == REMARK_UNDEFINED_VARIABLE)
            return true;
    return false;
}

static RenameHints rename_hints(Arena *arena, const Object *definition) {
    (void)arena;
    return (RenameHints){.deploys = node_str(object_manifest(definition), "spec.path")};
}

static const char *describe(Arena *arena, const Owner *owner) {
    return str_format(arena, "%s%s builds ./%s of %s", owner->name, owner->parent ? "" : ", the root,",
                      owner->path, owner->source);
}

static const char *explain(Reason reason) {
    if (reason == REASON_MARK_IGNORED)
        return "Its mark against pruning lies under a path in the spec.ignore of {A}, and came after the "
               "object was created. So the live object lacks it, and {A} deletes it";
    if (reason == REASON_NOT_ADOPTED)
        return "A mark on it, or the spec.ignore of {B}, keeps {B} from relabelling an object that exists, "
               "so it keeps the label of {A}. {A} deletes it";
    if (reason != REASON_ANY_REVISION)
        return NULL;
    return "{A} depends on {B}, but with another source or a readyExpr Flux does not wait for the same "
           "revision. If {A} runs first, it prunes it";
}

static Advice stop_pruning(Arena *arena, const Owner *owner, const char *step) {
    Advice advice = {
        .text = str_format(arena, "push this in the spec of %s first, let Flux apply it, then push the %s:",
                           owner->name, step)};
    vec_push(arena, &advice.lines, flux_reconciler.no_prune);
    if (deletes_without_pruning(owner->definition))
        vec_push(arena, &advice.lines, flux_reconciler.no_cascade);
    return advice;
}

static const char *where_to_protect(const Change *change) {
    if (change->reason == REASON_SHARED)
        return "both copies";
    return change->before->marks & MARKS_THAT_SKIP_APPLY ? "it, in place of its ssa or reconcile mark,"
                                                         : "it";
}

static Advice protect(Arena *arena, const Plan *plan, const Change *change, const char *step) {
    const Owner *owner = change->from, *later = fleet_owner(plan->after, owner);
    if (change->reason == REASON_OWNER_REPLACED ||
        (change->reason == REASON_OLD_SPEC && later && !later->prune))
        return stop_pruning(arena, owner, step);
    Advice advice = {0};
    if (owner->suspended || owner->inventory->state == INVENTORY_FAILED)
        advice.text = str_format(
            arena, "have %s run again with the object in place and this annotation on it, then push the %s:",
            owner->name, step);
    else if (flux_ignores(owner, change->before, ANNOTATION("prune")))
        advice.text =
            str_format(arena,
                       "narrow the spec.ignore of %s first, so that Flux writes this annotation to it; "
                       "let Flux apply that, then push the %s:",
                       owner->name, step);
    else if ((change->before->marks & MARK_PROTECTED) && change->reason != REASON_SHARED)
        advice.text = "keep this annotation on it in this push, and drop it in a later one:";
    else
        advice.text =
            str_format(arena, "push this annotation on %s first, let Flux apply it, then push the %s:",
                       where_to_protect(change), step);
    vec_push(arena, &advice.lines, FLUX_PROTECTION);
    return advice;
}

static void label(Arena *arena, const Owner *owner, Node *manifest) {
    Node *labels = node_ensure_map(arena, node_ensure_map(arena, manifest, "metadata"), "labels");
    node_set_string(arena, labels, GROUP_FLUX_KUSTOMIZE "/name", owner->definition->id.name);
    node_set_string(arena, labels, GROUP_FLUX_KUSTOMIZE "/namespace", owner->definition->id.namespace);
}

const Reconciler flux_reconciler = {
    .group = GROUP_FLUX_KUSTOMIZE,
    .kind = "Kustomization",
    .tool = "Flux",
    .mode = APPLIED_BY_CONTROLLER,
    .hands_over = true,
    .short_names = true,

    .find_roots = flux_find_roots,
    .may_move_roots = flux_may_move_roots,
    .lookup_keys = lookup_keys,
    .read_spec = flux_read_spec,
    .is_ready = flux_is_ready,
    .render = flux_render,
    .is_outdated = flux_is_outdated,
    .render_again = flux_render_again,
    .read_source = flux_read_source,

    .on_arrival = on_arrival,
    .yields_to = yields_to,
    .ignored_marks = ignored_marks,
    .awaits = flux_awaits,
    .stops_at = stops_at,
    .spares = flux_spares,
    .rename_hints = rename_hints,

    .protection = FLUX_PROTECTION,
    .force = GROUP_FLUX_KUSTOMIZE "/force: enabled",
    .list_command = "flux tree kustomization",
    .no_prune = "prune: false",
    .no_cascade = "deletionPolicy: Orphan",
    .describe = describe,
    .explain = explain,
    .protect = protect,
    .label = label,
};
