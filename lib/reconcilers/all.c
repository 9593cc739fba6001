/* Every kind of owner. */
#include "reconcilers/flux/flux.h"
#include "reconcilers/helm/release.h"
#include "reconcilers/kpt/kpt.h"
#include "reconcilers/plain/plain.h"

/* Plain manifests come last: they are those that no other has taken. */
const Reconciler *const all_reconcilers[] = {&flux_reconciler, &helm_reconciler, &kpt_reconciler,
                                             &plain_reconciler, NULL};
