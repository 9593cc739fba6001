#include "builder/run.h"

#include "base/attempt.h"
#include "base/path.h"
#include "builder/postbuild.h"
#include "builder/top_file.h"
#include "openapi/scope.h"

typedef struct {
    Arena *scratch;
    const BuildSpec *build;
    const Snapshot *files;
    const Inventory *earlier;
    const PartPlace *place; /* both are NULL for a whole build */
    BuildPart *part;
    KustomizeResult built;
    Error *err;
} BuildRun;

static bool decrypts(const BuildSpec *build) {
    return *node_str(build->spec, "decryption.provider");
}

static bool run_kustomize(BuildRun *run) {
    const BuildSpec *build = run->build;
    TopFile top = {.dir = build->path};
    bool built = top_file_make(run->scratch, build, run->files, &top, run->err);
    if (built) {
        KustomizeRequest request = {
            .files = run->files, .dir = top.dir, .top = top.node, .decrypts = decrypts(build)};
        built = kustomize_build(run->scratch, &request, &run->built, run->err);
        if (!built)
            top_file_explain(&top, run->err);
    }
    vec_append(run->scratch, &run->built.remarks, &top.remarks);
    return built;
}

KustomizeRequest part_request(Arena *arena, const BuildSpec *build, const PartPlace *place,
                              const Snapshot *files) {
    return (KustomizeRequest){.files = files,
                              .dir = place->list.dir,
                              .depth = place->list.depth,
                              .top = kustomization_of_entry(arena, place->entry),
                              .decrypts = decrypts(build)};
}

const char *part_path(Arena *arena, const PartPlace *place) {
    return path_join(arena, place->list.dir, node_str(place->entry, ""));
}

static bool run_kustomize_on_part(BuildRun *run) {
    KustomizeRequest request = part_request(run->scratch, run->build, run->place, run->files);
    request.boundary = &run->part->boundary;
    bool built = kustomize_build(run->scratch, &request, &run->built, run->err);
    run->part->kustomize_remarks = run->built.remarks.len;
    return built;
}

static bool check_head(const Node *object, Error *err) {
    for (const char *const *path = WORDS("apiVersion", "kind", "metadata.name"); *path; path++) {
        if (!*node_str(object, *path))
            return fail_at(err, node_location(object), "the object has no %s", *path);
    }
    return true;
}

static void remark(BuildRun *run, RemarkKind kind, const Node *object, const char *words) {
    const char *name = identity_format(run->scratch, identity_of(run->scratch, object));
    vec_push(run->scratch, &run->built.remarks,
             (Remark){kind, node_location(object), name, str_format(run->scratch, "%s %s", name, words)});
}

static bool check_unique(BuildRun *run, Map *seen, const Node *object) {
    Identity id = identity_of(run->scratch, object);
    const char *key =
        str_format(run->scratch, "%s %s", node_str(object, "apiVersion"), identity_key(run->scratch, id));
    /* Names that hold an unknown value may yet differ. */
    if (!*id.name || strstr(key, "${") || map_add(run->scratch, seen, key, object))
        return true;
    return fail_at(
        run->err, node_location(object), "after substitution there are two of %s; the other is at %s",
        identity_format(run->scratch, id), location_format(run->scratch, node_location(map_get(seen, key))));
}

static bool substitute(BuildRun *run) {
    const Variables *variables = run->build->variables;
    Map seen = {0};
    vec_each_ref (object, &run->built.objects) {
        attempt_progress((*object)->file);
        if (!check_head(*object, run->err))
            return false;
        if (!variables)
            continue;
        Node *result = postbuild_apply(run->scratch, *object, variables, &run->built.remarks, run->err);
        if (!result || !check_unique(run, &seen, result))
            return false;
        if (!node_is(node_at(result, "metadata.name"), NODE_STRING) && result != *object)
            remark(run, REMARK_DROPPED, *object,
                   "is silently left out by Flux: substitution makes its name empty or no string");
        *object = result;
    }
    return true;
}

static bool has_text(const Node *object, const char *path) {
    const Node *node = node_at(object, path);
    return node_is(node, NODE_STRING) && *node->text;
}

