#include "sources/files.h"

#include "base/attempt.h"
#include "base/path.h"
#include "kustomize/kustomize.h"
#include "snapshot/search.h"
#include "sources/artifact.h"

/* Tools whose settings look like objects. */
static const char *const tool_groups[] = {"kustomize.config.k8s.io",
                                          "kpt.dev",
                                          "fn.kpt.dev",
                                          "skaffold",
                                          "backstage.io",
                                          "kind.x-k8s.io",
                                          "k3d.io",
                                          "eksctl.io",
                                          "kops.k8s.io",
                                          "kubeadm.k8s.io",
                                          "k0sctl.k0sproject.io",
                                          "cli.kyverno.io",
                                          "chainsaw.kyverno.io",
                                          "kuttl.dev",
                                          "viaduct.ai",
                                          "audit.k8s.io",
                                          NULL};

static bool is_no_chart(const Entry *dir) {
    return !entry_child(dir, "Chart.yaml");
}

bool is_overlay_file(const Entry *file) {
    return str_index(file->name, kustomization_file_names) >= 0;
}

bool is_manifest_file(const Entry *file) {
    return is_yaml_name(file->name) && !is_overlay_file(file);
}

Strings manifest_files_search(const ManifestFiles *manifests, const char *name,
                              bool (*wanted)(const Entry *file)) {
    return snapshot_search(manifests->files, &(FileSearch){name, wanted, is_no_chart});
}

ManifestFiles manifest_files_of(Renderer *renderer, const Snapshot *tree) {
    ManifestFiles manifests = {.arena = renderer->arena, .files = artifact_of_tree(renderer, tree, NULL)};
    manifests.overlays = (Overlays){.arena = manifests.arena, .files = manifests.files};
    manifests.overlay_files = manifest_files_search(&manifests, "overlays", is_overlay_file);
    return manifests;
}

static void load(void *file) {
    entry_read(file);
}

/* A file past the size limit is a fault only if some owner reads it. */
static bool is_readable(const Entry *file) {
    Error err = error_in(entry_arena(file));
    if (attempt(load, (void *)file, &err))
        return true;
    if (!strstr(err.message, "limits.file_size"))
        abandon(err.kind, "%s", err.message);
    return false;
}

bool file_mentions(const Entry *file, const char *text) {
    Bytes content = is_readable(file) ? entry_read(file) : bytes_of("");
    attempt_progress(file->origin);
    return strstr(content.data, text) != NULL;
}

const Nodes *file_documents(Arena *arena, const Entry *file) {
    Error err = error_in(arena);
    const Documents *documents = entry_documents(file, &err);
    return documents ? &documents->roots : node_items(NULL);
}

bool is_cluster_object(Arena *arena, const Node *document) {
    const char *version = node_str(document, "apiVersion"), *kind = node_str(document, "kind");
    if (!*version || !*kind || (!strchr(version, '/') && !str_eq(version, "v1")))
        return false;
    if (str_ends(kind, "List") && node_items(node_get(document, "items"))->len > 0)
        return true;
    const char *local = manifest_annotation(document, "config.kubernetes.io/local-config");
    return *node_str(document, "metadata.name") && (!local || str_eq(local, "false")) &&
           str_index(identity_of(arena, document).group, tool_groups) < 0;
}

Strings manifest_files_top_overlays(ManifestFiles *manifests, Map *reached) {
    Map referred = {0};
    Strings dirs = {0};
    vec_each (file, &manifests->overlay_files)
        vec_push(manifests->arena, &dirs, path_dir(manifests->arena, file));
    vec_each (dir, &dirs) {
        const Overlay *overlay = overlays_at(&manifests->overlays, dir);
        vec_each (path, &overlay->included)
            map_put(manifests->arena, &referred, path, path);
        vec_each (path, &overlay->used)
            map_put(manifests->arena, &referred, path, path);
    }
    Strings tops = {0};
    for (int cycles = 0; cycles <= 1; cycles++) {
        vec_each (dir, &dirs) {
            if (map_has(reached, dir) || (map_has(&referred, dir) && !cycles))
                continue;
            overlays_reach(&manifests->overlays, dir, reached);
            if (!overlays_at(&manifests->overlays, dir)->component)
                vec_push(manifests->arena, &tops, dir);
        }
    }
    return tops;
}
