/* The move table: what Flux's kustomize-controller does to an object that leaves a Kustomization.
 *
 * One rule lies behind every row. The object dies if its old owner, pruning or being deleted,
 * finds it still labelled as its own and not pinned. docs/reference/move-table.md has the rows. */
#pragma once

#include "plan/planner.h"

/* OUTCOME_NONE for an object that stays with its owner and is never at risk. */
Fate flux_fate(Planner *planner, const Departure *departure);

/* Whether deleting the Kustomization deletes what it holds. */
bool flux_finalizer_deletes(const Owner *owner);
/* Whether Flux leaves the labels of an existing object alone when `copy` is its manifest. */
bool flux_skips_apply(const Object *copy);
