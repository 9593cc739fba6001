/* A custom object as the API server shows it to CEL: with its defaults, with the types that its schema
 * gives (a duration, a double, a set), and with escaped names such as __namespace__.
 *
 * What breaks the schema is unknown here, since it is reported by itself. */
#pragma once

#include "cel/cel.h"
#include "openapi/walk.h"

typedef struct {
    CelView cel;
    const SchemaWalk *walk;
    const SchemaPlace *place;
    bool additions; /* others may set any field that is absent, so that it is unknown */
} SchemaView;

SchemaView schema_view(const SchemaWalk *walk, const SchemaPlace *place, bool additions);
/* `node` as the value at the view's place. It borrows the view. */
CelValue schema_view_value(Arena *arena, const SchemaView *view, const Node *node);
