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

/* The workspace's config, with the stateful kinds and schemas of the fleets that read it. Its
 * digest changes with their configs and live commits. */
const Config *tenancy_config(Workspace *workspace);

/* Merges in, by time, the last `most` deployments of each fleet that reads the repository and of
 * each of its tenants. Their refs are named by ref_of_other. */
void tenancy_add_deployments(Arena *arena, Workspace *workspace, int64_t most, Deployments *deployments);
