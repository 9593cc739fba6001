#include "kube/flux.h"

#include "base/path.h"
#include "git/ref_kind.h"
#include "model/owner_index.h"
#include "reconcilers/flux/flux.h"
#include "reconcilers/helm/release.h"

enum { COMMIT_LENGTH = 2 * DIGEST_SIZE };

const char *revision_commit(const char *revision) {
    const char *marker = strstr(revision, "sha1:");
    const char *commit = marker ? marker + strlen("sha1:") : "";
    return strlen(commit) == COMMIT_LENGTH && strspn(commit, "0123456789abcdef") == COMMIT_LENGTH ? commit
                                                                                                  : NULL;
}

bool revision_follows(Arena *arena, const char *revision, const char *ref) {
    return str_starts(revision, str_format(arena, "%s@sha1:", ref)) ||
           str_starts(revision, str_format(arena, "%s@sha1:", ref_short_name(ref)));
}

const char *live_object_owner(Arena *arena, const Node *object) {
    const char *name = manifest_label(object, FLUX_NAME_KEY);
    const char *namespace = manifest_label(object, FLUX_NAMESPACE_KEY);
    return name && namespace ? str_format(arena, "%s/%s", namespace, name) : NULL;
}

const char *live_object_release(Arena *arena, const Node *object) {
    const char *name = manifest_label(object, GROUP_FLUX_HELM "/name");
    const char *namespace = manifest_label(object, GROUP_FLUX_HELM "/namespace");
    return name && namespace ? owner_name(arena, &helm_reconciler, namespace, name) : NULL;
}

bool live_object_kept_by_helm(const Node *object) {
    vec_each (entry, node_items(node_at(object, "metadata.managedFields")))
        if (str_eq(node_str(entry, "manager"), "helm-controller") &&
            node_get(node_at(entry, "fieldsV1.f:metadata.f:annotations"), "f:" HELM_POLICY))
            return str_eq(manifest_annotation(object, HELM_POLICY), "keep");
    return false;
}

/* An entry is NAMESPACE_NAME_GROUP_KIND. Only a name can hold "_", and in RBAC kinds "__" is ":". */
static const Identity *entry_identity(Arena *arena, const char *entry) {
    Strings parts = str_split(arena, entry, '_');
    if (parts.len < 4)
        return NULL;
    Strings name = {parts.items + 1, parts.len - 3, 0};
    Identity id = {.namespace = parts.items[0],
                   .name = str_join(arena, &name, "_"),
                   .group = parts.items[parts.len - 2],
                   .kind = parts.items[parts.len - 1]};
    if (str_eq(id.group, "rbac.authorization.k8s.io"))
        id.name = str_replace(arena, id.name, "__", ":");
    return arena_copy(arena, &id, sizeof id);
}

static Map read_inventory(Arena *arena, const Node *object) {
    Map inventory = {0};
    vec_each (entry, node_items(node_at(object, "status.inventory.entries"))) {
        const Identity *id = entry_identity(arena, node_str(entry, "id"));
        if (id)
            map_put(arena, &inventory, identity_key(arena, *id), id);
    }
    return inventory;
}

static const Node *condition_of(const Node *object, const char *type) {
    vec_each (condition, node_items(node_at(object, "status.conditions"))) {
        if (str_eq(node_str(condition, "type"), type))
            return condition;
    }
    return NULL;
}

/* Returns the condition only if it is about the present spec. */
static const Node *current_condition(const Node *object, const char *type) {
    const Node *condition = condition_of(object, type);
    return str_eq(node_str(condition, "observedGeneration"), node_str(object, "metadata.generation"))
               ? condition
               : NULL;
}

static bool is_checking_health(const Node *reconciling) {
    return str_starts(node_str(reconciling, "message"), "Running health checks");
}

static bool is_busy(const Node *object) {
    return str_eq(node_str(condition_of(object, "Ready"), "status"), "Unknown") &&
           !is_checking_health(condition_of(object, "Reconciling"));
}

static void read_progress(LiveOwner *owner, const Node *object) {
    const Node *ready = current_condition(object, "Ready");
    const char *reason = node_str(ready, "reason");
    bool not_ready = str_eq(node_str(ready, "status"), "False");
    bool succeeded =
        *owner->revision && str_eq(node_str(object, "status.lastAppliedRevision"), owner->revision) &&
        str_eq(node_str(object, "status.observedGeneration"), node_str(object, "metadata.generation"));
    /* Health checks come after pruning, and their failure leaves lastAppliedRevision behind. */
    bool at_health_checks = str_eq(reason, "HealthCheckFailed") ||
                            (!not_ready && is_checking_health(current_condition(object, "Reconciling")));

    owner->spec_seen = ready != NULL;
    owner->applied = succeeded || at_health_checks;
    owner->busy = is_busy(object);
    owner->failure = not_ready && !str_eq(reason, "DependencyNotReady") ? node_str(ready, "message") : NULL;
    owner->ready = succeeded && !owner->failure;
}

