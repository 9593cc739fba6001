/* What the rules ask about Helm releases: how much of one is in sight, and what is guessed of the rest. */
#pragma once

#include "checks/check.h"
#include "openapi/problem.h"
#include "reconcilers/argocd/orders.h"
#include "reconcilers/helm/release.h"

/* Whether a release's inventory has every object of it that could hold state. `release` may be NULL. */
bool shows_all_state(Inspection *inspection, const Owner *release);
/* The claims that a HelmRelease's values seem to ask for. There are none if its inventory shows as many.
 * `holder` is any owner of its cluster. */
HelmClaims guessed_claims(Arena *arena, const Owner *holder, const Object *release);
/* The charts that deleting `definition` takes with it unseen: none unless it is an Application that cascades.
 */
UnseenCharts charts_lost_unseen(Arena *arena, const Owner *holder, const Object *definition);
/* The claims that the values of those charts seem to ask for. */
HelmClaims claims_lost_unseen(Arena *arena, const Owner *holder, const Object *definition);
/* Turns the finding for an update that is refused into one for the uninstall that then follows. */
void add_uninstall(Inspection *inspection, Finding *finding, const Change *change,
                   const SchemaProblem *problem);
