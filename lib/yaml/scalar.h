/* What an unquoted scalar means. Kubernetes' tools use two dialects, and Flux uses both. */
#pragma once

#include "yaml/node.h"

typedef enum {
    DIALECT_KUSTOMIZE, /* go-yaml v3: only true and false are booleans, and dates are timestamps */
    DIALECT_KUBECTL,   /* go-yaml v2, YAML 1.1: yes, no, on, off, y and n are booleans too */
} Dialect;

NodeKind scalar_kind(const char *text, Dialect dialect);

/* A scalar's value as JSON spells it, without quotes: 0x1F is 31, 1.10 is 1.1, True is true,
 * and a date gains its time. */
const char *scalar_canonical(Arena *arena, const Node *scalar);

/* Returns "true" or "false" for a word that only DIALECT_KUBECTL takes for a boolean, else NULL. */
const char *scalar_old_boolean(const char *text);

/* Returns the shortest digits that read back as `value`, with an exponent only outside the given range. */
const char *scalar_format_float(Arena *arena, double value, int least_exponent, int greatest_exponent);
