#include "builder/top_file.h"

#include <strings.h>

#include "base/attempt.h"
#include "base/limits.h"
#include "base/path.h"
#include "builder/lenient.h"
#include "kustomize/overlays.h"
#include "yaml/write.h"

const char *const top_file_spec_fields[] = {"targetNamespace",
                                            "namePrefix",
                                            "nameSuffix",
                                            "patches",
                                            "patchesStrategicMerge",
                                            "patchesJson6902",
                                            "components",
                                            "ignoreMissingComponents",
                                            "images",
                                            "buildMetadata",
                                            NULL};

typedef struct {
    Arena *arena;
    const Snapshot *files;
    TopFile *top;
    Error *err;
} Maker;

static Remark hole_remark(Arena *arena, const Entry *hole) {
    return (Remark){REMARK_UNSEEN,
                    {hole->origin, 0},
                    hole->origin,
                    str_format(arena, "%s comes from another repository, which is not here", hole->origin)};
}

static void append(Maker *maker, const char *key, Node *item) {
    Node *top = maker->top->node, *list = node_get(top, key);
    if (node_is_nil(list)) {
        list = node_new(maker->arena, NODE_LIST, node_location(top));
        node_set(maker->arena, top, key, list);
    }
    node_append(maker->arena, list, item);
}

static void add_resource(Maker *maker, const char *path) {
    const char *name = str_format(maker->arena, "./%s", path_within(maker->top->dir, path));
    append(maker, "resources", node_new_string(maker->arena, name, node_location(maker->top->node)));
}

static void scan(Maker *maker, const char *dir, int depth) {
    if (depth > limits.nesting)
        abandon(ERROR_LIMIT, "directories are nested more than %lld deep (limits.nesting)",
                (long long)limits.nesting);
    vec_each (entry, snapshot_list(maker->files, dir)) {
        const char *path = path_join(maker->arena, dir, entry->name);
        if (entry->kind == ENTRY_SUBMODULE) {
            vec_push(maker->arena, &maker->top->remarks, hole_remark(maker->arena, entry));
        } else if (entry->kind == ENTRY_DIR) {
            if (kustomization_file_in(maker->arena, maker->files, path))
                add_resource(maker, path);
            else
                scan(maker, path, depth + 1);
        } else if (is_yaml_name(entry->name)) {
            add_resource(maker, path);
            map_put(maker->arena, &maker->top->scanned, entry->origin, entry);
        }
    }
}

static void start_empty(Maker *maker) {
    const char *origin = snapshot_find(maker->files, maker->top->dir)->origin;
    maker->top->node = node_new(maker->arena, NODE_MAP, (Location){path_display(origin), 0});
}

static void generate(Maker *maker) {
    start_empty(maker);
    scan(maker, maker->top->dir, 0);
    if (!node_get(maker->top->node, "resources"))
        node_set_string(maker->arena, maker->top->node, "namespace", "_placeholder");
}

static bool read_existing(Maker *maker, const char *path) {
    Location at = {snapshot_find(maker->files, path)->origin, 1};
    const char *const *others =
        kustomization_file_names + str_index(path_base(path), kustomization_file_names) + 1;
    const char *other = first_file_named(maker->arena, maker->files, maker->top->dir, others);
    if (other)
        return fail_at(maker->err, at,
                       "a directory may have only one kustomization file, and this one has %s too",
                       path_base(other));
    Bytes text;
    snapshot_read(maker->files, path, &text);
    Node *node = lenient_read(maker->arena, text, at, &maker->top->remarks, maker->err);
    if (!node)
        return false;
    maker->top->node = node;
    if (node_items(node_get(node, "resources"))->len == 0) {
        node_remove(node, "buildMetadata");
        append(maker, "buildMetadata", node_new_string(maker->arena, "originAnnotations", at));
    }
    return true;
}

/* A map of those of the given keys that `from` has. */
static Node *pick(Arena *arena, const Node *from, const char *const *keys) {
    Node *picked = node_new(arena, NODE_MAP, node_location(from));
    for (; *keys; keys++) {
        if (!node_is_nil(node_get(from, *keys)))
            node_set(arena, picked, *keys, node_clone(arena, node_get(from, *keys)));
    }
    return picked;
}

static Node *as_json_string(Arena *arena, const Node *node) {
    Buf text = buf_new(arena);
    node_write_json(&text, node);
    return node_new_string(arena, text.data, node_location(node));
}

