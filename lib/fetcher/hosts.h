/* Where the large public registries, and GitHub's releases, send a client for tokens and downloads. An
 * entry of charts.allow implies these, so that an admin need not find them out. docs/charts.md lists them. */
#pragma once

#include "base/str.h"

/* Whether a client that may ask `from` may follow it to `url`. Both are in normal form. */
bool hosts_imply(Arena *arena, const char *from, const char *url);

/* Returns the URL below which the manifests, blobs and tags of an oci:// repository lie, without a final
 * slash. `scheme` is https or http. */
const char *hosts_registry_api(Arena *arena, const char *repository, const char *scheme);
