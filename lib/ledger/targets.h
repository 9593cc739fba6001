/* The rows that tie the record to its clusters, for the files of this module. A target is where objects are
 * applied: a cluster, or one that it reaches through a kubeconfig, which is named "home+NAMESPACE/SECRET".
 * Failures stick, as in ledger/sql.h. */
#pragma once

#include "ledger/clusters.h"
#include "ledger/sql.h"

/* The targets of one push, by the names that it uses. */
typedef struct {
    Arena *arena;
    Ledger *ledger;
    bool past;    /* the push is imported */
    bool may_add; /* the push may land, so a cluster that is unknown gets an id */
    Map clusters; /* of int64_t: each cluster's id, or 0 */
    Map found;    /* of int64_t: the answers of target_of */
} Targets;

/* Fills `targets->clusters`, and notes what the push will change if it lands. */
void clusters_record(Targets *targets, int64_t push, const char *ref, const ClusterSteps *steps);
/* Applies what was noted for the push. */
void clusters_land(Ledger *ledger, int64_t push);

/* Returns the target that the push calls `name`; 0 if there is none, or `name` is NULL. */
int64_t target_of(Targets *targets, const char *name);
/* Returns the target that has `name` now, else the one that had it last, else 0. */
int64_t target_named(Ledger *ledger, const char *name);
/* Returns the value for `name`, or for the part of it before a "+". `*suffix` is the rest. */
void *cluster_name_find(Arena *arena, const Map *by_name, const char *name, const char **suffix);

/* Returns the id of a new cluster, which has no root and no claim to its name yet. */
int64_t cluster_add(Ledger *ledger, const char *name, bool past);
void cluster_rename(Ledger *ledger, int64_t cluster, const char *name, Millis time);
/* Renames each other cluster that has this one's name, so that a name always means one cluster. */
void cluster_claim_name(Ledger *ledger, int64_t cluster);
/* Makes the history of `from` part of that of `into`. With a `suffix`, `from` was reached through `into`. */
void cluster_join(Ledger *ledger, int64_t from, int64_t into, const char *suffix);

typedef VEC(int64_t) RowIds;

/* Returns the first column of all rows. */
RowIds read_ids(Arena *arena, Rows *row);
