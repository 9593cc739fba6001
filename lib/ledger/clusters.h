/* The ledger's clusters. Each has an id that outlasts its names and roots, so its history stays one when it
 * is renamed or repointed. */
#pragma once

#include "base/clock.h"
#include "ledger/ledger.h"
#include "model/verdict.h"

/* A cluster as one fleet shows it. All is NULL if the fleet lacks it. */
typedef struct {
    const char *name, *root;
    const char *branch; /* that its root follows; "" for tags */
} ClusterSide;

/* A cluster before and after a push. */
typedef struct {
    ClusterSide before, after;
    const char *next_name; /* its name once the push has landed; NULL if it leaves */
} ClusterStep;

typedef VEC(ClusterStep) ClusterSteps;

/* Returns a step for each cluster on either side of a push to `ref`. The steps own their texts. */
ClusterSteps cluster_steps_of_plan(Arena *arena, const Plan *plan, const char *ref);
/* The same for a fleet that stays as it is. */
ClusterSteps cluster_steps_of_fleet(Arena *arena, const Fleet *fleet, const char *ref);

/* Whether the ledger's names were compared with the config that has this digest, and have not changed since.
 */
bool ledger_knows_config(Ledger *ledger, const char *digest);
void ledger_note_config(Ledger *ledger, const char *digest);
/* Takes names and roots from what is deployed on `ref`, with no push. Needs an open transaction. */
void ledger_adopt_clusters(Ledger *ledger, const char *ref, const ClusterSteps *steps);
/* Joins the clusters of an import, which has reached the present, to those of today. Needs an open
 * transaction. */
void ledger_join_past(Ledger *ledger);

/* Returns the current name of the cluster that has `name`, else of the one that had it last, else `name`. */
const char *ledger_current_name(Arena *arena, Ledger *ledger, const char *name);
/* Returns the name that `steps` use, by each current or earlier name that the ledger has for those clusters.
 */
Map ledger_names_in(Arena *arena, Ledger *ledger, const ClusterSteps *steps);
/* Returns `name` as such a map has it, with any "+NAMESPACE/SECRET" kept; NULL if the map lacks it. */
const char *cluster_name_translate(Arena *arena, const Map *names, const char *name);
/* Rewrites each @CLUSTER to the name that the verdict's findings use. A grant stays with the cluster that it
 * was given for, whichever has that name by now. */
bool ledger_translate_allowances(Arena *arena, Ledger *ledger, Verdict *verdict, Error *err);
