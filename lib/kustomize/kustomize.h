/* kustomize 5.8 in process: what `kustomize build --load-restrictor LoadRestrictionsNone` makes of
 * a directory in a snapshot. Only builtin plugins run. A remote base is never fetched: it is left
 * out with a REMARK_UNSEEN. */
#pragma once

#include "model/fleet.h"
#include "yaml/node.h"

/* An entry of helmCharts. */
typedef struct {
    const Node *entry, *globals; /* the latter is helmGlobals, or NULL */
    const char *dir;             /* of its kustomization */
    const char *namespace;       /* its own, or else the nearest kustomization's; may be "" */
} KustomizeChart;

/* Gives the objects of a chart, which the build may change, and says whether there may be more. */
typedef bool KustomizeInflate(void *context, const KustomizeChart *chart, Nodes *objects, bool *partial,
                              Error *err);

typedef struct KustomizeBoundary KustomizeBoundary; /* kustomize/parts.h */

typedef struct {
    const Snapshot *files;
    const char *dir;
    /* Stands in for the kustomization file of `dir`, which then need not exist. May be NULL. */
    const Node *top;
    /* Objects that come before those of its `resources`, and are changed. May be NULL. */
    const Nodes *objects;
    /* Flux decrypts generator inputs and patch files first. A hash suffix that would need the key
     * becomes the text ${SOPS_HASH}. */
    bool decrypts;
    /* Sort as the kustomize command does by default. Flux keeps the order of inclusion. */
    bool legacy_order;
    /* A plugin that is not built in is left out with a REMARK_UNSEEN. Flux fails at one. */
    bool allows_plugins;
    /* Runs helmCharts. Without it they fail, as in Flux. */
    KustomizeInflate *inflate;
    void *context;
    /* For a part of a build: how many kustomizations lie above `dir`, and where to note its boundary. */
    int depth;
    KustomizeBoundary *boundary;
    /* Searches all entries of a list and all objects of a name, which gives tests the result to compare with.
     */
    bool no_short_cuts;
} KustomizeRequest;

typedef struct {
    Nodes objects; /* the caller's to change; each root node is located at its manifest */
    Remarks remarks;
    Inclusions inclusions;
    /* Where the build first needs --enable-helm, and LoadRestrictionsNone; no file if it never does. */
    Location first_chart, first_outside_file;
} KustomizeResult;

/* On failure the remarks and inclusions so far are still set. */
bool kustomize_build(Arena *arena, const KustomizeRequest *request, KustomizeResult *result, Error *err);

/* A file that is included twice, or a patch with two targets, says the same thing twice. */
void kustomize_drop_repeated_remarks(Arena *arena, Remarks *remarks);

/* The names that a kustomization file may have, NULL-terminated. */
extern const char *const kustomization_file_names[];

/* Applies replacements, in place, to objects that come from no kustomization. `replacements` is a list
 * like that of a kustomization, but an entry cannot name a file. */
bool kustomize_replace(Arena *arena, const Nodes *objects, const Node *replacements, Error *err);

/* Returns the kustomization `document` as Flux reads the file at the top of a build: unknown keys and
 * nulls are dropped at every level, known keys get their proper case, and a number or boolean counts as a
 * string where one is due. Null gives an empty map. `document` is not changed. */
Node *kustomization_read_leniently(Arena *arena, const Node *document, Error *err);
