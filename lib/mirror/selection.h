/* Which tags the clusters follow. The ledger cannot say: a source may come to select a tag long after
 * it was pushed, by a change of its own or by the deletion of a later tag. */
#pragma once

#include "workspace/workspace.h"

/* The tags that the sources on the main branches would select without those in `hidden`. It renders. */
Strings selected_tags(Arena *arena, Workspace *workspace, const Strings *hidden);
