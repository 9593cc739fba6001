/* How the commits of one ref become fleets. Private to lib/judge.
 *
 * Usually the ref's own tree holds the roots. A ref that only a source selects, such as a release
 * tag, is staged in its home: the branch whose roots lead to that source. What cannot be read
 * abandons the work. */
#pragma once

#include "judge/workspace.h"

typedef struct {
    Arena *arena;
    Workspace *workspace;
    const char *pushed_ref; /* whose pushes in the ledger led to these commits; may be NULL */
    const char *ref;        /* NULL: whatever each root follows */
    Ref home;               /* no name if `ref` holds the roots */
    Refs moved;             /* refs of the same push that count as moved already */
    Map fleets;             /* by id */
    bool skims;             /* its plans do not look for the children of an owner that goes on failing */
} Stage;

/* From now on the commits stand for `ref`; with NULL, for whatever each root follows. */
void stage_for_ref(Stage *stage, const char *ref);

const Snapshot *stage_tree(const Stage *stage, const char *id);
/* The fleet when the ref is at `id`, or absent if that is NULL. */
const Fleet *stage_fleet(Stage *stage, const char *id);
/* The fleet that `tree` makes in place of `previous`. For a staged ref, `id` says where it points. */
const Fleet *stage_successor(Stage *stage, const Fleet *previous, const char *id, const Snapshot *tree);

/* The commit before `id` on its first-parent line, or NULL. */
const char *stage_parent(const Stage *stage, const char *id);
