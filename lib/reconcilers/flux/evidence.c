#include "reconcilers/flux/evidence.h"

#include "base/path.h"
#include "builder/builder.h"
#include "render/versions.h"
#include "snapshot/search.h"

static const char sync_file[] = "gotk-sync.yaml";

/* Nothing in git ties an OCI artifact to a directory, but the root's path must exist in it. The
 * repository's own word comes last, since it could point away from the real root. */
static void find_artifact_dir(const Evidence *evidence, Root *root) {
    Arena *arena = evidence->renderer->arena;
    if (str_eq(root->source->id.kind, "GitRepository"))
        return;
    const char *url = node_str(object_manifest(root->source), "spec.url");
    const char *dir = layout_artifact_dir(arena, &evidence->renderer->config->layout, url);
    const char *path = root_path(arena, root), *file = str_or(root->at.file, "");
    for (const char *end = file; !dir && end && *path; end = *end ? strchr(end + 1, '/') : NULL) {
        const char *above = str_copy_n(arena, file, end - file);
        if (snapshot_list(evidence->manifests->files, path_join(arena, above, path)))
            dir = above;
    }
    root->dir = dir ? dir : str_or(layout_artifact_dir(arena, evidence->layout, url), "");
}

static void add_installed(Evidence *evidence, Root root) {
    find_artifact_dir(evidence, &root);
    vec_push(evidence->renderer->arena, &evidence->installed, root);
}

static bool is_complete_kustomization(const Node *document) {
    return is_flux_kustomization(document) && *node_str(document, "metadata.name") &&
           *node_str(document, "spec.sourceRef.name");
}

/* Bootstrap writes one Kustomization, named as its source is. People add others to the file. */
static bool search_sync(Evidence *evidence, const Nodes *documents, const char *words) {
    const Node *best = NULL;
    vec_each (document, documents) {
        if (!is_complete_kustomization(document) || !document->file ||
            !str_eq(path_base(document->file), sync_file))
            continue;
        if (!best || str_eq(node_str(document, "metadata.name"), node_str(document, "metadata.namespace")))
            best = document;
    }
    if (best)
        add_installed(evidence, root_of_kustomization(evidence->renderer->arena, best, documents, words));
    return best != NULL;
}

/* Bootstrap fills in PATH/NAMESPACE/gotk-sync.yaml, and until then its place says it all. */
static void assume_sync(Evidence *evidence, const Entry *file) {
    Arena *arena = evidence->renderer->arena;
    const char *dir = path_dir(arena, file->origin);
    if (!*dir || file_mentions(file, "{{"))
        return;
    Root root = root_assume(arena, path_dir(arena, dir), path_base(dir),
                            "flux bootstrap's gotk-sync.yaml, with no Kustomization in it",
                            (Location){file->origin, 1});
    root.bootstrapped = true;
    add_installed(evidence, root);
}

static bool search_instances(Evidence *evidence, const Nodes *documents) {
    bool found = false;
    vec_each (document, documents) {
        const Node *spec = instance_spec(document);
        const char *words = str_eq(node_str(document, "kind"), "FluxInstance")
                                ? "a FluxInstance"
                                : "a FluxInstance in Helm values";
        found |= spec != NULL;
        if (*node_str(spec, "sync.path"))
            add_installed(evidence, root_of_instance(evidence->renderer, spec,
                                                     node_str(document, "metadata.namespace"), words));
    }
    return found;
}

static bool may_hold_instance(const Entry *file) {
    return file_mentions(file, "FluxInstance") ||
           (file_mentions(file, "instance:") && file_mentions(file, "sync:"));
}

static bool may_hold_kustomization(const Entry *file) {
    return file_mentions(file, GROUP_FLUX_KUSTOMIZE "/v");
}

bool may_hold_evidence(const Entry *file) {
    return is_manifest_file(file) && !str_eq(file->name, "gotk-components.yaml") &&
           (str_eq(file->name, sync_file) || may_hold_kustomization(file) || may_hold_instance(file));
}

static bool search_file_for_instances(Evidence *evidence, const Entry *file) {
    return may_hold_instance(file) &&
           search_instances(evidence, file_documents(evidence->renderer->arena, file));
}

static void search_kustomizations(Evidence *evidence, const Entry *file) {
    Arena *arena = evidence->renderer->arena;
    const Nodes *documents = file_documents(arena, file);
    bool found = false;
    vec_each (document, documents) {
        if (!is_complete_kustomization(document))
            continue;
        found = true;
        const char *path = kustomization_path(arena, document);
        if (!path_within(path, file->origin))
            map_put(arena, &evidence->paths, path, file);
        else
            vec_push(
                arena, &evidence->self_applying,
                root_of_kustomization(arena, document, documents, "a Kustomization that applies itself"));
    }
    if (found)
        vec_push(arena, &evidence->with_kustomizations, file);
}

