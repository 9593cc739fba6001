/* Checking kustomize's own files against the keys and types that it knows. The result is a tree
 * that the rest of the module can read without further checks. */
#pragma once

#include "yaml/node.h"

typedef enum {
    SHAPE_ANY,
    SHAPE_STRING,
    SHAPE_BOOL,
    SHAPE_INT,
    SHAPE_STRING_MAP,

    SHAPE_KUSTOMIZATION, /* this and all that follow are maps with known keys */
    SHAPE_METADATA,
    SHAPE_GVK,
    SHAPE_ID,
    SHAPE_SELECTOR,
    SHAPE_FIELD_SPEC,
    SHAPE_LABEL,
    SHAPE_PATCH,
    SHAPE_PATCH_OPTIONS,
    SHAPE_IMAGE,
    SHAPE_REPLICA,
    SHAPE_REPLACEMENT,
    SHAPE_REPLACEMENT_ENTRY,
    SHAPE_SOURCE,
    SHAPE_TARGET,
    SHAPE_FIELD_OPTIONS,
    SHAPE_VAR,
    SHAPE_VAR_OBJECT,
    SHAPE_VAR_FIELD,
    SHAPE_SORT,
    SHAPE_LEGACY_SORT,
    SHAPE_CONFIG_MAP,
    SHAPE_SECRET,
    SHAPE_GENERATOR_OPTIONS,
    SHAPE_HELM_GLOBALS,
    SHAPE_CONFIGURATION,
    SHAPE_NAME_REFERENCE,

    SHAPE_GENERATOR_PLUGIN,
    SHAPE_IAM_PLUGIN,
    SHAPE_IAM_ACCOUNT,
    SHAPE_FIELDS_PLUGIN,
    SHAPE_PATCH_PLUGIN,
    SHAPE_REPLACEMENT_PLUGIN,
    SHAPE_VALUE_PLUGIN,
    SHAPE_VALUE_TARGET,
} Shape;

enum {
    SHAPE_SKIP_UNKNOWN = 1 << 0, /* an unknown key is dropped */
    SHAPE_COERCE = 1 << 1,       /* a number or boolean counts as a string */
    SHAPE_LENIENT = SHAPE_SKIP_UNKNOWN | SHAPE_COERCE,
    SHAPE_LIST = 1 << 2, /* the node is a list of the shape */
};

/* Returns a copy of `node` whose keys have their proper case (kustomize ignores it) and no null values.
 * `what` names the node in messages. */
Node *shape_read(Arena *arena, const Node *node, Shape shape, unsigned flags, const char *what, Error *err);
