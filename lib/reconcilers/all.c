/* Every kind of owner. */
#include "reconcilers/argocd/argocd.h"
#include "reconcilers/flux/flux.h"
#include "reconcilers/helm/release.h"
#include "reconcilers/kpt/kpt.h"
#include "reconcilers/operator/operator.h"
#include "reconcilers/plain/plain.h"

/* Plain manifests come last: they are those that no other has taken. */
const Reconciler *const all_reconcilers[] = {
    &flux_reconciler,          &helm_reconciler,        &resource_set_reconciler,
    &flux_instance_reconciler, &application_reconciler, &application_set_reconciler,
    &kpt_reconciler,           &plain_reconciler,       NULL};
_Static_assert(COUNT_OF(all_reconcilers) <= MOST_RECONCILERS, "Coverage has a count for each");
