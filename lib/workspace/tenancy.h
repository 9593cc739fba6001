/* Repositories that read each other. A fleet lists a tenant under `sources`, and the tenant names
 * the fleet under `read_by`; both are the server's config, so no push can make or break the link.
 *
 * A tenant's commit is rendered as part of each such fleet's live commit, and the pushes to either
 * belong to the past of both. */
#pragma once

#include "ledger/pushes.h"
#include "workspace/workspace.h"

/* The entry of the fleet's `sources` that stands for the repository, or NULL. */
const SourceConfig *tenancy_listing(const Workspace *fleet, const Repo *tenant);
/* Whether the tenant's `read_by` names the repository. */
bool tenancy_is_named(const Workspace *tenant, const Repo *fleet);

/* Opens the fleets that read the repository, once. The functions below do so too, and abandon the
 * work if it fails. */
bool tenancy_open(Workspace *workspace, Error *err);
/* Whether any fleet does. */
bool tenancy_exists(Workspace *workspace);

/* The repository's own clusters, joined by those of the fleets that read it. `request` is as for
 * workspace_render. */
const Fleet *tenancy_render(Workspace *workspace, const RenderRequest *request, const Fleet *own);

/* The renderer that made an owner, and the part of another fleet that the same one made. */
typedef struct {
    Renderer *renderer;
    const Fleet *fleet;
} Counterpart;

Counterpart tenancy_counterpart(Workspace *workspace, const Owner *owner, const Fleet *other);

/* The workspace's config, with the stateful kinds, protected objects and schemas of the fleets that read it.
 * Its digest changes with their configs and live commits. */
const Config *tenancy_config(Workspace *workspace);

/* Whether the cluster gets this repository's commits from the mirror: by its root's URL or, if it is a
 * fleet's, by every URL under which that fleet lists this repository. */
bool tenancy_reads_mirror(Workspace *workspace, const Cluster *cluster, const MirrorConfig *mirror);
bool tenancy_reads_any_mirror(Workspace *workspace, const Cluster *cluster);

/* `url` is the one by which this repository reads `other`, a tenant; NULL if `other` is a fleet. A tenant is
 * closed after the call. */
typedef bool (*LinkedVisitor)(void *context, Workspace *other, const char *url, Error *err);

/* Visits each guarded fleet that reads the repository, and each of its guarded tenants, with its ledger
 * open. A tenant that is out of order is passed over, as it must not stop the fleet's pushes. */
bool tenancy_each_linked(Workspace *workspace, LinkedVisitor visit, void *context, Error *err);
