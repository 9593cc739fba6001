/* Finding the few files of a kind in a large tree. The answer for a directory is remembered by its
 * id, in the store and in the cache, so a search costs only the directories that are new. */
#pragma once

#include "snapshot/snapshot.h"

/* The predicates may depend on an entry's name and content, and on nothing else. */
typedef struct {
    const char *name; /* tells it from every other search */
    bool (*wanted)(const Entry *file);
    bool (*enters)(const Entry *dir); /* NULL enters all */
} FileSearch;

/* Returns the files' paths, depth first in name order. They live as long as the store. Nothing is
 * recorded. */
Strings snapshot_search(const Snapshot *snapshot, const FileSearch *search);
