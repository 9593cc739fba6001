#include "reconcilers/helm/moves.h"

#include "reconcilers/helm/owner.h"
#include "reconcilers/helm/release.h"

static bool is_release(const Owner *owner) {
    return owner && owner->reconciler == &helm_reconciler;
}

bool helm_is_same_release(Arena *arena, const Owner *a, const Owner *b) {
    return is_release(a) && is_release(b) &&
           str_eq(helm_reconciler.rename_hints(arena, a->definition).deploys,
                  helm_reconciler.rename_hints(arena, b->definition).deploys);
}

static const char *policy_of(const Object *object) {
    return manifest_annotation(object_manifest(object), HELM_POLICY);
}

/* An uninstall reads the failed release's own manifest. A rollback reads the live object, which the failed
 * upgrade may or may not have reached. */
bool helm_may_undo_adoption(Arena *arena, const Move *move, bool pinned) {
    const Owner *to = move->to;
    if (move->copy->marks & MARK_UNTRACKED || !helm_remediates(to->definition, move->to_is_new) ||
        helm_is_same_release(arena, move->from, to))
        return false;
    if (move->to_is_new || to->uninstalls_on_failure)
        return !(move->copy->marks & MARK_NO_CASCADE);
    return !pinned && !(str_eq(policy_of(move->live), "keep") && str_eq(policy_of(move->copy), "keep"));
}

/* A forced upgrade may replace whole objects, annotations included. Before Flux 2.8 a HelmRelease does not
 * list its objects, so nothing would show when the pin can go. */
static bool defeats_any_pin(const Owner *owner) {
    if (!is_release(owner))
        return false;
    Version flux = owner->cluster->flux;
    return node_true(object_manifest(owner->definition), "spec.upgrade.force") ||
           (flux.major && !version_at_least(flux, 2, 8));
}

static bool has_other_policy(const Object *object) {
    return policy_of(object) && !str_eq(policy_of(object), "keep");
}

/* An uninstall never looks at the live object. */
bool helm_defeats_pin(const Move *move) {
    return (is_release(move->from) && !move->from_later) || defeats_any_pin(move->from) ||
           defeats_any_pin(move->from_later) || defeats_any_pin(move->to) || has_other_policy(move->live) ||
           has_other_policy(move->copy);
}
