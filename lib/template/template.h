/* Go's text/template, interpreted under limits, with no file, clock or network.
 *
 * A dialect says how templates are written and which functions they have. A template is parsed once
 * and may be used in any number of runs. A run has the names that `template` calls, and the memory
 * of its results:
 *
 *     TemplateDialect *dialect = template_dialect(arena, "<<", ">>", MISSING_KEY_FAILS);
 *     template_add_slim_sprig(dialect);
 *     const Template *parsed = template_parse(arena, dialect, value_string(text), at, err);
 *     TemplateRun *run = template_run_new(arena, dialect);
 *     template_define(run, "main", parsed);
 *     TemplateValue output;
 *     template_execute(run, "main", value_of_node(run->arena, inputs, NUMBERS_AS_WRITTEN), &output, err);
 *     Node *document = marked_read_yaml(arena, output, at, err);
 *
 * Unknown and secret values are marked (template/value.h), and an unknown one causes no failure.
 * Passing a limit abandons the work (base/attempt.h). Loops are bounded by limits.steps, and so
 * only while the clock runs. */
#pragma once

#include <setjmp.h>

#include "base/clock.h"
#include "base/map.h"
#include "template/value.h"

/* Go's option missingkey: default, zero and error. */
typedef enum { MISSING_KEY_IS_NOTHING, MISSING_KEY_IS_ZERO, MISSING_KEY_FAILS } TemplateMissingKey;

typedef struct {
    Arena *arena;
    const char *left, *right;
    TemplateMissingKey missing_key;
    Map functions;
} TemplateDialect;

/* With Go's own functions. */
TemplateDialect *template_dialect(Arena *arena, const char *left, const char *right,
                                  TemplateMissingKey missing_key);
/* The table ends with a zeroed row, and replaces functions of the same names. */
void template_add_functions(TemplateDialect *dialect, const TemplateFunction *table);
void template_remove_functions(TemplateDialect *dialect, const char *const *names);
/* Sprig's, less `env` and `expandenv`. */
void template_add_sprig(TemplateDialect *dialect);
/* The hermetic set of slim-sprig. */
void template_add_slim_sprig(TemplateDialect *dialect);

typedef struct Template Template;

/* `source` is a string that starts at `origin`; neither is copied. */
const Template *template_parse(Arena *arena, const TemplateDialect *dialect, TemplateValue source,
                               Location origin, Error *err);
/* Go refuses a template that names a function which its dialect lacks. Here such a call gives an
 * unknown value; this fails, as Go would, for whoever is sure that the dialect is complete. */
bool template_has_all_functions(const Template *parsed, Error *err);

typedef struct TemplateScope TemplateScope;
typedef struct TemplateVariable TemplateVariable;
typedef struct TemplateCall TemplateCall;

typedef struct {
    Arena *arena; /* held to limits.expansion */
    const TemplateDialect *dialect;
    void *context;            /* the caller's, for its own functions */
    Millis now;               /* what stands in for the time */
    bool all_functions_known; /* template_evaluate demands template_has_all_functions */
    Strings causes;           /* the functions that gave unknown values, each once */

    /* The rest is the interpreter's. */
    TemplateText out;
    TemplateScope *scope;
    VEC(TemplateVariable) variables;
    size_t first_variable; /* of the template that is running */
    int depth;
    bool doubt;  /* whether this is run at all depends on something unknown */
    bool secret; /* the template that is running is itself secret */
    size_t steps;
    uint64_t random;
    Location at, snippet_at; /* a string that runs as a template has no file, but its caller has */
    bool failed_in_doubt;
    const TemplateCall *call;
    const char *stack;
    jmp_buf *way_out;
    Error failure;
    Map regexes, snippets, master_keys;
} TemplateRun;

TemplateRun *template_run_new(Arena *parent, const TemplateDialect *dialect);
/* Gives the run this template under `name`, and all that it defines. As in Go, the later of two
 * definitions wins unless it is empty. */
void template_define(TemplateRun *run, const char *name, const Template *parsed);
/* The output is a string that lives as long as run->arena. An error never quotes a secret. */
bool template_execute(TemplateRun *run, const char *name, TemplateValue dot, TemplateValue *output,
                      Error *err);
