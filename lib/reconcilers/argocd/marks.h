/* What an object's annotations mean to an Application. */
#pragma once

#include "model/object.h"

/* `replaces`: the Application has the sync option Replace=true. */
unsigned argo_marks(Arena *arena, const Node *manifest, bool replaces);
