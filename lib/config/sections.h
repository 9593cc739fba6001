/* The readers of the config's larger sections. Private to lib/config. */
#pragma once

#include "config/config.h"
#include "config/reader.h"

/* Anyone who can push writes .custody.yaml, so it may not name a file on the server. */
typedef enum { LAYOUT_OF_SERVER, LAYOUT_OF_REPOSITORY } LayoutAuthor;

#define LAYOUT_KEYS "clusters", "artifacts", "vars", "unapplied", "argocd"
#define SERVER_KEYS                                                                                          \
    "branches", "sources", "read_by", "schemas", "policy", "on_error", "limits", "repositories", "mirrors",  \
        "daemon", "functions", "charts", "web"

Layout layout_read(ConfigReader *reader, const Node *top, LayoutAuthor author);
/* Sets the config's policy and cluster_policies. */
void policies_read(ConfigReader *reader, const Node *top, Config *config);
