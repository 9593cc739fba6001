/* Hiding Secret values in manifests that are about to be compared and shown. */
#pragma once

#include "yaml/node.h"

/* Returns a copy of `manifest` without the values of any Secret in it or patched by it, and without
 * `secrets`, wherever variables have put them. A hidden value that differs from its counterpart in
 * `earlier`, which may be NULL, says so. */
Node *mask_manifest(Arena *arena, const Node *manifest, const Node *earlier, const Strings *secrets);
const char *mask_text(Arena *arena, const char *text, const Strings *secrets);
