/* Building a path as kustomize-controller does: kustomize, then postBuild, then Flux's own reading of
 * the result. It is a pure function of a BuildSpec and of files. */
#pragma once

#include "builder/variables.h"
#include "render/renderer.h"

typedef struct {
    const char *path;           /* a directory of the files; with no spec, a file will do */
    const Node *spec;           /* of the Flux Kustomization; NULL for a plain `kustomize build` */
    const Variables *variables; /* NULL without postBuild */
    bool merges_images;         /* as Flux 2.9 does; earlier ones replace an entry whole */
    bool has_secrets;           /* values from Secrets stand in its variables or its spec */
} BuildSpec;

/* `build` has to last as long as the renderer. `source` only narrows the search for an earlier result. */
const Inventory *build_inventory(Renderer *renderer, const BuildSpec *build, const char *source,
                                 const Snapshot *files);
/* What `kustomize build` makes of a directory, or of a single file. */
const Inventory *build_plain(Renderer *renderer, const char *path, const Snapshot *files);
/* The same for a directory that another tool than Flux deploys. That tool may allow Helm and plugins,
 * so a build that needs them is foreign, not failed. */
const Inventory *build_plain_overlay(Renderer *renderer, const char *dir, const Snapshot *files);

/* The marks that a manifest's labels and annotations are to kustomize-controller. */
unsigned flux_marks(const Node *manifest);
