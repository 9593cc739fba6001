#include "reconcilers/argocd/argocd.h"

#include "reconcilers/argocd/advice.h"
#include "reconcilers/argocd/application.h"
#include "reconcilers/argocd/application_set.h"
#include "reconcilers/argocd/ignored.h"
#include "reconcilers/argocd/roots.h"
#include "reconcilers/argocd/settings.h"

static OnArrival application_on_arrival(const Owner *owner, const Object *copy) {
    if (copy->marks & MARK_NOT_APPLIED)
        return ARRIVAL_SKIPS;
    if (application_has_option(owner->definition, "FailOnSharedResource=true"))
        return ARRIVAL_REFUSES;
    return application_is_automated(owner->definition) ? ARRIVAL_ADOPTS : ARRIVAL_WAITS;
}

/* Another Application replaces its tracking annotation. An ApplicationSet adds an owner reference, and
 * an Application deletes nothing that has one. */
static bool application_yields_to(const Owner *owner, const Owner *other) {
    (void)owner;
    return owner_is_application(other) || owner_is_application_set(other);
}

static RenameHints application_rename_hints(Arena *arena, const Object *definition) {
    Nodes sources = application_sources(arena, definition_spec(definition));
    const Node *source = sources.len ? sources.items[0] : NULL;
    const char *chart = node_str(source, "chart");
    return (RenameHints){.deploys = str_concat(arena, WORDS(node_str(source, "path"), "\n", chart)),
                         .content = chart};
}

static void application_label(Arena *arena, const Owner *owner, Node *manifest) {
    Identity id = identity_of(arena, manifest);
    if (identity_is(id, GROUP_CRD, "CustomResourceDefinition"))
        return;
    const char *namespace =
        str_or(id.namespace, node_str(definition_spec(owner->definition), "destination.namespace"));
    node_set_string(arena,
                    node_ensure_map(arena, node_ensure_map(arena, manifest, "metadata"), "annotations"),
                    ARGO_TRACKING_ID,
                    str_format(arena, "%s:%s/%s:%s/%s", owner->definition->id.name, id.group, id.kind,
                               namespace, id.name));
}

const Reconciler application_reconciler = {
    .group = GROUP_ARGO,
    .kind = "Application",
    .tool = "Argo CD",
    .mode = APPLIED_BY_CONTROLLER,
    .has_written_roots = true,
    .prunes_first = true,
    .keeps_leftovers = true,

    .find_roots = argo_find_roots,
    .has_root_at = argo_has_root_at,
    .may_move_roots = argo_may_move_roots,
    .lookup_keys = settings_lookup_keys,
    .read_spec = application_read_spec,
    .render = application_render,
    .is_outdated = application_is_outdated,
    .render_again = application_render_again,

    .on_arrival = application_on_arrival,
    .yields_to = application_yields_to,
    .keeps_field = application_keeps_field,
    .survives_deletion = application_survives_deletion,
    .rename_hints = application_rename_hints,

    .protection = ARGO_PROTECTION,
    .force = ARGO_SYNC_OPTIONS ": Force=true",
    .list_command = "argocd app resources",
    .no_prune = "syncPolicy: {automated: {prune: false}}",
    .describe = application_describe,
    .explain = application_explain,
    .edits = application_edits,
    .protect = application_protect,
    .spare_objects = application_spare_objects,
    .remedy = argo_remedy,
    .label = application_label,
};

/* It takes over an Application that no other set controls. */
static OnArrival set_on_arrival(const Owner *owner, const Object *copy) {
    (void)owner;
    (void)copy;
    return ARRIVAL_ADOPTS;
}

/* Its owner reference stays on the Application, whoever else applies that. */
static bool set_yields_to(const Owner *owner, const Owner *other) {
    (void)owner;
    (void)other;
    return false;
}

const Reconciler application_set_reconciler = {
    .group = GROUP_ARGO,
    .kind = "ApplicationSet",
    .tool = "Argo CD",
    .mode = APPLIED_BY_CONTROLLER,
    .has_written_roots = true,

    .read_spec = application_set_read_spec,
    .render = application_set_render,
    .is_outdated = application_set_is_outdated,
    .render_again = application_set_render_again,

    .on_arrival = set_on_arrival,
    .yields_to = set_yields_to,
    .spares = application_set_spares,

    .protection = ARGO_PROTECTION,
    .list_command = "argocd app list",
    .no_prune = "syncPolicy: {applicationsSync: create-update}",
    .why_empty = "A mistyped glob or selector in a generator does that",
    .describe = application_set_describe,
    .explain = application_set_explain,
    .protect = application_set_protect,
    .spare_objects = application_set_spare_objects,
    .remedy = argo_remedy,
};
