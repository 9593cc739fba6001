/* How the rendered objects of two fleets differ, by owner, and printing that. Secret values are hidden in
 * every text that comes from here. */
#pragma once

#include "base/buf.h"
#include "model/change.h"

typedef struct {
    ChangeKind kind;
    const Owner *owner;           /* that has it now; for a removal, that had it */
    const Owner *from;            /* for a move */
    const Object *before, *after; /* one is NULL for a creation or a removal */
} ObjectDiff;

typedef struct {
    const Owner *owner;
    VEC(ObjectDiff) objects;
    const char *not_compared; /* "it is failed", if a side cannot be seen; else NULL */
    Strings caveats;          /* why that is */
} OwnerDiff;

typedef struct {
    Arena *arena;
    VEC(OwnerDiff) owners; /* only those with something to show */
    size_t counts[CHANGE_REMOVED + 1];
    Strings secrets;
} FleetDiff;

/* The values from Secrets that may stand in an object of either fleet. `before` may be NULL. */
Strings fleets_secrets(Arena *arena, const Fleet *before, const Fleet *after);

FleetDiff diff_fleets(Arena *arena, const Fleet *before, const Fleet *after);
/* Drops what is not in the cluster of that name, or in one that it reaches through a kubeconfig. */
void diff_keep_cluster(FleetDiff *diff, const char *cluster);

/* "1 created, 0 updated, 2 moved, 0 removed". */
const char *diff_counts(const FleetDiff *diff);
/* "HelmRelease/assistant/influxdb". */
const char *diff_object_name(const FleetDiff *diff, const ObjectDiff *object);
const char *diff_owner_name(const FleetDiff *diff, const Owner *owner);
/* "updated", or "moved from flux-system/core". */
const char *diff_object_change(const FleetDiff *diff, const ObjectDiff *object);

typedef struct {
    Strings lines; /* as git/line_diff.h gives them */
    size_t added, removed;
    bool only_hidden; /* it has no lines, though the object differs */
} DiffLines;

DiffLines diff_lines(const FleetDiff *diff, const ObjectDiff *object);

/* One change, and the clusters in which it reads the same. */
typedef struct {
    const ObjectDiff *object; /* in the first of them */
    DiffLines lines;
    Strings clusters;
} DiffGroup;

typedef struct {
    VEC(DiffGroup) groups;
    size_t left_out; /* objects */
} DiffGroups;

/* Groups the objects, and leaves out the rest once there are `most` groups. */
DiffGroups diff_groups(const FleetDiff *diff, size_t most);

/* Leaves room for a link within GitHub's limit for a comment, which is the lowest among the forges. */
enum { LONGEST_MARKDOWN = 64000 };

void diff_text(Buf *out, const FleetDiff *diff, bool colour);
/* A line for each object, with the numbers of lines added and removed. */
void diff_stat(Buf *out, const FleetDiff *diff);
/* A folded section for each group, in at most `most_bytes`, with a count of what did not fit. With `stat`, a
 * list without the lines. */
void diff_markdown(Buf *out, const FleetDiff *diff, bool stat, size_t most_bytes);
