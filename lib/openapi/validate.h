/* Validation: would the API server take this object, as a server-side apply?
 *
 *     Catalog *catalog = catalog_new(arena, kubernetes_version, flux_version);
 *     Scratch scratch = {.arena = arena};
 *     const KindSchema *kind = catalog_find_for(catalog, manifest);
 *     Validation result = validate_manifest(arena, &scratch, kind, manifest, 0);
 *     vec_each(problem, &result.problems) ...
 *
 * Values encrypted by SOPS, and the `sops` key, are never judged. */
#pragma once

#include "openapi/catalog.h"

enum {
    VALIDATE_VARIABLES = 1 << 0, /* ${NAME} stands for an unknown value, and fits any field */
    VALIDATE_FLUX = 1 << 1,      /* Flux applies it: with no default namespace, and without status */
    VALIDATE_ENCRYPTED = 1 << 2, /* a Secret's data may be ciphertext in any form */
    VALIDATE_DISCREET = 1 << 3,  /* any value may have come from a Secret, so none is quoted */
    VALIDATE_CREATE = 1 << 4, /* the object is new in git, so rules with optionalOldSelf see no old value */
};

typedef struct {
    SchemaProblems problems;
    bool has_schema; /* if not, only its API version and metadata were checked */
} Validation;

Validation validate_manifest(Arena *arena, Scratch *scratch, const KindSchema *kind, const Node *manifest,
                             unsigned flags);

/* Why the API server would refuse to turn `before` into `after`, though both are valid. `kind`
 * is that of `after`. */
SchemaProblems validate_update(Arena *arena, Scratch *scratch, const KindSchema *kind, const Node *before,
                               const Node *after, unsigned flags);