const LiveOwner *live_owner_of(Arena *arena, const Node *object) {
    LiveOwner *owner = NEW(arena, LiveOwner);
    const char *namespace = node_str(object, "metadata.namespace");
    const char *source_kind = node_str(object, "spec.sourceRef.kind");
    owner->name = str_format(arena, "%s/%s", namespace, node_str(object, "metadata.name"));
    owner->source = (Identity){GROUP_FLUX_SOURCE, source_kind,
                               str_or(node_str(object, "spec.sourceRef.namespace"), namespace),
                               node_str(object, "spec.sourceRef.name")};
    owner->path = path_confine(arena, node_str(object, "spec.path"));
    owner->suspended = node_true(object, "spec.suspend");
    owner->deleting = *node_str(object, "metadata.deletionTimestamp");
    owner->revision = node_str(object, "status.lastAttemptedRevision");
    owner->origin = node_str(object, "status.lastAppliedOriginRevision");
    owner->inventory = read_inventory(arena, object);
    owner->has_inventory = true;
    read_progress(owner, object);
    return owner;
}

/* A release that is not ready may yet be rolled back or uninstalled, so its health does count. */
const LiveOwner *live_release_of(Arena *arena, const Node *object) {
    const Node *ready = current_condition(object, "Ready");
    bool failed = str_eq(node_str(ready, "status"), "False") &&
                  !str_eq(node_str(ready, "reason"), "DependencyNotReady");
    bool done = str_eq(node_str(ready, "status"), "True") && !condition_of(object, "Reconciling");
    LiveOwner *owner = NEW(arena, LiveOwner);
    *owner = (LiveOwner){.name = owner_name(arena, &helm_reconciler, node_str(object, "metadata.namespace"),
                                            node_str(object, "metadata.name")),
                         .path = "",
                         .suspended = node_true(object, "spec.suspend"),
                         .deleting = *node_str(object, "metadata.deletionTimestamp"),
                         .revision = "",
                         .applied = done,
                         .ready = done,
                         .spec_seen = ready != NULL,
                         .failure = failed ? node_str(ready, "message") : NULL,
                         .inventory = read_inventory(arena, object),
                         .has_inventory = node_at(object, "status.inventory") != NULL};
    return owner;
}

bool live_owners_read(Arena *arena, Kube *kube, Map *owners, Error *err) {
    Nodes objects = {0};
    if (!kube_list(kube, (KubeQuery){.group = GROUP_FLUX_KUSTOMIZE, .kind = "Kustomization"}, &objects,
                   err)) {
        error_prefix(err, "cannot list Flux's Kustomizations");
        return false;
    }
    vec_each (object, &objects) {
        const LiveOwner *owner = live_owner_of(arena, object);
        map_put(arena, owners, owner->name, owner);
    }
    return true;
}

static const Node *get_if_allowed(Arena *arena, Kube *kube, Identity id) {
    const Node *object = NULL;
    return kube_get(kube, id, &object, &(Error){.arena = arena}) ? object : NULL;
}

static const char *failure_of(Arena *arena, Identity id, const Node *object) {
    const Node *ready = current_condition(object, "Ready");
    return str_eq(node_str(ready, "status"), "False")
               ? str_format(arena, "%s: %s", identity_format(arena, id), node_str(ready, "message"))
               : NULL;
}

const LiveSource *live_source_read(Arena *arena, Kube *kube, Identity id) {
    const Node *object = get_if_allowed(arena, kube, id);
    if (!object)
        return NULL;
    const Node *artifact = node_at(object, "status.artifact");
    LiveSource *source = NEW(arena, LiveSource);
    source->revision = node_str(artifact, "revision");
    source->origin =
        node_str(node_get(node_get(artifact, "metadata"), "org.opencontainers.image.revision"), "");
    source->failure = failure_of(arena, id, object);
    /* A generator that fails leaves its artifacts as they were, and ready. */
    if (!source->failure && str_eq(node_str(object, "spec.sourceRef.kind"), "ArtifactGenerator")) {
        Identity generator = {"source.extensions.fluxcd.io", "ArtifactGenerator",
                              str_or(node_str(object, "spec.sourceRef.namespace"), id.namespace),
                              node_str(object, "spec.sourceRef.name")};
        source->failure = failure_of(arena, generator, get_if_allowed(arena, kube, generator));
    }
    return source;
}

bool flux_applies_here(const Owner *owner) {
    return owner_is_flux(owner) && owner_is_local(owner);
}

static const LiveOwner *running_path(const Map *owners, const char *path) {
    vec_each (entry, owners) {
        const LiveOwner *live = entry.value;
        if (str_eq(live->path, path))
            return live;
    }
    return NULL;
}

const LiveOwner *live_owner_for(const Map *owners, const Owner *owner) {
    const LiveOwner *live = map_get(owners, owner->name);
    return live || owner->parent ? live : running_path(owners, owner->path);
}

bool live_confirm_cluster(const Map *owners, const Cluster *cluster, Error *err) {
    vec_each (owner, &cluster->owners) {
        if (!owner->parent && running_path(owners, owner->path))
            return true;
    }
    return fail(err, "the kubeconfig leads to a cluster where no Kustomization has the path %s",
                path_display(cluster->root));
}
