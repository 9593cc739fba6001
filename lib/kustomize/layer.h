/* What the steps of a build share: the build, the kustomization at hand, and the objects so far. */
#pragma once

#include "kustomize/kustomize.h"
#include "kustomize/resource_table.h"
#include "kustomize/shape.h"
#include "kustomize/spec_config.h"

typedef struct {
    const KustomizeRequest *request;
    KustomizeResult *result;
    MergeSchemas schemas;
    bool tracks_origins; /* the top kustomization has buildMetadata */
    bool repeats_keys;   /* some patch has a key twice */
    int64_t include_count, object_count, generated_bytes;
} KustomizeBuild;

/* What content from outside git, such as a remote base, may have done to the objects. A target that is
 * then not found is no error. Each level includes those before it. */
typedef enum {
    UNSEEN_NOTHING,
    UNSEEN_OBJECTS, /* there may be more objects */
    UNSEEN_EDITS,   /* those that are here may have other names and fields */
} Unseen;

typedef struct {
    const Node *spec;       /* has SHAPE_VAR */
    const Resource *source; /* NULL if nothing matched */
} KustomizeVar;

/* The result of a kustomization, for the one that includes it. A component adds to its includer's. */
typedef struct {
    ResourceTable resources;
    SpecConfig specs;
    Map vars; /* of Var, by name */
    Unseen unseen;
} BuildOutput;

/* One kustomization being built. */
typedef struct Layer {
    Arena *arena;
    Error *err;
    KustomizeBuild *build;
    BuildOutput *output;
    const struct Layer *parent;
    int depth;
    const char *dir;        /* in the snapshot, without symlinks */
    const char *origin_dir; /* from the top, as written */
    const char *file_name;
    const Node *spec; /* has SHAPE_KUSTOMIZATION */
} Layer;

BuildOutput *build_output_new(Arena *arena, KustomizeBuild *build);
/* Returns the layer of the request's directory, not yet opened. */
Layer layer_at_top(Arena *arena, KustomizeBuild *build, Error *err);

/* Returns the entries of a list in the kustomization. */
const Nodes *layer_list(const Layer *layer, const char *key);
/* Adds `step` to the error's chain unless the error lies in the same file. Returns false. */
bool layer_fail_from(const Layer *layer, Location step);
/* Adds to the error that it arose while editing `resource`. Returns false. */
bool layer_fail_in_resource(const Layer *layer, const Resource *resource);
/* Records that what `reference` names is outside git. `why` follows its text. */
void layer_note_unseen(const Layer *layer, const Node *reference, Unseen reach, const char *why);
/* Adds a new object to layer->output, within limits.objects. Returns its resource, or NULL on failure. */
Resource *layer_add_object(const Layer *layer, Node *object);

const FieldSpecs *layer_specs(const Layer *layer, SpecSet set);
