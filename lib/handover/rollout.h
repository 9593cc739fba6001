/* Rollouts: how far a cluster has got with the commit on its mirror. */
#pragma once

#include "handover/handover.h"
#include "handover/live_cluster.h"

/* Sets the state and message from the live cluster. Returns false if nothing in it follows the ref. */
bool rollout_assess(const LiveCluster *seen, Rollout *rollout);

/* Returns the last record for a cluster; NULL if there is none. */
const Rollout *rollout_find(const Rollouts *rollouts, const char *cluster);

/* Adds a row unless `last`, which may be NULL, says the same. */
bool rollout_record(Ledger *ledger, const char *mirror, const char *ref, const Rollout *rollout,
                    const Rollout *last, Error *err);
