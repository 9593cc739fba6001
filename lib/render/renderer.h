/* The renderer's memory, for the files of this module: whatever is worth making only once for all
 * the fleets of a store. */
#pragma once

#include "builder/builder.h"
#include "render/render.h"
#include "snapshot/ignore.h"

/* What making one fleet took from the contents of files, for render/revise.h. */
typedef struct {
    VEC(const ReadSet *) renders; /* once the fleet is made, only those that are no owner's */
    Map consulted;                /* the site_keys of the objects that were looked up */
    bool generates;               /* an ArtifactGenerator ran, which may read files by itself */
} Trace;

struct Renderer {
    Arena *arena;
    Store *store;
    const Config *config;
    const Repo *repo;
    Trace *trace;     /* of the fleet that is being made, or NULL */
    Map renders;      /* of the inventories of one recipe */
    Map spec_digests; /* of Digest, by the address of the spec */
    Map instances;    /* of Root, by the address of a FluxInstance's spec */
    Map rescoped;     /* of Inventory, for render/scopes.h */
    Map artifacts;    /* of Snapshot, for sources/artifact.h */
    Map ignore_files; /* of IgnoreRules, by tree */
    Map commits;      /* of Snapshot */
    Map fleets;       /* of FluxFleet, by the address of the Fleet */
    Map repos;        /* of Repo, by path */
};

/* recipe_render, unless an earlier result still holds. `source` only narrows the search. */
const Inventory *renderer_inventory(Renderer *renderer, const Recipe *recipe, const char *source,
                                    const Snapshot *artifact);
