/* The interpreter's pipelines: variables, fields, and calls of functions and methods. */
#include <ctype.h>

#include "template/run.h"

enum { USUAL_ARGUMENTS = 4, NAMES_PER_STEP = 8 };

/* What a stage passes to its function: the terms, then the result of the stage before. */
typedef struct {
    const TemplateTerm *terms;
    size_t count;
    const TemplateValue *piped;
} Arguments;

static const Arguments no_arguments;

/* The last argument, which comes from the pipeline. */
static TemplateValue piped_value(const Arguments *arguments) {
    return arguments->piped ? *arguments->piped : NIL_VALUE;
}

static TemplateValue evaluate_term(TemplateRun *run, const TemplateTerm *term, TemplateValue dot,
                                   const Arguments *arguments);

TemplateValue *run_find_variable(TemplateRun *run, TemplateDictKey name) {
    run_count_steps(run, (run->variables.len - run->first_variable) / NAMES_PER_STEP);
    for (size_t i = run->variables.len; i-- > run->first_variable;)
        if (dict_key_eq(run->variables.items[i].name, name))
            return &run->variables.items[i].value;
    return NULL;
}

static TemplateValue *variable(TemplateRun *run, TemplateDictKey name) {
    TemplateValue *found = run_find_variable(run, name);
    if (!found)
        template_fail(run, "the variable %.*s is not defined", (int)name.len, name.text);
    return found;
}

void run_set_variable(TemplateRun *run, const TemplatePipeline *pipeline, size_t index, TemplateValue value) {
    if (pipeline->assigns)
        *variable(run, pipeline->variables[index]) = value_marked(value, run->doubt ? MARK_UNKNOWN : 0);
    else
        vec_push(run->arena, &run->variables, (TemplateVariable){pipeline->variables[index], value});
}

/* Whether Go would pass `value` for a parameter; it converts a literal number, and nil to a map. */
static bool fits(TemplateRun *run, char parameter, TemplateValue *value, bool literal) {
    switch (parameter) {
    case 's':
        return value_is_string(*value);
    case 'b':
        return value->kind == VALUE_BOOL;
    case 'i':
        if (literal && value->kind == VALUE_FLOAT && value->number > -1e18 && value->number < 1e18 &&
            value->number == (double)(int64_t)value->number)
            *value = value_int((int64_t)value->number);
        return value->kind == VALUE_INT && !value->type;
    case 'f':
        if (literal && value->kind == VALUE_INT)
            *value = value_float((double)value->integer);
        return value->kind == VALUE_FLOAT;
    case 'm':
        if (value->kind == VALUE_NIL && !value->type)
            *value = value_marked(value_new_map(run->arena, &go_nil_map), value->marks);
        return value_is_map(*value) && value->type != &go_string_map;
    default:
        if (value->kind == VALUE_NIL)
            value->type = NULL;
        return true;
    }
}

static const char *parameter_name(char parameter) {
    return parameter == 's'   ? "a string"
           : parameter == 'b' ? "a bool"
           : parameter == 'i' ? "an int"
           : parameter == 'f' ? "a float64"
                              : "a map";
}

typedef struct {
    const TemplateCall *call;
    TemplateValue result;
} Calling;

static void call_function(TemplateRun *run, void *context) {
    Calling *calling = context;
    run->call = calling->call;
    calling->result = calling->call->function->run(calling->call);
    run->call = NULL;
}

/* `marks` are those of the arguments. */
static TemplateValue call_with(TemplateRun *run, const TemplateCall *call, unsigned marks) {
    const TemplateFunction *function = call->function;
    if (!function->run)
        return template_unknown(run, function->name, value_marked(NIL_VALUE, marks & MARK_SECRET));
    Calling calling = {.call = call};
    bool may_fail =
        function->flow != FLOW_UNKNOWN && (!(marks & MARKS_OF_DOUBT) || str_eq(function->name, "fail"));
    if (may_fail) {
        call_function(run, &calling);
    } else {
        size_t start = run->out.buf.len;
        unsigned place = marked_lift_place(&run->out);
        if (!run_survives(run, call_function, &calling)) {
            marked_cut(&run->out, start);
            calling.result = value_marked(UNKNOWN_VALUE, marks & MARK_SECRET);
        }
        marked_place(&run->out, place);
    }
    if (function->flow == FLOW_OWN || function->flow == FLOW_CHANGES)
        return calling.result;
    TemplateValue result = value_marked(calling.result, marks_derived(marks) | (marks & MARK_OBJECTS));
    if (function->flow == FLOW_UNKNOWN) {
        result = template_unknown(run, function->name, result);
        result.firm = result.kind >= VALUE_STRING && !(marks & MARKS_OF_DOUBT);
    }
    return result;
}

