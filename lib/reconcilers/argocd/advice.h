/* What findings say about Applications and ApplicationSets, in Argo CD's words. model/reconciler.h
 * describes each function. */
#pragma once

#include "reconcilers/argocd/argocd.h"

/* Each option stops only one of the two ways of deleting. */
#define ARGO_PROTECTION ARGO_SYNC_OPTIONS ": Prune=false,Delete=false"

const char *application_describe(Arena *arena, const Owner *owner);
const char *application_explain(Reason reason);
Advice application_protect(Arena *arena, const Plan *plan, const Change *change, const char *step);
Advice application_spare_objects(Arena *arena, const Change *change, const char *step);

const char *application_set_describe(Arena *arena, const Owner *owner);
const char *application_set_explain(Reason reason);
Advice application_set_protect(Arena *arena, const Plan *plan, const Change *change, const char *step);
Advice application_set_spare_objects(Arena *arena, const Change *change, const char *step);

const char *argo_remedy(const Owner *owner, const Remark *remark);
