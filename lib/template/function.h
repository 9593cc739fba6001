/* Writing functions for templates. The interpreter checks the arguments, and carries their marks
 * over to the result as the function's row says. */
#pragma once

#include "template/template.h"

struct TemplateCall {
    TemplateRun *run;
    Arena *arena;
    const TemplateFunction *function;
    TemplateValue self; /* of a method */
    const TemplateValue *arg;
    size_t count;
};

typedef enum {
    FLOW_ALL,     /* the result has the marks of everything in the arguments */
    FLOW_OWN,     /* the function marks its result itself */
    FLOW_CHANGES, /* as FLOW_OWN, and it changes the map that is its first argument */
    FLOW_UNKNOWN, /* the result is only a stand-in */
    FLOW_LAZY,    /* `and` and `or`, which are the interpreter's */
} TemplateFlow;

struct TemplateFunction {
    const char *name;
    /* A letter for each parameter: any, bool, int, float, string or map. After the last, `*` repeats it. */
    const char *parameters;
    TemplateValue (*run)(
        const TemplateCall *call); /* NULL if custody lacks it, so that its result is unknown */
    TemplateFlow flow;
    int variant; /* for functions that share code */
};

/* Ends the call, and with it the run, unless an argument or the call itself is in doubt. */
_Noreturn void template_fail(TemplateRun *run, const char *format, ...) PRINTF_LIKE(2, 3);
/* `stand_in`, marked as unknown because of `cause`. */
TemplateValue template_unknown(TemplateRun *run, const char *cause, TemplateValue stand_in);
/* The output of a template that the run has. */
TemplateValue template_include(TemplateRun *run, TemplateValue name, TemplateValue dot);
/* The output of a string that is a template. What it defines lasts while it runs. */
TemplateValue template_evaluate(TemplateRun *run, TemplateValue source, TemplateValue dot);

/* Private to lib/template. */
extern const TemplateFunction builtin_functions[], string_functions[], casing_functions[], number_functions[],
    collection_functions[], pattern_functions[], encoding_functions[], chance_functions[],
    password_functions[];
/* As the cast library reads any value as a number: 0 if it cannot. */
int64_t value_to_int(Arena *arena, TemplateValue value);
double value_to_float(TemplateValue value);
/* The answer to a question that tells only whether `value` is empty. */
TemplateValue value_emptiness(TemplateValue value, bool answer);
/* The whole of `text` as one of Go's integer literals. */
bool go_read_int(const char *text, int64_t *integer);
/* Marks a map of which `key`, or any key if that is NULL, may have been set or removed. */
void dict_unsettle(TemplateDict *dict, const TemplateDictKey *key);
/* The items of a list, each with the marks that it inherits. Fails for anything else. */
TemplateValueList call_items(const TemplateCall *call, TemplateValue list);
