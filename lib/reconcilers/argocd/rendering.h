/* An inventory under construction, for one source of an Application or for an ApplicationSet. */
#pragma once

#include "reconcilers/argocd/checkout.h"

/* The starts of the subjects of REMARK_UNSEEN, which tell what would make the part visible. */
#define UNSEEN_REPOSITORY "repository "
#define UNSEEN_REVISION "revision "
#define UNSEEN_CHART "chart "
#define UNSEEN_CLUSTERS "clusters "
#define UNSEEN_PROGRAM "program " /* something that only Argo CD can run or ask */

typedef struct {
    Arena *arena;          /* for what does not outlast the render */
    const Snapshot *files; /* records what is read */
    Error *err;
    Remarks remarks;
    Inclusions inclusions;
    bool foreign;  /* none of its objects can be seen */
    Digest hidden; /* of what is known to shape the part that cannot be seen */

    Arena *lasting;
    const Snapshot *unrecorded;
    Inventory *inventory;
    Map positions; /* of each object in the inventory, by key */
} Rendering;

Rendering rendering_begin(Arena *parent, const Snapshot *files);
/* The files of a checkout, recording if they are the rendering's own. NULL if it has none. */
const Snapshot *rendering_files_of(const Rendering *rendering, const Checkout *checkout);

typedef enum { FIRST_COPY_WINS, LAST_COPY_WINS } CopyRule;

/* Adds a copy of the manifest. `namespace` is for a namespaced object that has none. */
void rendering_add(Rendering *rendering, const Node *manifest, const char *namespace, unsigned marks,
                   CopyRule rule);
void rendering_remark(Rendering *rendering, RemarkKind kind, Location at, const char *subject,
                      const char *message);
/* Remarks that an unseen part may read a path, or what a glob matches. Unless `is_whole`, the text is only
 * the start of one. */
void rendering_may_read(Rendering *rendering, Location at, const char *path, bool is_whole);
/* Frees rendering->arena. `dir` is where most reads lie. */
const Inventory *rendering_finish(Rendering *rendering, bool ok, const char *dir);
