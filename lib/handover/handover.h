/* Hand-over: what the daemon asks of the clusters that have a kubeconfig. Every step is in the
 * ledger before it is taken, so any call may be killed and made again. */
#pragma once

#include "judge/workspace.h"
#include "plan/plan.h"

/* Pins what `plan` needs pinned in the clusters that read `mirror`. The daemon calls it with the
 * plan from each commit that Flux may be running to `commit`, before it sends `commit`. On
 * failure the commit is held, and `err` says why. */
bool handover_pin(Workspace *workspace, const MirrorConfig *mirror, const char *ref, const char *commit,
                  const Plan *plan, Error *err);

/* Unpins what is safe to unpin, and records what each cluster has applied, given that `mirror`
 * holds `commit`. `*waiting` is set while a later call has more to do. */
bool handover_advance(Workspace *workspace, const MirrorConfig *mirror, const char *ref, const char *commit,
                      bool *waiting, Error *err);

/* Whether the protection that `commit` brings is seen live, for every one of `regressions`
 * (plan_regressions). False where a cluster cannot be asked. */
bool handover_protection_live(Workspace *workspace, const char *ref, const char *commit,
                              const Changes *regressions);
