/* One template of a ResourceSet, run for one input set. */
#pragma once

#include "template/template.h"

typedef struct {
    const Node *source; /* an item of `resources`, or a `resourcesTemplate` */
    const Template *parsed;
} ResourceTemplate;

typedef struct {
    Nodes manifests;
    bool incomplete; /* an unknown value decides whether there are further ones, or what they are called */
} TemplateOutput;

/* Go's templates between << and >>, with the operator's functions. */
const TemplateDialect *resource_set_dialect(Arena *arena);
bool resource_template_parse(Arena *arena, const TemplateDialect *dialect, const Node *source,
                             const Strings *secrets, ResourceTemplate *template, Error *err);
/* Each node of a manifest is placed at the line of the template that it comes from. */
bool resource_template_run(Arena *arena, const TemplateDialect *dialect, ResourceTemplate template,
                           TemplateValue inputs, TemplateOutput *output, Error *err);