static TemplateValue call(TemplateRun *run, const TemplateFunction *function, TemplateValue self,
                          TemplateValue dot, const Arguments *arguments) {
    size_t count = arguments->count + (arguments->piped != NULL), fixed = strlen(function->parameters);
    bool repeats = fixed && function->parameters[fixed - 1] == '*';
    fixed -= repeats ? 2 : 0;
    if (count < fixed || (count > fixed && !repeats))
        template_fail(run, "%s takes %s%zu argument%s, not %zu", function->name, repeats ? "at least " : "",
                      fixed, plural(fixed), count);
    TemplateValue usual[USUAL_ARGUMENTS],
        *arg = count > USUAL_ARGUMENTS ? NEW_ARRAY(run->arena, TemplateValue, count) : usual;
    const TemplateTerm *term = arguments->terms;
    unsigned marks = self.marks;
    bool callable = true;
    for (size_t i = 0; i < count; i++, term = term ? term->next : NULL) {
        char parameter = function->parameters[i < fixed ? i : fixed];
        arg[i] = term ? evaluate_term(run, term, dot, &no_arguments) : piped_value(arguments);
        marks |= function->flow == FLOW_ALL && arg[i].kind >= VALUE_LIST ? value_all_marks(arg[i])
                                                                         : value_marks(arg[i]);
        run_count_steps(run, 1 + arg[i].len / RUN_BYTES_PER_STEP);
        if (fits(run, parameter, &arg[i], term && term->kind == TERM_CONSTANT))
            continue;
        if (!(arg[i].marks & MARK_UNKNOWN))
            template_fail(run, "argument %zu of %s has to be %s, and is %s", i + 1, function->name,
                          parameter_name(parameter),
                          arg[i].kind == VALUE_NIL ? "nil" : value_type_name(arg[i]));
        callable = false;
    }
    if (callable)
        return call_with(run, &(TemplateCall){run, run->arena, function, self, arg, count}, marks);
    if (function->flow == FLOW_CHANGES && arg[0].kind == VALUE_MAP)
        dict_unsettle(arg[0].dict, NULL);
    return value_marked(NIL_VALUE, marks_derived(marks));
}

typedef struct {
    const TemplateTerm *term;
    TemplateValue dot, result;
} Operand;

static void evaluate_operand(TemplateRun *run, void *context) {
    Operand *operand = context;
    run->doubt = true;
    operand->result = evaluate_term(run, operand->term, operand->dot, &no_arguments);
}

static TemplateValue evaluate_in_doubt(TemplateRun *run, const TemplateTerm *term, TemplateValue dot) {
    Operand operand = {term, dot, UNKNOWN_VALUE};
    bool doubt = run->doubt;
    size_t start = run->out.buf.len;
    unsigned place = marked_lift_place(&run->out);
    run_survives(run, evaluate_operand, &operand);
    marked_cut(&run->out, start);
    marked_place(&run->out, place);
    run->doubt = doubt;
    return operand.result;
}

/* `and` and `or` give the first operand whose truth is `deciding`, and go no further. They do go past
 * an unknown one, since `and UNKNOWN false` is known to be false. */
static TemplateValue short_circuit(TemplateRun *run, bool deciding, TemplateValue dot,
                                   const Arguments *arguments) {
    size_t count = arguments->count + (arguments->piped != NULL);
    if (!count)
        template_fail(run, "%s takes at least 1 argument", deciding ? "or" : "and");
    const TemplateTerm *term = arguments->terms;
    TemplateValue result = NIL_VALUE;
    bool unsure = false, chosen = false, decided = false;
    for (size_t i = 0; i < count && !decided; i++, term = term ? term->next : NULL) {
        TemplateValue operand = !term    ? piped_value(arguments)
                                : unsure ? evaluate_in_doubt(run, term, dot)
                                         : evaluate_term(run, term, dot, &no_arguments);
        bool known = value_truth_known(operand);
        if (!chosen)
            result = operand;
        chosen |= value_truth(operand) == deciding;
        decided = known && value_truth(operand) == deciding;
        unsure |= !known;
    }
    if (unsure) {
        result = value_marked(result, MARK_UNKNOWN);
        result.firm = decided;
    }
    return result;
}

