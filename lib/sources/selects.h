/* Telling without a render that no source in a tree selects some branch. A repository may have hundreds of
 * branches that were never merged, and only a render shows which of them a cluster follows. */
#pragma once

#include "snapshot/snapshot.h"

/* False if no YAML or JSON file that may set a source's ref holds the branch's name or could put it together.
 * `name` is without "refs/heads/". */
bool tree_may_select_branch(const Snapshot *tree, const char *name);
