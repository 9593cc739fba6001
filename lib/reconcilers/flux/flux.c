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

static OnArrival on_arrival(const Owner *owner, const Object *copy) {
    (void)owner;
    return copy->marks & MARKS_THAT_SKIP_APPLY ? ARRIVAL_SKIPS : ARRIVAL_ADOPTS;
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

    .on_arrival = on_arrival,
    .yields_to = yields_to,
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