static const TemplateFunction *find_method(TemplateValue receiver, TemplateDictKey name) {
    if (!receiver.type || !receiver.type->methods || !isupper((unsigned char)*name.text))
        return NULL;
    for (const TemplateFunction *method = receiver.type->methods; method->name; method++)
        if (dict_key_eq(dict_key(bytes_of(method->name)), name))
            return method;
    return NULL;
}

static TemplateValue missing_field(TemplateRun *run, TemplateValue receiver, TemplateDictKey name) {
    unsigned marks = marks_derived(value_marks(receiver));
    TemplateMissingKey option = run->dialect->missing_key;
    int len = (int)name.len;
    if (marks & MARK_UNKNOWN && (receiver.kind == VALUE_MAP || !receiver.masked))
        return value_marked(NIL_VALUE, marks);
    if (receiver.kind == VALUE_NIL && receiver.type)
        template_fail(run, "nil pointer evaluating .%.*s: what it is taken from is not set", len, name.text);
    if (receiver.kind != VALUE_NIL && !value_is_map(receiver))
        template_fail(run, "can't evaluate field %.*s in type %s", len, name.text, value_type_name(receiver));
    if (option == MISSING_KEY_FAILS)
        template_fail(run, "map has no entry for key \"%.*s\"", len, name.text);
    if (option == MISSING_KEY_IS_NOTHING || receiver.kind == VALUE_NIL)
        return NIL_VALUE;
    return receiver.type == &go_string_map ? value_string("") : (TemplateValue){.type = &go_interface};
}

static TemplateValue field(TemplateRun *run, TemplateValue receiver, TemplateDictKey name, TemplateValue dot,
                           const Arguments *arguments) {
    const TemplateFunction *method = find_method(receiver, name);
    if (method)
        return call(run, method, receiver, dot, arguments);
    if ((arguments->count || arguments->piped) && receiver.kind != VALUE_NIL &&
        !(receiver.marks & MARK_UNKNOWN))
        template_fail(run, "%.*s is no method, but has arguments", (int)name.len, name.text);
    const TemplateValue *found = receiver.kind == VALUE_MAP ? dict_find(receiver.dict, name) : NULL;
    if (!found)
        return missing_field(run, receiver, name);
    TemplateValue value = value_taken(receiver, *found);
    if (value.kind == VALUE_NIL)
        value.type = &go_interface;
    return value;
}

static TemplateValue evaluate_term(TemplateRun *run, const TemplateTerm *term, TemplateValue dot,
                                   const Arguments *arguments) {
    const Arguments *own = term->field_count ? &no_arguments : arguments;
    if ((own->count || own->piped) && term->kind != TERM_FUNCTION)
        template_fail(run, "what is no function cannot take an argument");
    run_count_steps(run, 1 + term->field_count);
    TemplateValue value = dot;
    if (term->kind == TERM_CONSTANT)
        return term->constant;
    if (term->kind == TERM_VARIABLE)
        value = *variable(run, term->variable);
    else if (term->kind == TERM_PIPELINE)
        value = run_pipeline(run, term->pipeline, dot);
    else if (term->kind == TERM_FUNCTION && term->function->flow == FLOW_LAZY)
        value = short_circuit(run, term->function->variant, dot, own);
    else if (term->kind == TERM_FUNCTION)
        value = call(run, term->function, NIL_VALUE, dot, own);
    for (size_t i = 0; i < term->field_count; i++)
        value =
            field(run, value, term->fields[i], dot, i + 1 == term->field_count ? arguments : &no_arguments);
    return value;
}

TemplateValue run_pipeline(TemplateRun *run, const TemplatePipeline *pipeline, TemplateValue dot) {
    TemplateValue value = NIL_VALUE;
    run->at.line = pipeline->line;
    for (const TemplateStage *stage = pipeline->first; stage; stage = stage->next) {
        const TemplateTerm *first = stage->first;
        if (first->kind == TERM_CONSTANT && first->constant.kind == VALUE_NIL)
            template_fail(run, "nil is not a command");
        TemplateValue piped = value;
        Arguments arguments = {first->next, stage->argument_count, stage == pipeline->first ? NULL : &piped};
        value = evaluate_term(run, first, dot, &arguments);
        if (value.kind == VALUE_NIL)
            value.type = NULL;
    }
    for (size_t i = 0; i < pipeline->variable_count; i++)
        run_set_variable(run, pipeline, i, value);
    return value;
}
