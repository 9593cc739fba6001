/* A small model of kustomize-controller, which shares no code with the plan.
 *
 * It starts from a cluster at rest on one commit, shows it the next, and tries every order in
 * which the Kustomizations can take their steps: read the spec and check dependsOn, apply each
 * object, prune each object, become ready; or, once deleted, finalize each object. */
#pragma once

#include "base/str.h"

enum {
    MODEL_OWNERS = 3,               /* A, B and C, which are items 0 to 2 */
    MODEL_ITEMS = MODEL_OWNERS + 1, /* and the claim x */
    MODEL_CLAIM = MODEL_OWNERS,
    MODEL_DIRS = 5, /* the root's directory is 0 */
};

typedef enum { POLICY_MIRROR, POLICY_DELETE, POLICY_ORPHAN } ModelPolicy;

typedef struct {
    int dir;
    bool prune, suspend, other_source;
    ModelPolicy policy;
    unsigned waits; /* a bit for each owner */
} ModelSpec;

typedef struct {
    bool present, pinned, once;
} ModelFile;

typedef struct {
    bool has_dir[MODEL_DIRS];
    ModelFile files[MODEL_DIRS][MODEL_ITEMS];
    ModelSpec specs[MODEL_OWNERS];
} ModelCommit;

/* A bit for each owner that the root reaches. */
unsigned model_reached(const ModelCommit *commit);
/* In the notation of sketch.h. */
const char *model_sketch(Arena *arena, const ModelCommit *commit);
/* Whether some order of steps deletes the claim that `before` holds. */
bool model_can_delete(Arena *arena, const ModelCommit *before, const ModelCommit *after);
