/* Reading the JSON that clusters and credential plugins answer with. */
#pragma once

#include "yaml/node.h"

/* Returns the object, or NULL if `text` is not a JSON object. There is no message: the text may hold a
 * secret. */
Node *kube_document(Arena *arena, Bytes text);
