/* What the API server's code, and the admission plugins that are on by default, do to Kubernetes' own kinds
 * beyond what their schemas say. Private to lib/admission. */
#pragma once

#include "model/identity.h"

/* Whether all the kind's defaults are known, so that a field which gets none stays absent. */
bool native_is_known(Identity id, const char *api_version);

typedef enum { ZERO_IS_KEPT, ZERO_IS_DROPPED, ZERO_IS_UNKNOWN } ZeroFate;

/* What becomes of a field that is written as false, 0 or "". `parent` is the key above it. */
ZeroFate native_zero_fate(const char *parent, const char *key);
/* Whether the schema's default for a field only says what its absence means, and is never written. */
bool native_default_is_implied(const char *parent, const char *key);
/* Adds the defaults that the schema lacks. */
void native_complete(Arena *arena, Identity id, bool is_live, Node *manifest);

/* A value that may be anything, or absent. */
Node *unknown_node(Arena *arena);
/* Sets the value at `path` unless there is one. In the path, `[]` after a key stands for each entry of a
 * list, and nothing is set below a missing parent. `value` is a scalar, "{}", or "?" for an unknown. */
void set_default(Arena *arena, Node *node, const char *path, const char *value);
