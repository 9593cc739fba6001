/* An object as admission sees it: decoded, with the API server's defaults, and encoded again.
 *
 * For Kubernetes' own kinds that is a trip through Go structs, so `hostNetwork: false` disappears,
 * `resources: {}` appears, and `cpu: 0.5` becomes "500m". Whatever custody cannot work out is marked:
 * NODE_UNKNOWN on a value that may be anything or absent, and NODE_OPEN on a map or a list to which the
 * server may add. */
#pragma once

#include "openapi/catalog.h"

/* Changes `manifest`, which must be a clone. `is_live`: it has been in the cluster, where controllers add
 * to it. */
void admission_apply_defaults(Arena *arena, const KindSchema *kind, Identity id, bool is_live,
                              Node *manifest);

/* If git does not show the map under `key`, puts an open one there, to which entries can be added. */
void admission_open_unknown(Arena *arena, Node *parent, const char *key);
