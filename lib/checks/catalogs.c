#include "checks/catalogs.h"

#include "base/attempt.h"
#include "base/file.h"
#include "base/path.h"
#include "checks/wording.h"

enum { DEEPEST_SCHEMA_DIR = 8 };

typedef struct {
    Map before, after;   /* of Catalog, by target */
    Catalog *configured; /* read when a kind is first missed */
    Scratch scratch;
} Catalogs;

bool is_applied(const Owner *owner, const Object *object) {
    return owner->kind != OWNER_FLUX || !(object->marks & (MARK_RECONCILE_DISABLED | MARK_SSA_IGNORE));
}

static void add_configured_node(Arena *arena, Catalog *catalog, const Node *node) {
    catalog_add(catalog, object_new(arena, identity_of(arena, node), node));
    vec_each (item, node_items(node_get(node, "items")))
        add_configured_node(arena, catalog, item);
}

static bool add_configured_file(Arena *arena, Catalog *catalog, const char *path, Error *err) {
    Bytes text;
    Documents documents = {0};
    if (!file_read(arena, path, &text, err) ||
        !documents_read(arena, text, (Location){path, 1}, READ_LAST_KEY_WINS, &documents, err))
        return false;
    vec_each (root, &documents.roots)
        add_configured_node(arena, catalog, root);
    return true;
}

static bool add_configured_dir(Arena *arena, Catalog *catalog, const char *dir, int depth, Error *err) {
    Strings names = {0};
    bool ok = file_list(arena, dir, &names, err);
    vec_each (name, &names) {
        const char *path = path_join(arena, dir, name);
        if (!ok || *name == '.')
            continue;
        if (file_is_dir(path))
            ok = depth == DEEPEST_SCHEMA_DIR || add_configured_dir(arena, catalog, path, depth + 1, err);
        else if (str_ends(name, ".yaml") || str_ends(name, ".yml") || str_ends(name, ".json"))
            ok = add_configured_file(arena, catalog, path, err);
    }
    return ok;
}

static Catalog *read_configured(Arena *arena, const Config *config) {
    Catalog *catalog = catalog_new(arena, (Version){0}, (Version){0});
    Error err = error_in(arena);
    vec_each (dir, &config->schema_dirs)
        if (!add_configured_dir(arena, catalog, dir, 0, &err))
            abandon(ERROR_SYSTEM, "cannot read the config's schemas: %s", error_format(&err));
    return catalog;
}

/* The cluster's versions say nothing of another one that a kubeConfig names. */
static Catalog *catalog_of_target(Arena *arena, const Cluster *cluster, const char *target) {
    Catalog *catalog = str_eq(target, cluster->name) ? catalog_new(arena, cluster->kubernetes, cluster->flux)
                                                     : catalog_new(arena, (Version){0}, (Version){0});
    vec_each (owner, &cluster->owners)
        if (str_eq(owner->target, target))
            vec_each (object, &owner->inventory->objects)
                if (is_applied(owner, object))
                    catalog_add(catalog, object);
    return catalog;
}

static Catalogs *catalogs_of(Inspection *inspection) {
    Arena *arena = inspection->arena;
    if (!inspection->memo)
        inspection->memo = arena_copy(arena, &(Catalogs){.scratch.arena = arena}, sizeof(Catalogs));
    return inspection->memo;
}

Scratch *validation_scratch(Inspection *inspection) {
    return &catalogs_of(inspection)->scratch;
}

const KindSchema *schema_for(Inspection *inspection, const Fleet *fleet, const Owner *owner,
                             const Object *object) {
    Arena *arena = inspection->arena;
    Catalogs *catalogs = catalogs_of(inspection);
    Map *side = fleet == inspection->input->plan->after ? &catalogs->after : &catalogs->before;
    Catalog *catalog = map_get(side, owner->target);
    if (!catalog) {
        catalog = catalog_of_target(arena, owner->cluster, owner->target);
        map_put(arena, side, owner->target, catalog);
    }
    const KindSchema *kind = catalog_find(catalog, object->api_version, object->id.kind);
    if (kind->schema || kind->from_crd)
        return kind;
    if (!catalogs->configured)
        catalogs->configured = read_configured(arena, inspection->input->config);
    const KindSchema *configured = catalog_find(catalogs->configured, object->api_version, object->id.kind);
    return configured->from_crd ? configured : kind;
}

/* A root's spec may be more than git shows, and a parent's variables reach objects by patches. */
static bool may_substitute(const Owner *owner) {
    const Node *spec = node_get(object_manifest(owner->definition), "spec");
    return !owner->parent || node_get(spec, "postBuild") || holds_opaque(&(Walk){.variables = true}, spec);
}

unsigned validation_flags(const Owner *owner, const Object *object) {
    bool flux = owner->kind == OWNER_FLUX;
    bool literal = flux && !may_substitute(owner);
    return (literal ? 0 : VALIDATE_VARIABLES) | (flux ? VALIDATE_FLUX : 0) |
           (owner->substitutes_secrets ? VALIDATE_DISCREET : 0) |
           (object->marks & MARK_ENCRYPTED ? VALIDATE_ENCRYPTED : 0);
}

Validation validate_object(Inspection *inspection, const Fleet *fleet, const Owner *owner,
                           const Object *object) {
    attempt_progress(object->at.file);
    return validate_manifest(inspection->arena, validation_scratch(inspection),
                             schema_for(inspection, fleet, owner, object), object_manifest(object),
                             validation_flags(owner, object));
}

Finding finding_for_problem(Rule rule, const Owner *owner, const Object *object, const Problem *problem) {
    Finding finding =
        finding_for_object(rule, problem->doubt ? SEVERITY_WARNING : SEVERITY_ERROR, owner, object);
    finding.key = problem->key;
    if (problem->at.file)
        finding.at = problem->at;
    finding.why = problem->doubt;
    finding.fix = problem->fix;
    return finding;
}
