/* Short ways to state what the validator says of a manifest. */
#pragma once

#include "openapi/validate.h"
#include "tests/support/unit.h"

#define ANY_VERSION ((Version){0})

/* An object named x in the namespace ns. `rest` is the other fields of a flow map. */
const char *object_text(const char *api_version, const char *kind, const char *rest);
/* A Deployment with these fields beside a container's name and image, and beside `containers`. */
const char *deployment_text(const char *container, const char *pod);
/* A catalog with the kind Thing of example.org/v1, whose spec has this schema. */
Catalog *catalog_with_thing(const char *spec_schema);
const char *thing_text(const char *spec);

Validation validation_of(Catalog *catalog, const char *manifest, unsigned flags);
/* The messages, one a line. A "?" goes before one that is in doubt. */
const char *problem_lines(SchemaProblems problems);
const char *problems_of(Catalog *catalog, const char *manifest, unsigned flags);
