/* The field specs that each transformer uses: kustomize's own, and those that `configurations`
 * and `crds` add. */
#pragma once

#include "kustomize/fieldspec.h"

typedef enum {
    SPECS_PREFIX,
    SPECS_SUFFIX,
    SPECS_NAMESPACE,
    SPECS_COMMON_LABELS,
    SPECS_LABELS,
    SPECS_TEMPLATE_LABELS,
    SPECS_ANNOTATIONS,
    SPECS_VARS,
    SPECS_IMAGES,
    SPECS_REPLICAS,
    SPECS_NAME_REFERENCES,
    SPEC_SET_COUNT,
} SpecSet;

/* A zeroed one is empty. Most builds never need most of kustomize's own specs, so a set that
 * holds just those is only marked. */
typedef struct {
    struct {
        bool is_default;
        FieldSpecs specs;
    } sets[SPEC_SET_COUNT];
} SpecConfig;

SpecConfig spec_config_defaults(void);
const FieldSpecs *spec_config_get(Arena *arena, SpecConfig *config, SpecSet set);

/* Each adds to `config`. The error is at `at` if two specs of one field disagree about `create`. */
bool spec_config_merge(Arena *arena, SpecConfig *config, SpecConfig *more, Location at, Error *err);
/* `document` is a file that `configurations` names. */
bool spec_config_add_file(Arena *arena, SpecConfig *config, const Node *document, Error *err);
/* `document` is a file that `crds` names: OpenAPI definitions by type name. */
bool spec_config_add_crds(Arena *arena, SpecConfig *config, const Node *document, Error *err);

/* Appends those of `more` that do not cover a spec already there. */
bool field_specs_merge(Arena *arena, FieldSpecs *specs, const FieldSpecs *more, Location at, Error *err);
