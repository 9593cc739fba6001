/* AppProjects, as far as they decide whether Argo CD runs an Application at all. One outside Argo CD's own
 * namespace runs only if its project lists that namespace under sourceNamespaces. */
#pragma once

#include "model/owner_index.h"

/* Those that git shows in a cluster, which may be NULL. */
OwnedObjects projects_of(Arena *arena, const Cluster *cluster);
/* The project among them that does not admit the Application `owner`. NULL for any other owner, and where
 * git suggests that its namespace has an Argo CD of its own. */
const Object *project_against(const OwnedObjects *projects, const Owner *owner);
