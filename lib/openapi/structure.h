/* OwnedObject a value to a schema: its type, its fields, and the constraints on each. */
#pragma once

#include "openapi/format.h"
#include "openapi/walk.h"

/* `applied` is the place's own schema, or a branch or condition that adds to it. */
void check_value(Walk *walk, const Place *place, const Schema *applied);
/* The same for a whole object, but for the metadata that all kinds share. */
void check_object(Walk *walk, const Place *root);
/* Applies `applied` to what the field at `place` defaults to; false if it has no default. */
bool check_default(Walk *walk, const Place *place, const Schema *applied);

/* In constraints.c. */
void check_constraints(Walk *walk, const Place *place, const Schema *applied);
/* Passes anything but a string that git knows. */
void check_format(Walk *walk, const Place *place, Format format);
