/* The updates that the API server refuses. Problems have CAUSE_IMMUTABLE. */
#pragma once

#include "openapi/walk.h"

/* The immutable fields of Kubernetes' own kinds. */
void check_native_update(SchemaWalk *walk, const Node *before, const SchemaPlace *object, const char *group);
/* A CRD's rules that read oldSelf. */
void check_transitions(SchemaWalk *walk, const Node *before, const SchemaPlace *after);
/* The maps of a custom kind that go from some fields to {}. Server-side apply removes their last field,
 * and leaves a null that the schema refuses. */
void check_emptied_maps(SchemaWalk *walk, const Node *before, const SchemaPlace *after, const char *group);
