#include "builder/builder.h"

#include <strings.h>

#include "base/attempt.h"
#include "builder/postbuild.h"
#include "builder/top_file.h"
#include "openapi/scope.h"
#include "yaml/write.h"

typedef struct {
    Arena *scratch;
    const BuildSpec *build;
    const Snapshot *files;
    const Inventory *earlier;
    KustomizeResult built;
    Error *err;
} BuildRun;

static void add_places(Buf *text, const Node *node) {
    buf_printf(text, " %s:%d", str_or(node->file, ""), node->line);
    vec_each (item, node_items(node))
        add_places(text, item);
    vec_each (field, node_fields(node))
        add_places(text, field.value);
}

Digest digest_with_places(Renderer *renderer, const Node *node) {
    Digest *known =
        POINTER_MAP_ENSURE(renderer->arena, renderer_memo_by_address(renderer, "node digests"), node, Digest);
    if (!digest_known(*known)) {
        Arena *scratch = arena_new(renderer->arena, "build");
        Buf text = buf_new(scratch);
        node_write_json(&text, node);
        add_places(&text, node);
        *known = digest_of(buf_bytes(&text));
        arena_free(scratch);
    }
    return *known;
}

static Digest digest_spec(Arena *arena, const Node *spec) {
    Arena *scratch = arena_new(arena, "build");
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

/* Covers all of the build that can show in an inventory, source lines too. The spec's part is costly,
 * and the same from one commit to the next, so it is remembered. */
static Digest digest_build(Renderer *renderer, const BuildSpec *build) {
    Arena *arena = renderer->arena;
    Digest *known =
        POINTER_MAP_ENSURE(arena, renderer_memo_by_address(renderer, "spec digests"), build->spec, Digest);
    if (!digest_known(*known))
        *known = digest_spec(arena, build->spec);
    Digest spec = *known;
    if (build->merges_images)
        spec = digest_with(spec, "merges images");
    return digest_join(spec, build->variables ? build->variables->digest : (Digest){{0}}, build->path);
}

static bool run_kustomize(BuildRun *run) {
    const BuildSpec *build = run->build;
    TopFile top = {.dir = build->path};
    bool built = top_file_make(run->scratch, build, run->files, &top, run->err);
    if (built) {
        KustomizeRequest request = {.files = run->files,
                                    .dir = top.dir,
                                    .top = top.node,
                                    .decrypts = *node_str(build->spec, "decryption.provider")};
        built = kustomize_build(run->scratch, &request, &run->built, run->err);
        if (!built)
            top_file_explain(&top, run->err);
    }
    vec_append(run->scratch, &run->built.remarks, &top.remarks);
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

void set_common_metadata(Arena *arena, Node *object, const Node *common) {
    for (const char *const *key = WORDS("labels", "annotations"); *key; key++) {
        vec_each (field, node_fields(node_get(common, *key)))
            node_set(arena, node_ensure_map(arena, node_get(object, "metadata"), *key), field.key,
                     field.value);
    }
}

static unsigned marks_in(const Node *labels_or_annotations) {
    static const struct {
        const char *key, *value;
        unsigned mark;
    } known[] = {
        {GROUP_FLUX_KUSTOMIZE "/prune", "disabled", MARK_PROTECTED},
        {GROUP_FLUX_KUSTOMIZE "/reconcile", "disabled", MARK_NOT_APPLIED},
        {GROUP_FLUX_KUSTOMIZE "/ssa", "Ignore", MARK_NOT_APPLIED},
        {GROUP_FLUX_KUSTOMIZE "/ssa", "IfNotPresent", MARK_CREATE_ONLY},
        {GROUP_FLUX_KUSTOMIZE "/force", "enabled", MARK_FORCE},
    };
    unsigned marks = 0;
    vec_each (field, node_fields(labels_or_annotations))
        for (size_t i = 0; i < COUNT_OF(known); i++)
            if (str_eq(field.key, known[i].key) && strcasecmp(node_str(field.value, ""), known[i].value) == 0)
                marks |= known[i].mark;
    return marks;
}

unsigned flux_marks(const Node *manifest) {
    return marks_in(node_at(manifest, "metadata.labels")) |
           marks_in(node_at(manifest, "metadata.annotations"));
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
    vec_each (node, &nodes) {
        set_common_metadata(run->scratch, node, node_get(run->build->spec, "commonMetadata"));
        const Object *object = keep_object(arena, run, node, inventory->objects.len);
        if (map_add(run->scratch, &seen, object->key, object))
            vec_push(arena, &inventory->objects, object);
    }
}

void keep_remarks(Arena *arena, const Remarks *remarks, Inventory *inventory) {
    vec_each (note, remarks) {
        vec_push(arena, &inventory->remarks,
                 (Remark){note.kind, location_copy(arena, note.at), str_copy(arena, note.subject),
                          str_copy(arena, note.message)});
        if (remark_is_unseen(&note) && inventory->state == INVENTORY_WHOLE)
            inventory->state = INVENTORY_PARTIAL;
    }
}

static void keep_notes(Arena *arena, const KustomizeResult *built, Inventory *inventory) {
    keep_remarks(arena, &built->remarks, inventory);
    vec_each (step, &built->inclusions)
        vec_push(arena, &inventory->inclusions,
                 (Inclusion){str_copy(arena, step.path), location_copy(arena, step.from)});
}

static const Inventory *run_build(Arena *parent, const void *spec, const Snapshot *artifact,
                                  const Inventory *earlier) {
    const BuildSpec *build = spec;
    Arena *arena = arena_new(parent, "render");
    arena_bound(arena);
    Inventory *inventory = NEW(arena, Inventory);
    inventory->failure = error_in(arena);
    BuildRun run = {.scratch = arena_new(arena, "render"),
                    .build = build,
                    .earlier = earlier,
                    .err = &inventory->failure};
    run.files = snapshot_recording(run.scratch, artifact);
    if (run_kustomize(&run) && substitute(&run))
        keep_objects(arena, &run, inventory);
    else
        inventory->state = INVENTORY_FAILED;
    keep_notes(arena, &run.built, inventory);
    inventory->reads = readset_finish(arena, run.files, build->path);
    arena_free(run.scratch);
    inventory_seal(inventory);
    return inventory;
}

const Inventory *build_inventory(Renderer *renderer, const BuildSpec *build, const char *source,
                                 const Snapshot *files) {
    InventoryJob job = {.spec = build,
                        .key = digest_with(digest_build(renderer, build), source),
                        .path = build->path,
                        .has_secrets = build->has_secrets,
                        .run = run_build};
    return renderer_inventory(renderer, &job, files);
}

const Inventory *build_plain(Renderer *renderer, const char *path, const Snapshot *files) {
    BuildSpec *build = NEW(renderer->arena, BuildSpec);
    build->path = str_copy(renderer->arena, path);
    return build_inventory(renderer, build, "", files);
}

const Inventory *build_plain_overlay(Renderer *renderer, const char *dir, const Snapshot *files) {
    const Inventory *inventory = build_plain(renderer, dir, files);
    const char *message = str_or(inventory->failure.message, "");
    if (!str_starts(message, "Flux does not run ") && !str_ends(message, " that Flux runs"))
        return inventory;
    return inventory_foreign(renderer->arena, inventory->failure.at, dir,
                             "it needs Helm or a plugin, which custody does not run");
}

/* Substitution may have changed its case. */
bool holds_text(const Node *node, const char *text) {
    vec_each (item, node_items(node))
        if (holds_text(item, text))
            return true;
    vec_each (field, node_fields(node))
        if (holds_text(field.value, text))
            return true;
    return strcasestr(node_str(node, ""), text) != NULL;
}

Strings secrets_in_definition(Arena *arena, const Owner *owner) {
    Strings secrets = {0};
    if (owner->parent)
        vec_each (secret, &owner->parent->secrets)
            if (holds_text(node_get(object_manifest(owner->definition), "spec"), secret))
                vec_push(arena, &secrets, secret);
    return secrets;
}
