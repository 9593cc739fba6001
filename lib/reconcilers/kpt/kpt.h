/* Packages with an inventory, as owners of what `kpt live apply` would apply. */
#pragma once

#include "render/render.h"

/* Adds them to a fleet that flux_render has just made. Git does not say where a package is applied:
 * it joins the cluster that its Kptfile's annotation names, else the only Flux cluster, else one
 * that is called "kpt". */
void kpt_add_owners(Renderer *renderer, Fleet *fleet);
