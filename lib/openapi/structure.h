/* OwnedObject a value to a schema: its type, its fields, and the constraints on each. */
#pragma once

#include "openapi/walk.h"
#include "syntax/format.h"

/* `applied` is the place's own schema, or a branch or condition that adds to it. */
void check_value(SchemaWalk *walk, const SchemaPlace *place, const Schema *applied);
/* The same for a whole object, but for the metadata that all kinds share. */
void check_object(SchemaWalk *walk, const SchemaPlace *root);
/* Applies `applied` to what the field at `place` defaults to; false if it has no default. */
bool check_default(SchemaWalk *walk, const SchemaPlace *place, const Schema *applied);

/* In constraints.c. */
void check_constraints(SchemaWalk *walk, const SchemaPlace *place, const Schema *applied);
/* Passes anything but a string that git knows. */
void check_format(SchemaWalk *walk, const SchemaPlace *place, Format format);
