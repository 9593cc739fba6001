#include "reconcilers/kpt/kpt.h"

#include "base/attempt.h"
#include "base/path.h"
#include "builder/builder.h"
#include "kpt/package.h"
#include "openapi/scope.h"
#include "plan/planner.h"
#include "render/clusters.h"
#include "snapshot/search.h"
#include "sources/files.h"

#define INVENTORY_LABEL "cli-utils.sigs.k8s.io/inventory-id"
#define CLUSTER_ANNOTATION "custody/cluster"
#define DEFAULT_CLUSTER "kpt"

static bool is_named_kptfile(const Entry *file) {
    return str_eq(file->name, KPTFILE);
}

static bool is_inventory_object(const Node *object) {
    const char *kind = node_str(object, "kind");
    return (str_eq(kind, "ResourceGroup") && str_starts(node_str(object, "apiVersion"), "kpt.dev/")) ||
           (str_eq(kind, "ConfigMap") && manifest_label(object, INVENTORY_LABEL));
}

static const Object *find_definition(Arena *arena, const Snapshot *tree, const char *dir) {
    const Node *kptfile = package_kptfile(arena, tree, dir), *inventory = node_get(kptfile, "inventory");
    if (*node_str(inventory, "name"))
        return object_new(arena,
                          (Identity){"kpt.dev", "ResourceGroup", node_str(inventory, "namespace"),
                                     node_str(inventory, "name")},
                          kptfile);
    vec_each (file, snapshot_list(tree, dir))
        if (file->kind == ENTRY_FILE && package_reads(GENERATION_V0, file->name) &&
            (file_mentions(file, INVENTORY_LABEL) || file_mentions(file, "ResourceGroup")))
            vec_each (document, file_documents(arena, file))
                if (is_inventory_object(document))
                    return object_new(arena, identity_of(arena, document), document);
    return NULL;
}

static void add_object(Arena *arena, Inventory *inventory, const Node *manifest) {
    if (!*node_str(manifest, "apiVersion") || !*node_str(manifest, "metadata.name") || is_kptfile(manifest) ||
        is_local_config(manifest) || is_inventory_object(manifest))
        return;
    Identity id = identity_of(arena, manifest);
    if (openapi_scope(id.group, id.kind) == SCOPE_CLUSTER)
        id.namespace = "";
    Object *object = object_new(arena, id, manifest);
    if (str_eq(manifest_annotation(manifest, "client.lifecycle.config.k8s.io/deletion"), "detach") ||
        str_eq(manifest_annotation(manifest, "cli-utils.sigs.k8s.io/on-remove"), "keep"))
        object->marks |= MARK_PROTECTED;
    vec_push(arena, &inventory->objects, object);
}

static void read_files(const FleetRender *render, const char *dir, Inventory *inventory) {
    Arena *arena = render->renderer->arena;
    const Snapshot *tree = snapshot_recording(arena, render->fleet.snapshot);
    Strings files = package_files(arena, render->fleet.snapshot, dir, GENERATION_V1);
    vec_push(arena, &inventory->inclusions, (Inclusion){dir, NOWHERE});
    vec_each (path, &files) {
        if (!str_eq(render_claimant(render, path), dir))
            continue;
        vec_push(arena, &inventory->inclusions, (Inclusion){path, {dir, 0}});
        const Documents *documents = snapshot_documents(tree, path, &inventory->failure);
        if (!documents) {
            inventory->state = INVENTORY_FAILED;
            inventory->objects = (Objects){0};
            break;
        }
        vec_each (document, &documents->roots)
            add_object(arena, inventory, document);
    }
    inventory->reads = readset_finish(arena, tree, dir);
}

/* A package with a kustomization file is applied as `kustomize build | kpt live apply -`. */
static const Inventory *inventory_of(const FleetRender *render, const char *dir) {
    Arena *arena = render->renderer->arena;
    const Snapshot *tree = render->fleet.snapshot;
    Inventory *inventory = NEW(arena, Inventory);
    inventory->failure = error_in(arena);
    if (kustomization_file_in(arena, tree, dir)) {
        const Inventory *built = build_plain_overlay(render->renderer, dir, tree);
        *inventory = *built;
        inventory->objects = (Objects){0};
        vec_each (object, &built->objects)
            add_object(arena, inventory, object_manifest(object));
    } else {
        read_files(render, dir, inventory);
    }
    inventory_seal(inventory);
    return inventory;
}

