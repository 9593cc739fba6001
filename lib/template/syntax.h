/* A parsed template. Private to lib/template. */
#pragma once

#include "template/function.h"

typedef struct TemplatePipeline TemplatePipeline;
typedef struct TemplateTerm TemplateTerm;
typedef struct TemplateStage TemplateStage;
typedef struct TemplateStatement TemplateStatement;

typedef enum { TERM_DOT, TERM_VARIABLE, TERM_CONSTANT, TERM_FUNCTION, TERM_PIPELINE } TemplateTermKind;

/* Such as `.a.b`, `$x.a`, `"text"`, `quote` or `(first .).a`. */
struct TemplateTerm {
    TemplateTermKind kind;
    uint32_t field_count;
    const TemplateDictKey *fields;
    union {
        TemplateDictKey variable;
        TemplateValue constant;
        const TemplateFunction *function;
        const TemplatePipeline *pipeline;
    };
    const TemplateTerm *next;
};

/* What stands between two bars: a term, and its arguments. */
struct TemplateStage {
    const TemplateTerm *first;
    size_t argument_count;
    const TemplateStage *next;
};

struct TemplatePipeline {
    const TemplateStage *first, *last;
    const TemplateDictKey *variables;
    uint8_t variable_count;
    bool assigns; /* with = rather than := */
    int line;
};

typedef enum {
    STATEMENT_TEXT,
    STATEMENT_ACTION,
    STATEMENT_IF,
    STATEMENT_WITH,
    STATEMENT_RANGE,
    STATEMENT_TEMPLATE,
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
} TemplateStatementKind;

struct TemplateStatement {
    TemplateStatementKind kind;
    int line;
    bool jumps;         /* it holds a `break` or `continue` */
    TemplateValue text; /* or the name of the template that it calls */
    const TemplatePipeline *pipeline;
    const TemplateStatement *body, *otherwise, *next;
};

typedef struct {
    const char *name;
    const TemplateStatement *body;
    const Template *source;
    bool empty;
} TemplateDefinition;

struct Template {
    const char *file;
    TemplateDefinition main;
    VEC(TemplateDefinition) definitions;
    unsigned marks;      /* of the text within its actions */
    const char *lacking; /* the first function that the dialect lacks */
    int lacking_line;
};

struct TemplateVariable {
    TemplateDictKey name;
    TemplateValue value;
};

/* The templates that can be called by name. */
struct TemplateScope {
    Map definitions;
    TemplateScope *outer;
};
