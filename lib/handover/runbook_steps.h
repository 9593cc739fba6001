/* The single steps of a runbook: in the ledger and in the cluster. */
#pragma once

#include "handover/runbook.h"
#include "ledger/handovers.h"

/* Records the step once, however often it is retried. `owner` may be NULL. */
bool runbook_record_step(const Runbook *runbook, const char *step, const char *owner, Error *err);

/* An owner that no longer exists needs neither suspending nor resuming. */
bool runbook_set_suspended(const Runbook *runbook, const char *owner, bool suspended, bool dry_run,
                           Error *err);
bool runbook_set_labels(const Runbook *runbook, const char *owner, bool dry_run, Error *err);