void evidence_search(Evidence *evidence, const Entry *file) {
    Arena *arena = evidence->renderer->arena;
    if (!map_add(arena, &evidence->searched, file->origin, file))
        return;
    if (str_eq(file->name, sync_file)) {
        map_put(arena, &evidence->carriers, file->origin, file);
        if (!search_sync(evidence, file_documents(arena, file), "flux bootstrap's gotk-sync.yaml"))
            assume_sync(evidence, file);
        return;
    }
    if (search_file_for_instances(evidence, file))
        map_put(arena, &evidence->carriers, file->origin, file);
    if (may_hold_kustomization(file))
        search_kustomizations(evidence, file);
}

void evidence_search_ignored(Evidence *evidence, const Snapshot *tree) {
    const Snapshot *kept = evidence->manifests->files;
    Roots *installed = &evidence->installed;
    size_t next = installed->len;
    Strings paths =
        snapshot_search(tree, &(FileSearch){.name = "evidence anywhere", .wanted = may_hold_evidence});
    vec_each (path, &paths)
        if (!snapshot_find(kept, path))
            search_file_for_instances(evidence, snapshot_find(tree, path));
    while (next < installed->len)
        if (snapshot_list(kept, root_directory(evidence->renderer->arena, &installed->items[next])))
            next++;
        else
            vec_remove(installed, next);
}

static bool includes_any(ManifestFiles *manifests, const char *dir, const Map *files) {
    Map reached = {0};
    overlays_reach(&manifests->overlays, dir, &reached);
    vec_each (path, &reached) {
        if (map_has(files, path.key))
            return true;
    }
    return false;
}

void evidence_search_overlay(Evidence *evidence, const char *dir) {
    Arena *arena = evidence->renderer->arena;
    if (evidence->carriers.len == 0 || !includes_any(evidence->manifests, dir, &evidence->carriers))
        return;
    const Inventory *inventory = build_plain(evidence->renderer, dir, evidence->manifests->files);
    Nodes documents = {0};
    vec_each (object, &inventory->objects) {
        if (object->at.file && map_has(&evidence->carriers, object->at.file))
            vec_push(arena, &documents, (Node *)object_manifest(object));
    }
    size_t before = evidence->installed.len;
    search_sync(evidence, &documents, "flux bootstrap's gotk-sync.yaml, patched");
    search_instances(evidence, &documents);
    /* The file is shared, so it is the overlay that tells this root from the others. */
    for (size_t i = before; i < evidence->installed.len; i++)
        evidence->installed.items[i].at =
            (Location){kustomization_file_in(arena, evidence->manifests->files, dir), 1};
}

/* The top does not count: a path of "./" is nearly always into some other source. */
bool evidence_is_covered(const Evidence *evidence, const char *file) {
    Arena *arena = evidence->renderer->arena;
    for (const char *dir = path_dir(arena, file); *dir; dir = path_dir(arena, dir))
        if (map_has(&evidence->paths, dir))
            return true;
    return false;
}

static void add_unreached(Arena *arena, Roots *roots, const char *dir, const char *file) {
    vec_push(
        arena, roots,
        root_assume(arena, dir, NULL, "Flux Kustomizations that nothing else applies", (Location){file, 1}));
}

Roots evidence_unreached(Evidence *evidence, const Map *read) {
    Arena *arena = evidence->renderer->arena;
    ManifestFiles *manifests = evidence->manifests;
    Map outside = {0}, included = {0}, loose_dirs = {0};
    vec_each (file, &evidence->with_kustomizations)
        if (!map_has(read, file->origin) && !evidence_is_covered(evidence, file->origin))
            map_put(arena, &outside, file->origin, file);
    Roots roots = {0};
    Strings tops = outside.len > 0 ? manifest_files_top_overlays(manifests, &included) : (Strings){0};
    vec_each (dir, &tops) {
        const char *file = kustomization_file_in(arena, manifests->files, dir);
        if (!map_has(read, file) && !evidence_is_covered(evidence, file) &&
            includes_any(manifests, dir, &outside))
            add_unreached(arena, &roots, dir, file);
    }
    vec_each (file, &outside) {
        const char *dir = path_dir(arena, file.key);
        if (!map_has(&included, file.key) && !overlays_at(&manifests->overlays, dir) &&
            map_add(arena, &loose_dirs, dir, dir))
            add_unreached(arena, &roots, dir, file.key);
    }
    return roots;
}
