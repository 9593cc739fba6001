/* Fleets from one-line sketches, rendered by the real renderer, for tests of plans and checks.
 *
 * A sketch lists directories and what is in them. The cluster's root applies the directory `root`:
 *
 *     root: A(a) B(b,waits=A); a: x y(pin); b:
 *
 * A capital letter is a Flux Kustomization, with its path and then any of: noprune, suspend,
 * orphan, delete (deletion policies), waits=B, expr=B (dependsOn with a readyExpr), other (a second
 * source object), foreign (a source elsewhere), remote (kubeConfig). `self` is the root's own
 * Kustomization and takes the same options. `ns` is the Namespace of all that follows, `crd` the
 * definition of the Widget `widget`, `broken` a file that does not parse, and any other word a
 * claim. Any object may be marked: pin, once (IfNotPresent) or off (reconcile: disabled). */
#pragma once

#include "plan/plan.h"
#include "render/render.h"

/* `held` shows what dormant owners last applied. If it is NULL, history does not show that. */
const Plan *sketch_plan(const char *held, const char *before, const char *after);
/* The same for fleets that `renderer` made. */
const Plan *plan_between(Renderer *renderer, const Fleet *held, const Fleet *before, const Fleet *after);
/* "x moved kept; A removed deleted with x y": every change but creations and plain updates. */
const char *plan_summary(const Plan *plan);
