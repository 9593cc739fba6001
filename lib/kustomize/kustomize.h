/* kustomize 5.8 in process: what `kustomize build --load-restrictor LoadRestrictionsNone` makes of
 * a directory in a snapshot. Only builtin plugins run. A remote base is never fetched: it is left
 * out with a REMARK_UNSEEN. */
#pragma once

#include "model/fleet.h"

typedef struct {
    const Snapshot *files;
    const char *dir;
    /* Stands in for the kustomization file of `dir`, which then need not exist. May be NULL. */
    const Node *top;
    /* Flux decrypts generator inputs and patch files first. A hash suffix that would need the key
     * becomes the text ${SOPS_HASH}. */
    bool decrypts;
    /* Sort as the kustomize command does by default. Flux keeps the order of inclusion. */
    bool legacy_order;
} KustomizeRequest;

typedef struct {
    Nodes objects; /* the caller's to change; each root node is located at its manifest */
    Remarks remarks;
    Inclusions inclusions;
} KustomizeResult;

/* On failure the remarks and inclusions so far are still set. */
bool kustomize_build(Arena *arena, const KustomizeRequest *request, KustomizeResult *result, Error *err);

/* The names that a kustomization file may have, NULL-terminated. */
extern const char *const kustomization_file_names[];
