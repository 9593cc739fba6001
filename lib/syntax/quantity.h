/* Kubernetes' quantities: 100m, 1.5Gi, 2e3. */
#pragma once

#include "yaml/node.h"

/* Arenas align to eight bytes only. */
typedef __int128 QuantityNanos __attribute__((aligned(8)));

typedef struct {
    double approximate;
    /* Whether `nanos` holds the value, which takes one below 10^29 with no more than 27 digits. */
    bool exact;
    QuantityNanos nanos; /* billionths, rounded away from zero as Kubernetes does */
    /* Whether Kubernetes keeps it as an integer. That goes by its spelling: 1 is one, and 1000m is not. */
    bool integral;
} Quantity;

bool quantity_parse(Bytes text, Quantity *quantity);
/* Reads a number, or a string that is a quantity, with spaces around it or not. */
bool quantity_of(const Node *node, double *value);
/* The spelling in which Kubernetes stores a quantity: 0.5 becomes 500m, and 1024Mi becomes 1Gi. NULL where
 * that is not certain. */
const char *quantity_canonical(Arena *arena, const char *text);
/* Like strcmp. Spellings of one quantity are equal in spite of rounding. */
int quantity_compare(double a, double b);
