/* Patches in their three spellings: reading them, finding their targets, and applying them. */
#pragma once

#include "kustomize/layer.h"

/* An entry of `patches`: strategic merge or JSON, as its text shows. */
bool patch_apply(const Layer *layer, const Node *entry);
/* An entry of `patchesJson6902`, with its operations under `text_key` or in the file at `path`. */
bool patch_apply_json(const Layer *layer, const Node *entry, const char *text_key);
/* All of `patchesStrategicMerge`: strings that are paths or patches. `text` may be NULL. */
bool patch_apply_merges(const Layer *layer, const Node *entries, const Node *text, Location at);
