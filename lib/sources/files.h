/* One look over a repository's file names, for finding roots and plain manifests. It leaves out
 * what Flux ignores, and Helm charts. Contents are searched as bytes before any is parsed. */
#pragma once

#include "kustomize/overlays.h"
#include "render/renderer.h"

typedef struct {
    Arena *arena;
    const Snapshot *files;
    Strings overlay_files; /* kustomization files */
    Overlays overlays;
} ManifestFiles;

ManifestFiles manifest_files_of(Renderer *renderer, const Snapshot *tree);

/* The paths of the files that `wanted` accepts; snapshot/search.h says what it may go by. */
Strings manifest_files_search(const ManifestFiles *manifests, const char *name,
                              bool (*wanted)(const Entry *file));
/* Whether it is a kustomization file by its name. */
bool is_overlay_file(const Entry *file);
/* Whether it is YAML by its name, and no kustomization file. */
bool is_manifest_file(const Entry *file);

/* Before any NUL, which YAML does not allow. False for a file that is too large to read. */
bool file_mentions(const Entry *file, const char *text);
/* None if it does not parse. */
const Nodes *file_documents(Arena *arena, const Entry *file);
/* Whether a document is a whole object that is meant for an API server, not for some other tool. */
bool is_cluster_object(Arena *arena, const Node *document);

/* The overlay directories that no other includes, and one from each cycle. `reached` gains all that
 * they refer to. */
Strings manifest_files_top_overlays(ManifestFiles *manifests, Map *reached);
