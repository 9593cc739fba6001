/* A node and its children in the binary form of base/pack.h, with their styles and source lines. */
#pragma once

#include "base/pack.h"
#include "yaml/node.h"

void pack_node(Buf *out, const Node *node);
Node *unpack_node(Arena *arena, Packed *in);