static void add_owner(FleetRender *render, const char *dir, const Object *definition) {
    static const char evidence[] = "a kpt package with an inventory";
    Arena *arena = render->renderer->arena;
    const char *named =
        manifest_annotation(package_kptfile(arena, render->fleet.snapshot, dir), CLUSTER_ANNOTATION);
    const char *guessed = render->walks.len == 1 ? render->walks.items[0]->cluster.name : DEFAULT_CLUSTER;
    Cluster *cluster = render_named_cluster(render, str_or(named, guessed), evidence, definition->at);
    /* Copies of one package, each for a cluster of its own. */
    if (cluster_find_owner(cluster,
                           owner_key(arena, &kpt_reconciler, definition->id.namespace, definition->id.name)))
        cluster = render_named_cluster(render, str_format(arena, DEFAULT_CLUSTER ":%s", path_display(dir)),
                                       evidence, definition->at);
    Owner *owner = owner_new(arena, &kpt_reconciler, cluster, NULL, definition);
    owner->inventory = inventory_of(render, dir);
    owner->path = dir;
    owner->prune = true;
    owner->cluster_is_guessed = str_empty(named);
    cluster_add_owner(arena, cluster, owner);
}

static void add_owners(FleetRender *render) {
    Arena *arena = render->renderer->arena;
    const Snapshot *tree = render->fleet.snapshot;
    Strings kptfiles = snapshot_search(tree, &(FileSearch){.name = KPTFILE, .wanted = is_named_kptfile});
    Map definitions = {0};
    vec_each (path, &kptfiles) {
        const char *dir = path_dir(arena, path);
        const Object *definition = find_definition(arena, tree, dir);
        if (definition) {
            map_put(arena, &definitions, dir, definition);
            map_put(arena, &render->claimed, dir, NULL);
        }
    }
    vec_each (package, &definitions)
        add_owner(render, package.key, package.value);
}

static OnArrival on_arrival(const Owner *owner, const Object *copy) {
    (void)owner;
    (void)copy;
    return ARRIVAL_REFUSES;
}

/* It prunes only what still has its inventory's annotation. */
static bool yields_to(const Owner *owner, const Owner *other) {
    (void)owner;
    return owner_is_applied(other);
}

/* It prunes no Namespace that holds its inventory or an object that it applies. The releases that kept
 * their inventory in a ConfigMap may not know that. */
static Reason spares(Planner *planner, const Owner *owner, const Object *live) {
    const Owner *after = planner_transition(planner, owner->key)->after;
    if (!identity_is(live->id, "", "Namespace") || (live->marks & MARK_NO_PRUNE) || !after ||
        !owners_share_target(owner, after) || !str_eq(after->definition->id.kind, kpt_reconciler.kind))
        return REASON_NONE;
    attempt_steps(after->inventory->objects.len);
    bool in_use = str_eq(after->definition->id.namespace, live->id.name);
    vec_each (object, &after->inventory->objects)
        in_use |= str_eq(object->id.namespace, live->id.name);
    return in_use ? REASON_IN_USE : REASON_NONE;
}

static const char *describe(Arena *arena, const Owner *owner) {
    return str_format(arena, "%s is the inventory of the kpt package ./%s", owner->name, owner->path);
}

static const char *explain(Reason reason) {
    return reason == REASON_OWNER_STAYS
               ? "The inventory {A} leaves git, and only `kpt live destroy` deletes what it holds"
               : NULL;
}

static Advice protect(Arena *arena, const Plan *plan, const Change *change, const char *step) {
    (void)plan;
    bool to_package = change->to && change->to->reconciler == &kpt_reconciler;
    Advice advice = {.text = str_format(
                         arena, "push this annotation on it first, run `kpt live apply`, then push the %s%s:",
                         step, to_package ? " and apply the new package with --inventory-policy=adopt" : "")};
    vec_push(arena, &advice.lines, kpt_reconciler.protection);
    return advice;
}

/* The inventory's id may be made up when it is first applied. */
static void label_request(Arena *arena, const Owner *owner, const Object *object, Node *manifest) {
    (void)owner;
    Node *id = node_new_string(arena, "", object->at);
    id->marks = NODE_UNKNOWN;
    node_set(arena, node_ensure_map(arena, node_ensure_map(arena, manifest, "metadata"), "annotations"),
             "config.k8s.io/owning-inventory", id);
}

const Reconciler kpt_reconciler = {
    .group = "kpt.dev",
    .kind = "ResourceGroup",
    .tool = "kpt",
    .mode = APPLIED_BY_COMMAND,
    .short_names = true,
    .label_request = label_request,
    .add_owners = add_owners,
    .on_arrival = on_arrival,
    .yields_to = yields_to,
    .spares = spares,
    .protection = "client.lifecycle.config.k8s.io/deletion: detach",
    .apply_command = "kpt live apply",
    .list_command = "kpt live status",
    .describe = describe,
    .explain = explain,
    .protect = protect,
};
