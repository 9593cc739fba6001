#include "reconcilers/kpt/kpt.h"

#include "base/path.h"
#include "builder/top_file.h"
#include "kpt/package.h"
#include "openapi/scope.h"
#include "reconcilers/plain/plain.h"
#include "snapshot/search.h"

#define INVENTORY_LABEL "cli-utils.sigs.k8s.io/inventory-id"
#define CLUSTER_ANNOTATION "custody/cluster"
#define DEFAULT_CLUSTER "kpt"

typedef struct {
    Arena *arena;
    Renderer *renderer;
    Fleet *fleet;
    Map definitions; /* of Object, by the directory of the package */
} Census;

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

/* The nearest package with an inventory that holds the path, or NULL. */
static const char *holder_of(const Census *census, const char *path) {
    while (!map_has(&census->definitions, path) && *path)
        path = path_dir(census->arena, path);
    return map_has(&census->definitions, path) ? path : NULL;
}

static void add_object(Arena *arena, Inventory *inventory, const Node *manifest) {
    if (!*node_str(manifest, "apiVersion") || !*node_str(manifest, "metadata.name") || is_kptfile(manifest) ||
        is_local_config(manifest) || is_inventory_object(manifest))
        return;
    Identity id = identity_of(arena, manifest);
    if (openapi_scope(id.group, id.kind) == SCOPE_CLUSTER)
        id.namespace = "";
    vec_push(arena, &inventory->objects, object_new(arena, id, manifest));
}

static void read_files(const Census *census, const char *dir, Inventory *inventory) {
    Arena *arena = census->arena;
    const Snapshot *tree = snapshot_recording(arena, census->fleet->snapshot);
    Strings files = package_files(arena, census->fleet->snapshot, dir, GENERATION_V1);
    vec_push(arena, &inventory->inclusions, (Inclusion){dir, NOWHERE});
    vec_each (path, &files) {
        if (!str_eq(holder_of(census, path), dir))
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
static const Inventory *inventory_of(const Census *census, const char *dir) {
    Arena *arena = census->arena;
    const Snapshot *tree = census->fleet->snapshot;
    Inventory *inventory = NEW(arena, Inventory);
    inventory->failure = error_in(arena);
    if (kustomization_file_in(arena, tree, dir)) {
        const Inventory *built =
            plain_excuse_plugins(arena, plain_inventory(census->renderer, tree, dir), dir);
        *inventory = *built;
        inventory->objects = (Objects){0};
        vec_each (object, &built->objects)
            add_object(arena, inventory, object_manifest(object));
    } else {
        read_files(census, dir, inventory);
    }
    inventory_seal(inventory);
    return inventory;
}

/* The manifests of a package that has an inventory are no longer loose. */
static void drop_plain_owners(const Census *census) {
    Fleet *fleet = census->fleet;
    size_t clusters_kept = 0;
    vec_each (entry, &fleet->clusters) {
        Cluster *cluster = (Cluster *)entry;
        if (cluster->owners.len && cluster->owners.items[0]->kind == OWNER_PLAIN &&
            holder_of(census, cluster->owners.items[0]->path))
            continue;
        fleet->clusters.items[clusters_kept++] = cluster;
    }
    fleet->clusters.len = clusters_kept;
}

static const char *default_cluster(const Fleet *fleet) {
    const Cluster *only = fleet->clusters.len == 1 ? fleet->clusters.items[0] : NULL;
    return only && only->owners.len && only->owners.items[0]->kind == OWNER_FLUX ? only->name
                                                                                 : DEFAULT_CLUSTER;
}

static Cluster *cluster_named(const Census *census, const char *name, const Object *definition) {
    Cluster *cluster = (Cluster *)fleet_cluster(census->fleet, name);
    if (cluster)
        return cluster;
    cluster = NEW(census->arena, Cluster);
    *cluster = (Cluster){.name = name,
                         .root = name,
                         .discovered = true,
                         .evidence = "a kpt package with an inventory",
                         .evidence_at = definition->at};
    vec_push(census->arena, &census->fleet->clusters, cluster);
    fleet_sort(census->fleet);
    return cluster;
}

static void add_owner(const Census *census, const char *dir, const Object *definition,
                      const char *cluster_name) {
    Arena *arena = census->arena;
    const char *name = str_format(arena, "%s/%s", definition->id.namespace, definition->id.name);
    Cluster *cluster = cluster_named(census, cluster_name, definition);
    /* Copies of one package, each for a cluster of its own. */
    if (cluster_owner(cluster, name))
        cluster =
            cluster_named(census, str_format(arena, DEFAULT_CLUSTER ":%s", path_display(dir)), definition);
    Owner *owner = NEW(arena, Owner);
    *owner = (Owner){.kind = OWNER_KPT,
                     .name = name,
                     .cluster = cluster,
                     .definition = definition,
                     .inventory = inventory_of(census, dir),
                     .target = cluster->name,
                     .source = "",
                     .path = dir,
                     .prune = true,
                     .deletion = DELETION_ORPHAN};
    vec_push(arena, &cluster->owners, owner);
    map_put(arena, &cluster->owners_by_name, name, owner);
}

void kpt_add_owners(Renderer *renderer, Fleet *fleet) {
    Arena *arena = renderer->arena;
    Census census = {.arena = arena, .renderer = renderer, .fleet = fleet};
    Strings kptfiles =
        snapshot_search(fleet->snapshot, &(FileSearch){.name = KPTFILE, .wanted = is_named_kptfile});
    vec_each (path, &kptfiles) {
        const char *dir = path_dir(arena, path);
        const Object *definition = find_definition(arena, fleet->snapshot, dir);
        if (definition)
            map_put(arena, &census.definitions, dir, definition);
    }
    if (census.definitions.len == 0)
        return;
    drop_plain_owners(&census);
    const char *fallback = default_cluster(fleet);
    vec_each (package, &census.definitions) {
        const Node *kptfile = package_kptfile(arena, fleet->snapshot, package.key);
        add_owner(&census, package.key, package.value,
                  str_or(manifest_annotation(kptfile, CLUSTER_ANNOTATION), fallback));
    }
}
