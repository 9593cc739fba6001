/* Reading what a kustomization names. Nothing outside the snapshot is ever read. */
#pragma once

#include "kustomize/layer.h"

typedef enum { INPUT_FILE = 1 << 0, INPUT_DIR = 1 << 1 } InputKind;

typedef struct {
    const Entry *entry; /* NULL if it is outside git */
    const char *path;
} KustomizeInput;

/* Finds what the string `reference` names, which must be of one of the `kinds`, and records the
 * inclusion. If it is outside git, that is noted with the given `reach`. */
bool input_find(const Layer *layer, const Node *reference, unsigned kinds, Unseen reach,
                KustomizeInput *input);
void input_record(const Layer *layer, const Entry *entry, Location from);

Bytes input_bytes(const Layer *layer, const KustomizeInput *file);
/* Returns the first document of a file that configures kustomize, read as YAML 1.1. */
Node *input_config(const Layer *layer, const KustomizeInput *file);
/* Like input_config, for text. What starts like JSON must be JSON if `strict_json` is set. */
Node *input_parse_config(const Layer *layer, Bytes text, Location origin, bool strict_json);

/* The objects of a file, with lists flattened. They are shared: clone before changing one. */
bool input_objects(const Layer *layer, const KustomizeInput *file, Nodes *objects);
/* `flags` are those of yaml/read.h. */
bool input_parse_objects(const Layer *layer, Bytes text, Location origin, unsigned flags, Nodes *objects);
/* Fails unless the object has a kind and a name. */
bool input_check_object(const Node *object, Error *err);

/* Where the text of a string starts. */
Location input_text_origin(const Node *string);
/* Whether a string that may be either holds YAML and not a path. */
bool input_is_inline(const Node *string);
/* Whether Flux would decrypt this content before kustomize sees it. */
bool input_is_encrypted(const Layer *layer, Bytes content);
