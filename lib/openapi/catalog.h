/* The catalog: which kinds one cluster serves, and with what schemas.
 *
 * A CRD outranks what is compiled in. Each kind is looked up once, and a CRD is read only when an
 * object of its group is met. */
#pragma once

#include "openapi/scope.h"
#include "openapi/walk.h"

typedef struct Catalog Catalog;

/* Either version may be unknown. */
Catalog *catalog_new(Arena *arena, Version kubernetes, Version flux);
/* Shows it one of the cluster's objects, before any lookup that it bears on. It learns from CRDs, of which
 * the first of a name counts, and from mutating webhooks. */
void catalog_add(Catalog *catalog, const Object *object);
/* The kinds from which it learns, NULL-terminated. */
extern const char *const catalog_kinds[];

typedef struct {
    const char *group;
    Scope scope;
    SchemaTables tables;
    const Schema *schema; /* NULL if none is known */
    const Schema *name;   /* in builtin_tables; NULL for a custom kind */
    bool from_crd;
    const char *plural; /* as its CRD has it; else NULL */
    bool has_webhook;   /* that may change objects of this custom kind before they are validated */
    bool native;
    bool ignores_status;
    SchemaAge age;
    const char *age_doubt;
    /* Has a message, which follows the name of the field `path`, if the kind may not be served. */
    SchemaProblem unserved;
} KindSchema;

const KindSchema *catalog_find(Catalog *catalog, const char *api_version, const char *kind);
const KindSchema *catalog_find_for(Catalog *catalog, const Node *manifest);
