/* One look over a repository's file names, for finding roots and plain manifests. It leaves out
 * what Flux ignores, and Helm charts. Contents are searched as bytes before any is parsed. */
#pragma once

#include "flux/overlays.h"
#include "flux/renderer.h"

typedef struct {
    Arena *arena;
    const Snapshot *files;
    Entries yaml;         /* YAML files other than kustomization files */
    Strings overlay_dirs; /* directories with a kustomization file */
    Overlays overlays;
} Survey;

Survey survey_make(Renderer *renderer, const Snapshot *tree);

/* False for a file that is too large to read. */
bool file_mentions(Arena *arena, const Entry *file, const char *text);
/* None if it does not parse. */
const Nodes *file_documents(Arena *arena, const Entry *file);
/* Whether a document is a whole object that is meant for an API server, not for some other tool. */
bool is_cluster_object(Arena *arena, const Node *document);

/* The overlay directories that no other includes, and one from each cycle. `reached` gains all that
 * they refer to. */
Strings survey_top_overlays(Survey *survey, Map *reached);
