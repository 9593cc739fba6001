/* Which kinds are cluster-scoped in a real cluster. An object's identity depends on it. */
#pragma once

typedef enum { SCOPE_UNKNOWN, SCOPE_NAMESPACED, SCOPE_CLUSTER } Scope;

/* For Kubernetes' own kinds, Flux's, and those of common operators whose CRDs come by Helm. */
Scope openapi_scope(const char *group, const char *kind);
