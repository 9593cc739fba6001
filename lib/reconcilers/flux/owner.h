/* From a Flux Kustomization to an owner with its inventory. */
#pragma once

#include "sources/sources.h"

/* Every Owner of kind OWNER_FLUX is the start of one of these. */
typedef struct {
    Owner owner;
    Recipe recipe;
    const char *site;   /* the cluster whose Flux runs it */
    Strings unresolved; /* variables in its spec that its parent had to leave as text */
    int depth;
} FluxOwner;

/* `parent` is NULL for a root. */
FluxOwner *owner_new(Arena *arena, const Cluster *cluster, const FluxOwner *parent, const Object *definition);
/* Whether its source and all that it takes variables from have been rendered. */
bool owner_is_ready(const FluxOwner *owner, const Sources *sources);
/* Sets its recipe and inventory. `configured` holds the variables from the config. */
void owner_render(FluxOwner *owner, Sources *sources, const Map *configured);
/* Whether the Flux version, found after it was rendered, would change its inventory. */
bool owner_outdated_by_version(const FluxOwner *owner);
/* What its recipe makes of its source as `sources` has it. */
const Inventory *owner_inventory(const FluxOwner *owner, Sources *sources);
