/* The position of a walk through a snapshot. A few git objects can describe a tree of any size, so every walk
 * counts what it meets. */
#pragma once

#include "base/buf.h"

typedef struct {
    Buf path;
    int64_t depth, entries_seen;
} TreeWalk;

void tree_walk_count(TreeWalk *tree, int64_t entries);
/* Appends `name` to the current path, and returns the old length for tree_walk_leave. */
size_t tree_walk_enter(TreeWalk *tree, const char *name);
void tree_walk_leave(TreeWalk *tree, size_t len);
