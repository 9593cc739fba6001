#include "builder/builder.h"

#include <strings.h>

#include "builder/parts.h"
#include "builder/run.h"
#include "builder/top_file.h"
#include "yaml/write.h"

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

void keep_remarks(Arena *arena, const Remarks *remarks, Inventory *inventory) {
    vec_each (note, remarks) {
        vec_push(arena, &inventory->remarks,
                 (Remark){note.kind, location_copy(arena, note.at), str_copy(arena, note.subject),
                          str_copy(arena, note.message)});
        if (remark_is_unseen(&note) && inventory->state == INVENTORY_WHOLE)
            inventory->state = INVENTORY_PARTIAL;
    }
}

typedef struct {
    Renderer *renderer;
    const BuildSpec *build;
    Digest key;
} BuildJob;

/* Dividing costs more than one build, so it pays only on a walk through history. Without a cache nothing is
 * cut short, which gives tests the result to compare with. */
static bool is_worth_dividing(const BuildJob *job, const Inventory *earlier) {
    enum { FEWEST_OBJECTS = 20, WHOLE_REBUILDS = 1 };
    Renderer *renderer = job->renderer;
    if (!job->build->spec || !earlier || earlier->objects.len < FEWEST_OBJECTS ||
        !store_cache(renderer->store))
        return false;
    size_t *rebuilds = MAP_ENSURE(renderer->arena, renderer_memo(renderer, "rebuilds"),
                                  digest_hex(renderer->arena, job->key), size_t);
    return ++*rebuilds > WHOLE_REBUILDS;
}

static const Inventory *run_job(Arena *parent, const void *spec, const Snapshot *files,
                                const Inventory *earlier) {
    const BuildJob *job = spec;
    const Inventory *joined =
        is_worth_dividing(job, earlier) ? build_in_parts(job->renderer, job->build, job->key, files) : NULL;
    return joined ? joined : build_run(parent, job->build, files, earlier);
}

const Inventory *build_inventory(Renderer *renderer, const BuildSpec *build, const char *source,
                                 const Snapshot *files) {
    BuildJob *spec = NEW(renderer->arena, BuildJob);
    *spec = (BuildJob){renderer, build, digest_with(digest_build(renderer, build), source)};
    InventoryJob job = {.spec = spec,
                        .key = spec->key,
                        .path = build->path,
                        .has_secrets = build->has_secrets,
                        .run = run_job};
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
