/* Rendering a fleet: each reconciler finds its roots, and then one loop renders an owner, takes each of
 * its objects that defines another owner, and repeats. */
#pragma once

#include "charts/charts.h"
#include "config/config.h"
#include "git/ref_list.h"
#include "model/reconciler.h"

/* Remembers its renders, so an owner whose spec, variables and read set are unchanged is rendered
 * once for all the snapshots that it is given. Fleets live as long as the store. */
typedef struct Renderer Renderer;

/* `repo` is NULL for a plain directory. */
Renderer *renderer_new(Store *store, const Config *config, const Repo *repo);
/* Gives it the remote charts, which have to outlive it. Without them, no such chart is allowed. */
void renderer_use_charts(Renderer *renderer, ChartSet *charts);

/* One of a fleet's `sources`, when the fleet is rendered for its sake. */
typedef struct {
    const char *fleet; /* the tenant's name for the fleet: the clusters are named FLEET:NAME */
    const Repo *repo;
    const Snapshot *tree; /* NULL if `ref` does not exist */
    const char *ref;      /* NULL: `tree` is whatever branch or tag a source selects */
    Refs moved;
} Tenant;

typedef struct {
    const Snapshot *tree; /* where roots are looked for */
    /* The ref that `tree` stands for. A source that selects another existing ref of this
     * repository gets that ref's tree. NULL: `tree` is whatever each root follows. */
    const char *ref;
    Refs moved;    /* other refs as they are to be taken; a NULL id hides the ref. See ref_of_other */
    Strings roots; /* in place of config and discovery */
    /* The fleet that this one replaces and will be compared with, or NULL. Its clusters keep their
     * ids and names, and are still rendered while their paths exist, so that a push hides nothing by
     * changing a root or dropping the evidence for it. */
    const Fleet *previous;
    const Tenant *tenant; /* if set, the fleet's followed_refs are the tenant's */
    bool is_tenant;       /* some fleet applies this repository, so only a sure root makes a cluster */
} RenderRequest;

/* Faults in the repository do not fail: they become failed inventories. */
const Fleet *render_fleet(Renderer *renderer, const RenderRequest *request);

/* The inventory that a controller's owner, with the spec and variables that it has, makes of the files
 * of the `later` fleet. Of a fleet that this renderer did not make, only the snapshot counts. */
const Inventory *render_old_spec(Renderer *renderer, const Owner *owner, const Fleet *later);
/* A copy of an owner, of `later` or of an earlier fleet, with the inventory and the source that it has
 * while the sources in `old` still have those definitions, and already fetch the files of `later`. */
const Owner *render_old_sources(Renderer *renderer, const Owner *owner, const Objects *old,
                                const Fleet *later);
/* The owner that `definition` makes below `parent`, which is of an earlier fleet, with what it
 * renders from the files of `later`. */
const Owner *render_transient(Renderer *renderer, const Owner *parent, const Object *definition,
                              const Fleet *later);
