/* Hand-over: what the daemon asks of the clusters that have a kubeconfig. Every step is in the
 * ledger before it is taken, so any call may be killed and made again.
 *
 * The calls that reach a cluster block, and need the workspace's ledger open for writing. */
#pragma once

#include "base/diagnosis.h"
#include "ledger/handovers.h"
#include "plan/plan.h"
#include "workspace/workspace.h"

/* Pins what `plan` needs pinned in the clusters that may read `mirror`. The daemon calls it with the
 * plan from each commit that Flux may be running, before it sends `ref` (for a deletion, with the id
 * that it had). On failure the ref is held, and `err` says why. An object that is not worth a hold
 * only adds its error to `skipped`, in the arena of `err`. */
bool handover_pin(Workspace *workspace, const MirrorConfig *mirror, Ref ref, const Plan *plan,
                  Strings *skipped, Error *err);

/* Unpins what is safe to unpin, and records what each cluster has applied. `shown` are the refs
 * that clusters follow, as `mirror` holds them. `*waiting` is set while a later call has more to do. */
bool handover_advance(Workspace *workspace, const MirrorConfig *mirror, const Refs *shown, bool *waiting,
                      Error *err);

/* Whether the protection that `commit` brings is seen live, for every one of `regressions`
 * (plan_regressions). False where a cluster cannot be asked. */
bool handover_protection_live(Workspace *workspace, const char *ref, const char *commit,
                              const Changes *regressions);

/* Tries each kubeconfig, and each permission that custody would use through it. `fleet` is the
 * deploy branch's, or NULL if there is none. */
void handover_diagnose(Arena *arena, Workspace *workspace, const Fleet *fleet, Diagnoses *diagnoses);
