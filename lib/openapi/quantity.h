/* Kubernetes' quantities: 100m, 1.5Gi, 2e3. */
#pragma once

#include "yaml/node.h"

/* Reads a number, or a string that is a quantity. */
bool quantity_of(const Node *node, double *value);
/* Like strcmp. Spellings of one quantity are equal in spite of rounding. */
int quantity_compare(double a, double b);
