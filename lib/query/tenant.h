/* What a tenant may be shown. Its commit is rendered as part of the fleets that read it, so its Fleet has all
 * of their objects too. */
#pragma once

#include "workspace/workspace.h"

/* Returns `fleet` less every object that would be there if the repository were empty, and less the owners
 * that have no other. For a repository that is no tenant, returns `fleet` itself. */
const Fleet *fleet_of_tenant(Workspace *workspace, const Fleet *fleet);
