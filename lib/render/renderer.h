/* The renderer's memory, for the render loop and the reconcilers: whatever is worth making only once
 * for all the fleets of a store. */
#pragma once

#include "render/render.h"

/* What making one fleet took from the contents of files, for render/revise.h. */
typedef struct {
    VEC(const ReadSet *) renders; /* once the fleet is made, only those that are no owner's */
    Map consulted;                /* the index keys that were looked up */
    bool incomplete;              /* something read files by itself, which `renders` does not show */
} RenderTrace;

struct Renderer {
    Arena *arena;
    Store *store;
    const Config *config;
    const Repo *repo;
    ChartSet *charts;
    RenderTrace *trace; /* of the fleet that is being made, or NULL */
    Map renders;        /* of the inventories of one InventoryJob.key */
    PointerMap fleets;  /* of FleetRender, by Fleet */
    Map memos;          /* see renderer_memo */

    /* For render/ahead.h. */
    size_t runs;       /* of jobs */
    Bytes from_worker; /* the results for the owner in hand */
    Buf *for_parent;   /* set in a worker */
};

/* A map that lasts as long as the renderer, for whoever asks under that name. */
Map *renderer_memo(Renderer *renderer, const char *name);
/* Returns such a map with addresses as keys. Its name must differ from those of the others. */
PointerMap *renderer_memo_by_address(Renderer *renderer, const char *name);

/* Making one inventory: a pure function of a spec and of files. */
typedef struct {
    const void *spec; /* lasts as long as the renderer */
    Digest key;       /* covers all of the spec that can show in the inventory */
    const char *path; /* what it builds, for messages */
    bool has_secrets; /* the inventory may hold values from Secrets, and is never stored */
    /* The inventory, with its read set, in a child of `parent`. It may share objects with `earlier`,
     * which may be NULL. */
    const Inventory *(*run)(Arena *parent, const void *spec, const Snapshot *files, const Inventory *earlier);
} InventoryJob;

/* Runs the job, unless the read set of an earlier result, in memory or in the cache, still holds. */
const Inventory *renderer_inventory(Renderer *renderer, const InventoryJob *job, const Snapshot *files);
