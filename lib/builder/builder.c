#include "builder/builder.h"

#include "base/attempt.h"

#include "builder/postbuild.h"
#include "builder/top_file.h"
#include "openapi/scope.h"
#include "yaml/write.h"

typedef struct {
    Arena *scratch;
    const Recipe *recipe;
    const Snapshot *files;
    const Inventory *earlier;
    KustomizeResult built;
    Error *err;
} Render;

static void add_places(Buf *text, const Node *node) {
    buf_printf(text, " %s:%d", str_or(node->file, ""), node->line);
    vec_each (item, node_items(node))
        add_places(text, item);
    vec_each (field, node_fields(node))
        add_places(text, field.value);
}

Digest recipe_spec_digest(Arena *arena, const Node *spec) {
    Arena *scratch = arena_new(arena, "recipe");
    Buf text = buf_new(scratch);
    buf_add_str(&text, !spec ? "plain" : *node_str(spec, "decryption.provider") ? "decrypts" : "flux");
    vec_each (field, node_fields(spec)) {
        if (str_index(field.key, top_file_spec_fields) < 0 && !str_eq(field.key, "commonMetadata"))
            continue;
        buf_printf(&text, "\n%s ", field.key);
        node_write_json(&text, field.value);
        add_places(&text, field.value);
    }
    Digest digest = digest_of(buf_bytes(&text));
    arena_free(scratch);
    return digest;
}

Digest recipe_digest(const Recipe *recipe, Digest spec) {
    if (recipe->merges_images)
        spec = digest_with(spec, "merges images");
    return digest_join(spec, recipe->variables ? recipe->variables->digest : (Digest){{0}}, recipe->path);
}

static bool run_kustomize(Render *render) {
    const Recipe *recipe = render->recipe;
    TopFile top = {.dir = recipe->path};
    bool built = top_file_make(render->scratch, recipe, render->files, &top, render->err);
    if (built) {
        KustomizeRequest request = {.files = render->files,
                                    .dir = top.dir,
                                    .top = top.node,
                                    .decrypts = *node_str(recipe->spec, "decryption.provider")};
        built = kustomize_build(render->scratch, &request, &render->built, render->err);
        if (!built)
            top_file_explain(&top, render->err);
    }
    vec_append(render->scratch, &render->built.remarks, &top.remarks);
    return built;
}

static bool check_head(const Node *object, Error *err) {
    for (const char *const *path = WORDS("apiVersion", "kind", "metadata.name"); *path; path++) {
        if (!*node_str(object, *path))
            return fail_at(err, node_location(object), "the object has no %s", *path);
    }
    return true;
}

static void remark(Render *render, RemarkKind kind, const Node *object, const char *words) {
    const char *name = identity_format(render->scratch, identity_of(render->scratch, object));
    vec_push(render->scratch, &render->built.remarks,
             (Remark){kind, node_location(object), name, str_format(render->scratch, "%s %s", name, words)});
}

static bool check_unique(Render *render, Map *seen, const Node *object) {
    Identity id = identity_of(render->scratch, object);
    const char *key = str_format(render->scratch, "%s %s", node_str(object, "apiVersion"),
                                 identity_key(render->scratch, id));
    /* Names that hold an unknown value may yet differ. */
    if (!*id.name || strstr(key, "${") || map_add(render->scratch, seen, key, object))
        return true;
    return fail_at(render->err, node_location(object),
                   "after substitution there are two of %s; the other is at %s",
                   identity_format(render->scratch, id),
                   location_format(render->scratch, node_location(map_get(seen, key))));
}

