/* A push that deletes the files of `flux bootstrap` deletes Flux: its Namespace, each of its
 * CustomResourceDefinitions, and the root. That is one problem, and gets one finding. */
#pragma once

#include "checks/check.h"

/* Whether the change is a loss that the finding for its cluster covers. */
bool is_loss_of_flux(Inspection *inspection, const Change *change);
/* Reports that finding, for each cluster that loses its Flux. */
void report_loss_of_flux(Inspection *inspection);
