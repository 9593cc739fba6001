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

/* Steps that other kinds of owner share. */

/* Covers a node and its source lines. The node has to last as long as the renderer. */
Digest digest_with_places(Renderer *renderer, const Node *node);
/* Sets the labels and annotations of a spec's commonMetadata on an object. */
void set_common_metadata(Arena *arena, Node *object, const Node *common);
/* Copies remarks into an inventory, and makes it partial if they say that something is unseen. */
void keep_remarks(Arena *arena, const Remarks *remarks, Inventory *inventory);
/* The values from Secrets that an owner's parent has put into its spec. */
Strings secrets_in_definition(Arena *arena, const Owner *owner);
/* Whether any scalar in the node holds such a value. */
bool holds_text(const Node *node, const char *text);
