#include "reconcilers/argocd/argocd.h"

#define GROUP_ARGO "argoproj.io"

const Reconciler application_reconciler = {
    .group = GROUP_ARGO,
    .kind = "Application",
    .tool = "Argo CD",
    .mode = APPLIED_BY_CONTROLLER,
    .unseen = "custody does not render what Argo CD applies",
};

const Reconciler application_set_reconciler = {
    .group = GROUP_ARGO,
    .kind = "ApplicationSet",
    .tool = "Argo CD",
    .mode = APPLIED_BY_CONTROLLER,
    .unseen = "custody does not render what Argo CD applies",
};