/* Flux reads the built text back, and that reader has rules of its own. */
static Nodes read_back(BuildRun *run) {
    Nodes kept = {0};
    vec_each (object, &run->built.objects) {
        const Node *items = node_get(object, "items");
        if (node_is(items, NODE_LIST)) {
            vec_each (item, &items->list) {
                if (has_text(item, "kind") && has_text(item, "metadata.name"))
                    vec_push(run->scratch, &kept, item);
            }
        } else if (str_eq(node_str(object, "kind"), "Kustomization") &&
                   str_starts(node_str(object, "apiVersion"), "kustomize.config.k8s.io/")) {
            remark(run, REMARK_DROPPED, object,
                   "is silently left out by Flux: it is a kustomization file, not an object");
        } else if (has_text(object, "apiVersion") && has_text(object, "kind") &&
                   has_text(object, "metadata.name")) {
            vec_push(run->scratch, &kept, object);
        }
    }
    return kept;
}

/* An edit leaves most of an owner's objects as they were, and those need no second copy. */
static const Object *keep_object(Arena *arena, const BuildRun *run, const Node *node, size_t position) {
    const Objects *earlier = run->earlier ? &run->earlier->objects : &(Objects){0};
    const Object *twin = position < earlier->len ? earlier->items[position] : NULL;
    if (twin && object_is_loaded(twin) && node_identical(object_manifest(twin), node))
        return twin;
    const Node *manifest = node_detach(arena, node);
    Identity id = identity_of(arena, manifest);
    if (*id.namespace && openapi_scope(id.group, id.kind) == SCOPE_CLUSTER)
        id.namespace = "";
    Object *object = object_new(arena, id, manifest);
    object->marks |= run->build->spec ? flux_marks(manifest) : 0;
    return object;
}

static void keep_objects(Arena *arena, BuildRun *run, Inventory *inventory) {
    Nodes nodes = read_back(run);
    Map seen = {0};
    /* What Flux unwraps or leaves out still counts for check_unique, and its remarks come last of all. */
    vec_each (built, &run->built.objects)
        if (run->part && (built_index >= nodes.len || nodes.items[built_index] != built))
            run->part->boundary.affects_all = true;
    vec_each (node, &nodes) {
        set_common_metadata(run->scratch, node, node_get(run->build->spec, "commonMetadata"));
        const Object *object = keep_object(arena, run, node, inventory->objects.len);
        if (map_add(run->scratch, &seen, object->key, object))
            vec_push(arena, &inventory->objects, object);
    }
}

static void keep_notes(Arena *arena, const KustomizeResult *built, Inventory *inventory) {
    keep_remarks(arena, &built->remarks, inventory);
    vec_each (step, &built->inclusions)
        vec_push(arena, &inventory->inclusions,
                 (Inclusion){str_copy(arena, step.path), location_copy(arena, step.from)});
}

static Inventory *run_in(Arena *arena, BuildRun *run, const Snapshot *artifact) {
    arena_bound(arena);
    Inventory *inventory = NEW(arena, Inventory);
    inventory->failure = error_in(arena);
    run->err = &inventory->failure;
    run->scratch = arena_new(arena, "render");
    run->files = snapshot_recording(run->scratch, artifact);
    if ((run->part ? run_kustomize_on_part : run_kustomize)(run) && substitute(run))
        keep_objects(arena, run, inventory);
    else
        inventory->state = INVENTORY_FAILED;
    keep_notes(arena, &run->built, inventory);
    inventory->reads =
        readset_finish(arena, run->files, run->part ? part_path(run->scratch, run->place) : run->build->path);
    arena_free(run->scratch);
    return inventory;
}

const Inventory *build_run(Arena *parent, const BuildSpec *build, const Snapshot *files,
                           const Inventory *earlier) {
    Inventory *inventory =
        run_in(arena_new(parent, "render"), &(BuildRun){.build = build, .earlier = earlier}, files);
    inventory_seal(inventory);
    return inventory;
}

const BuildPart *build_run_part(Arena *parent, const BuildSpec *build, const PartPlace *place,
                                const Snapshot *files, const Inventory *earlier) {
    Arena *arena = arena_new(parent, "render");
    BuildPart *part = NEW(arena, BuildPart);
    part->boundary.arena = arena;
    part->inventory =
        run_in(arena, &(BuildRun){.build = build, .earlier = earlier, .place = place, .part = part}, files);
    vec_each (object, &part->inventory->objects)
        boundary_claim(&part->boundary, object->key);
    return part;
}
