/* Kubernetes' label selectors in their structured form: matchLabels and matchExpressions. */
#pragma once

#include "yaml/node.h"

/* An empty or NULL selector matches everything, and an unknown operator nothing. `labels` may be NULL. */
bool labels_match(const Node *selector, const Node *labels);
