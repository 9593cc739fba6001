/* Rollouts: how far a cluster has got with the commit on its mirror. */
#pragma once

#include "handover/handover.h"
#include "handover/survey.h"

/* Sets the state and message from a survey. False if nothing in the cluster follows its ref. */
bool rollout_assess(const Survey *survey, Rollout *rollout);

/* The last record for a cluster; NULL if there is none. */
const Rollout *rollout_find(const Rollouts *rollouts, const char *cluster);

/* Adds a row unless `last`, which may be NULL, says the same. */
bool rollout_record(Ledger *ledger, const char *mirror, const char *ref, const Rollout *rollout,
                    const Rollout *last, Error *err);