static void add_patches(Maker *maker, const Node *spec) {
    Arena *arena = maker->arena;
    vec_each (patch, node_items(node_get(spec, "patches")))
        append(maker, "patches", pick(arena, patch, WORDS("patch", "target")));
    vec_each (patch, node_items(node_get(spec, "patchesStrategicMerge")))
        append(maker, "patchesStrategicMerge", as_json_string(arena, patch));
    vec_each (patch, node_items(node_get(spec, "patchesJson6902"))) {
        Node *entry = pick(arena, patch, WORDS("target"));
        if (node_get(patch, "patch"))
            node_set(arena, entry, "patch", as_json_string(arena, node_get(patch, "patch")));
        append(maker, "patchesJson6902", entry);
    }
}

static bool is_local(const char *path) {
    for (const char *const *start = WORDS("/", "file:///", "git::", "gh:", "ssh://", "https://", "http://",
                                          "git@", "github.com:", "github.com/");
         *start; start++) {
        if (strncasecmp(path, *start, strlen(*start)) == 0)
            return false;
    }
    return true;
}

static bool add_components(Maker *maker, const Node *spec) {
    vec_each (component, node_items(node_get(spec, "components"))) {
        const char *path = node_str(component, "");
        if (!is_local(path))
            return fail_at(maker->err, node_location(component),
                           "a path in spec.components must be local and relative");
        const char *full = path_join(maker->arena, maker->top->dir, path);
        if (!node_true(spec, "ignoreMissingComponents") ||
            (!path_escapes(full) && snapshot_find(maker->files, full)))
            append(maker, "components", node_clone(maker->arena, component));
    }
    return true;
}

static void merge_image(Arena *arena, Node *into, const Node *image) {
    if (*node_str(image, "newTag") || *node_str(image, "digest")) {
        node_remove(into, "newTag");
        node_remove(into, "digest");
    }
    vec_each (field, node_fields(image)) {
        if (*node_str(field.value, ""))
            node_set(arena, into, field.key, field.value);
    }
}

static void add_images(Maker *maker, const BuildSpec *build) {
    Map by_name = {0};
    vec_each (image, node_items(node_get(maker->top->node, "images")))
        map_add(maker->arena, &by_name, node_str(image, "name"), image);
    vec_each (wanted, node_items(node_get(build->spec, "images"))) {
        Node *image = pick(maker->arena, wanted, WORDS("name", "newName", "newTag", "digest"));
        const char *name = node_str(image, "name");
        if (map_add(maker->arena, &by_name, name, image))
            append(maker, "images", image);
        else if (build->merges_images)
            merge_image(maker->arena, map_get(&by_name, name), image);
        else
            *(Node *)map_get(&by_name, name) = *image;
    }
}

static void replace(Maker *maker, const char *key, const Node *value) {
    if (*node_str(value, "") || node_items(value)->len > 0)
        node_set(maker->arena, maker->top->node, key, node_clone(maker->arena, value));
}

static bool apply_spec(Maker *maker, const BuildSpec *build) {
    const Node *spec = build->spec;
    replace(maker, "namespace", node_get(spec, "targetNamespace"));
    replace(maker, "namePrefix", node_get(spec, "namePrefix"));
    replace(maker, "nameSuffix", node_get(spec, "nameSuffix"));
    replace(maker, "buildMetadata", node_get(spec, "buildMetadata"));
    add_patches(maker, spec);
    add_images(maker, build);
    return add_components(maker, spec);
}

bool top_file_make(Arena *arena, const BuildSpec *build, const Snapshot *files, TopFile *top, Error *err) {
    Maker maker = {arena, files, top, err};
    const Entry *entry = snapshot_find(files, build->path);
    if (!entry || (build->spec && entry->kind != ENTRY_DIR))
        return fail_at(err, NOWHERE, "%s is no directory", build->path);
    if (!build->spec) {
        if (entry->kind == ENTRY_FILE) {
            top->dir = path_dir(arena, build->path);
            start_empty(&maker);
            add_resource(&maker, build->path);
        }
        return true;
    }
    const char *existing = kustomization_file_in(arena, files, top->dir);
    if (!existing)
        generate(&maker);
    else if (!read_existing(&maker, existing))
        return false;
    return apply_spec(&maker, build);
}

void top_file_explain(const TopFile *top, Error *err) {
    if (err->kind == ERROR_LIMIT || !err->at.file || !map_has(&top->scanned, err->at.file))
        return;
    const char *dir = str_eq(top->node->file, ".") ? "the top directory" : top->node->file;
    err->message =
        str_format(err->arena, "%s (Flux reads every YAML file under %s, which has no kustomization file)",
                   err->message, dir);
    err->chain = (Locations){0};
}
