/* How the commits of one ref become fleets.
 *
 * Usually the ref's own tree holds the roots. A ref that only a source selects, such as a release
 * tag, is staged in its root branch: the branch whose roots lead to that source. What cannot be read
 * abandons the work. */
#pragma once

#include "workspace/workspace.h"

typedef struct {
    Arena *arena;
    Workspace *workspace;
    const char *pushed_ref;  /* whose pushes in the ledger led to these commits; may be NULL */
    const char *ref;         /* NULL: whatever each root follows */
    Ref root_branch;         /* no name if `ref` holds the roots */
    Refs moved;              /* refs of the same push that count as moved already */
    Map fleets;              /* by id */
    bool skip_hidden_owners; /* its plans do not look for the children of an owner that goes on failing */
} RefContext;

/* From now on the commits stand for `ref`; with NULL, for whatever each root follows. */
void ref_context_set_ref(RefContext *ref_context, const char *ref);

const Snapshot *ref_context_tree(const RefContext *ref_context, const char *id);
/* What the renderer is asked for the fleet of `id`, or of `tree` if that is given. */
RenderRequest ref_context_request(const RefContext *ref_context, const char *id, const Snapshot *tree);
/* The fleet when the ref is at `id`, or absent if that is NULL. */
const Fleet *ref_context_fleet(RefContext *ref_context, const char *id);
/* The fleet that `tree` makes in place of `previous`. For a staged ref, `id` says where it points. */
const Fleet *ref_context_next_fleet(RefContext *ref_context, const Fleet *previous, const char *id,
                                    const Snapshot *tree);

/* The commit before `id` on its first-parent line, or NULL. */
const char *ref_context_parent(const RefContext *ref_context, const char *id);
