/* Where a package was fetched from, and how that changes between two snapshots. */
#pragma once

#include "model/verdict.h"

/* From a map with these four keys. */
Upstream upstream_read(Arena *arena, const Node *git);
/* What a Kptfile of either generation says was last fetched. */
Upstream upstream_fetched(Arena *arena, const Node *kptfile);

/* The result borrows nothing from the files. */
UpstreamChanges upstream_changes(Arena *arena, const FileChanges *files);
