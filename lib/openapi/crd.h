/* Compiling a CustomResourceDefinition's schema into tables. */
#pragma once

#include "openapi/schema.h"

/* Compiles an openAPIV3Schema, and returns its root. Whatever in it is malformed allows all. */
const Schema *crd_compile(Arena *arena, const Node *source, SchemaTables *tables);
