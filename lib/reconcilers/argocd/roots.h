/* Finding the Applications and ApplicationSets that people apply by hand, and that no owner in git applies.
 *
 * Git does not say which of those run, nor which repoURL means this repository. So each is tried as a root,
 * and judged by what it then renders. docs/argocd.md has the rules. */
#pragma once

#include "render/clusters.h"

void argo_find_roots(FleetRender *render);
bool argo_has_root_at(FleetRender *render, const char *text);
bool argo_may_move_roots(Arena *arena, FileChange edit, bool is_read);