static bool substitute(Render *render) {
    const Variables *variables = render->recipe->variables;
    Map seen = {0};
    vec_each_ref (object, &render->built.objects) {
        attempt_progress((*object)->file);
        if (!check_head(*object, render->err))
            return false;
        if (!variables)
            continue;
        Node *result =
            postbuild_apply(render->scratch, *object, variables, &render->built.remarks, render->err);
        if (!result || !check_unique(render, &seen, result))
            return false;
        if (!node_is(node_at(result, "metadata.name"), NODE_STRING) && result != *object)
            remark(render, REMARK_DROPPED, *object,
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
static Nodes read_back(Render *render) {
    Nodes kept = {0};
    vec_each (object, &render->built.objects) {
        const Node *items = node_get(object, "items");
        if (node_is(items, NODE_LIST)) {
            vec_each (item, &items->list) {
                if (has_text(item, "kind") && has_text(item, "metadata.name"))
                    vec_push(render->scratch, &kept, item);
            }
        } else if (str_eq(node_str(object, "kind"), "Kustomization") &&
                   str_starts(node_str(object, "apiVersion"), "kustomize.config.k8s.io/")) {
            remark(render, REMARK_DROPPED, object,
                   "is silently left out by Flux: it is a kustomization file, not an object");
        } else if (has_text(object, "apiVersion") && has_text(object, "kind") &&
                   has_text(object, "metadata.name")) {
            vec_push(render->scratch, &kept, object);
        }
    }
    return kept;
}

static void set_common_metadata(Arena *arena, Node *object, const Node *common) {
    for (const char *const *key = WORDS("labels", "annotations"); *key; key++) {
        vec_each (field, node_fields(node_get(common, *key)))
            node_set(arena, node_ensure_map(arena, node_get(object, "metadata"), *key), field.key,
                     field.value);
    }
}

/* An edit leaves most of an owner's objects as they were, and those need no second copy. */
static const Object *keep_object(Arena *arena, const Render *render, const Node *node, size_t position) {
    const Objects *earlier = render->earlier ? &render->earlier->objects : &(Objects){0};
    const Object *twin = position < earlier->len ? earlier->items[position] : NULL;
    if (twin && object_is_loaded(twin) && node_identical(object_manifest(twin), node))
        return twin;
    const Node *manifest = node_detach(arena, node);
    Identity id = identity_of(arena, manifest);
    if (*id.namespace && openapi_scope(id.group, id.kind) == SCOPE_CLUSTER)
        id.namespace = "";
    return object_new(arena, id, manifest);
}

static void keep_objects(Arena *arena, Render *render, Inventory *inventory) {
    Nodes nodes = read_back(render);
    Map seen = {0};
    vec_each (node, &nodes) {
        set_common_metadata(render->scratch, node, node_get(render->recipe->spec, "commonMetadata"));
        const Object *object = keep_object(arena, render, node, inventory->objects.len);
        if (map_add(render->scratch, &seen, object->key, object))
            vec_push(arena, &inventory->objects, object);
        if (identity_is(object->id, "fluxcd.controlplane.io", "ResourceSet"))
            remark(render, REMARK_UNSEEN, node,
                   "makes its objects in the cluster, where git cannot see them");
    }
}

static void keep_notes(Arena *arena, const KustomizeResult *built, Inventory *inventory) {
    vec_each (note, &built->remarks) {
        vec_push(arena, &inventory->remarks,
                 (Remark){note.kind, location_copy(arena, note.at), str_copy(arena, note.subject),
                          str_copy(arena, note.message)});
        if (note.kind == REMARK_UNSEEN && inventory->state == INVENTORY_WHOLE)
            inventory->state = INVENTORY_PARTIAL;
    }
    vec_each (step, &built->inclusions)
        vec_push(arena, &inventory->inclusions,
                 (Inclusion){str_copy(arena, step.path), location_copy(arena, step.from)});
}

const Inventory *recipe_render(Arena *parent, const Recipe *recipe, const Snapshot *artifact,
                               const Inventory *earlier) {
    Arena *arena = arena_new(parent, "render");
    arena_bound(arena);
    Inventory *inventory = NEW(arena, Inventory);
    inventory->failure = error_in(arena);
    Render render = {.scratch = arena_new(arena, "render"),
                     .recipe = recipe,
                     .earlier = earlier,
                     .err = &inventory->failure};
    render.files = snapshot_recording(render.scratch, artifact);
    if (run_kustomize(&render) && substitute(&render))
        keep_objects(arena, &render, inventory);
    else
        inventory->state = INVENTORY_FAILED;
    keep_notes(arena, &render.built, inventory);
    inventory->reads = readset_finish(arena, render.files, recipe->path);
    arena_free(render.scratch);
    inventory_seal(inventory);
    return inventory;
}

const Inventory *inventory_foreign(Arena *arena, Location at, const char *subject, const char *reason) {
    Inventory *inventory = NEW(arena, Inventory);
    inventory->state = INVENTORY_FOREIGN;
    vec_push(arena, &inventory->remarks, (Remark){REMARK_UNSEEN, at, subject, reason});
    inventory_seal(inventory);
    return inventory;
}

const Inventory *inventory_failed(Arena *arena, const Error *failure) {
    Inventory *inventory = NEW(arena, Inventory);
    ReadSet *reads = NEW(arena, ReadSet);
    reads->arena = arena;
    *inventory = (Inventory){.state = INVENTORY_FAILED, .failure = error_in(arena), .reads = reads};
    error_copy(&inventory->failure, failure);
    inventory_seal(inventory);
    return inventory;
}
