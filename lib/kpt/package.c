#include "kpt/package.h"

#include "base/attempt.h"
#include "base/path.h"
#include "snapshot/ignore.h"
#include "sources/files.h"

const Node *first_document(Arena *arena, const Entry *file) {
    if (file && file->kind == ENTRY_FILE)
        vec_each (document, file_documents(arena, file))
            if (!node_is_nil(document))
                return document;
    return NULL;
}

const Node *package_kptfile(Arena *arena, const Snapshot *tree, const char *dir) {
    return first_document(arena, snapshot_find(tree, path_join(arena, dir, KPTFILE)));
}

Generation kptfile_generation(const Node *kptfile) {
    const char *version = node_str(kptfile, "apiVersion");
    if (str_eq(version, "kpt.dev/v1alpha1"))
        return GENERATION_V0;
    return str_eq(version, "kpt.dev/v1") ? GENERATION_V1 : GENERATION_UNKNOWN;
}

/* Whether a directory on the way to the path has a Kptfile. Most have none, so this is tested first. */
static bool may_be_in_package(Arena *arena, const Snapshot *tree, const char *path) {
    char *rest = str_copy(arena, path);
    for (const Entry *dir = tree->root; rest && dir; dir = entry_child(dir, strsep(&rest, "/")))
        if (dir->kind != ENTRY_DIR || entry_child(dir, KPTFILE))
            return true;
    return false;
}

Strings packages_above(Arena *arena, const Snapshot *tree, const char *path) {
    Strings dirs = {0};
    if (!may_be_in_package(arena, tree, path))
        return dirs;
    for (const char *dir = path; *dir;) {
        dir = path_dir(arena, dir);
        const Entry *file = snapshot_find(tree, path_join(arena, dir, KPTFILE));
        if (file && file->kind == ENTRY_FILE)
            vec_push(arena, &dirs, dir);
    }
    return dirs;
}

bool package_reads(Generation generation, const char *name) {
    return str_ends(name, ".yaml") || str_ends(name, ".yml") ||
           (generation == GENERATION_V1 && (str_ends(name, ".json") || str_eq(name, KPTFILE)));
}

typedef struct {
    Arena *arena;
    Generation generation;
    IgnoreRules ignored;
    Strings files;
} PackageListing;

static void read_ignore_file(PackageListing *listing, const char *path, const Entry *dir) {
    const Entry *file = entry_child(dir, ".krmignore");
    if (file && file->kind == ENTRY_FILE)
        ignore_add(listing->arena, &listing->ignored, entry_read(file).data, str_copy(listing->arena, path),
                   (Location){file->origin, 1});
}

static bool list_entry(void *context, const char *path, const Entry *entry) {
    PackageListing *listing = context;
    if (ignore_match(&listing->ignored, path, entry->kind == ENTRY_DIR))
        return false;
    if (entry->kind == ENTRY_DIR)
        read_ignore_file(listing, path, entry);
    else if (entry->kind == ENTRY_FILE && package_reads(listing->generation, entry->name))
        vec_push(listing->arena, &listing->files, str_copy(listing->arena, path));
    return true;
}

Strings package_files(Arena *arena, const Snapshot *tree, const char *dir, Generation generation) {
    PackageListing listing = {.arena = arena, .generation = generation};
    const Entry *top = snapshot_find(tree, dir);
    if (top && top->kind == ENTRY_DIR) {
        read_ignore_file(&listing, dir, top);
        snapshot_walk(tree, dir, list_entry, &listing);
    }
    return listing.files;
}

bool package_items(Arena *arena, const Snapshot *tree, const Strings *files, Items *items, Error *err) {
    vec_each (path, files) {
        attempt_progress(path);
        const Documents *documents = snapshot_documents(tree, path, err);
        if (!documents)
            return false;
        size_t index = 0;
        vec_each (document, &documents->roots) {
            if (!*node_str(document, "kind") || !node_is(node_get(document, "metadata"), NODE_MAP))
                continue;
            Item item = {node_clone(arena, document), path, index++, document, false};
            vec_push(arena, items, (Item *)arena_copy(arena, &item, sizeof item));
        }
    }
    return true;
}

bool is_local_config(const Node *object) {
    const char *value = manifest_annotation(object, "config.kubernetes.io/local-config");
    return value && !str_eq(value, "false");
}

bool is_kptfile(const Node *object) {
    return str_eq(node_str(object, "kind"), KPTFILE);
}

const Node *function_annotation(const Node *object) {
    const Node *annotations = node_at(object, "metadata.annotations");
    const Node *found = node_get(annotations, "config.kubernetes.io/function");
    return found ? found : node_get(annotations, "config.k8s.io/function");
}

static bool is_kustomize_plugin(Arena *arena, const Snapshot *tree, const char *path) {
    for (const char *dir = path; *dir;) {
        dir = path_dir(arena, dir);
        const char *file = kustomization_file_in(arena, tree, dir);
        const Node *kustomization = file ? first_document(arena, snapshot_find(tree, file)) : NULL;
        for (const char *const *key = WORDS("generators", "transformers", "validators"); *key; key++)
            vec_each (entry, node_items(node_get(kustomization, *key)))
                if (path_within(path_join(arena, dir, node_str(entry, "")), path))
                    return true;
    }
    return false;
}

Nodes function_configs_in(Arena *arena, const Snapshot *tree, const char *path) {
    Nodes configs = {0};
    const Entry *file = package_reads(GENERATION_V0, path) ? snapshot_find(tree, path) : NULL;
    if (!file || file->kind != ENTRY_FILE || !file_mentions(file, ".io/function"))
        return configs;
    vec_each (document, file_documents(arena, file))
        if (function_annotation(document))
            vec_push(arena, &configs, document);
    return configs.len && is_kustomize_plugin(arena, tree, path) ? (Nodes){0} : configs;
}
