/* The interpreter.
 *
 * Where a condition is unknown, the run follows the stand-in, and is "in doubt" until that branch
 * ends: all that it writes or assigns is unknown, and a failure only ends the branch. What the other
 * branch might have done is marked without running it (pass_over.c). */
#include <ctype.h>

#include "base/attempt.h"
#include "template/format.h"
#include "template/syntax.h"

enum {
    DEEPEST_CALL = 1000, /* as in Helm */
    LARGEST_STACK = 3 << 20,
    USUAL_ARGUMENTS = 4,
    STEPS_PER_REPORT = 256,
    BYTES_PER_STEP = 16,
    NAMES_PER_STEP = 8,
};

typedef enum { GO_ON, BREAK_LOOP, CONTINUE_LOOP } Jump;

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

static TemplateValue evaluate(TemplateRun *run, const TemplatePipeline *pipeline, TemplateValue dot);
static TemplateValue evaluate_term(TemplateRun *run, const TemplateTerm *term, TemplateValue dot,
                                   const Arguments *arguments);
static Jump walk(TemplateRun *run, const TemplateStatement *statement, TemplateValue dot);

static inline void count_steps(TemplateRun *run, size_t steps) {
    if ((run->steps += steps) < STEPS_PER_REPORT)
        return;
    attempt_steps(run->steps);
    run->steps = 0;
    if (run->stack - (const char *)__builtin_frame_address(0) > LARGEST_STACK)
        abandon(ERROR_LIMIT, "templates and their actions nest too deeply");
}

static bool holds_secret(const TemplateCall *call) {
    unsigned marks = 0;
    for (size_t i = 0; call && i < call->count; i++)
        marks |= call->function->flow == FLOW_ALL ? value_all_marks(call->arg[i]) : call->arg[i].marks;
    return marks & MARK_SECRET;
}

void template_fail(TemplateRun *run, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *message = str_vformat(run->arena, format, args);
    va_end(args);
    if (run->secret || holds_secret(run->call))
        message = "the message is hidden, as it may hold a secret";
    const char *name = run->call ? run->call->function->name : NULL;
    run->failed_in_doubt = run->doubt;
    error_set(&run->failure, ERROR_INVALID, run->at.file ? run->at : run->snippet_at, "%s%s%s",
              str_or(name, ""), name ? ": " : "", message);
    longjmp(*run->way_out, 1);
}

TemplateValue template_unknown(TemplateRun *run, const char *cause, TemplateValue stand_in) {
    count_steps(run, run->causes.len);
    strings_add(run->arena, &run->causes, cause);
    return value_marked(stand_in, MARK_UNKNOWN);
}

/* False if `work` failed; the run is then as it was, but for its output and its maps. */
static bool survives(TemplateRun *run, void (*work)(TemplateRun *, void *), void *context) {
    const TemplateRun before = *run;
    jmp_buf way_out;
    if (setjmp(way_out)) {
        run->way_out = before.way_out;
        run->scope = before.scope;
        run->variables.len = before.variables.len;
        run->first_variable = before.first_variable;
        run->depth = before.depth;
        run->doubt = before.doubt;
        run->secret = before.secret;
        run->at = before.at;
        run->call = before.call;
        return false;
    }
    run->way_out = &way_out;
    work(run, context);
    run->way_out = before.way_out;
    return true;
}

TemplateValue *run_find_variable(TemplateRun *run, TemplateDictKey name) {
    count_steps(run, (run->variables.len - run->first_variable) / NAMES_PER_STEP);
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

static void set_variable(TemplateRun *run, const TemplatePipeline *pipeline, size_t index,
                         TemplateValue value) {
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
        if (!survives(run, call_function, &calling)) {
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
        count_steps(run, 1 + arg[i].len / BYTES_PER_STEP);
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
    survives(run, evaluate_operand, &operand);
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
    count_steps(run, 1 + term->field_count);
    TemplateValue value = dot;
    if (term->kind == TERM_CONSTANT)
        return term->constant;
    if (term->kind == TERM_VARIABLE)
        value = *variable(run, term->variable);
    else if (term->kind == TERM_PIPELINE)
        value = evaluate(run, term->pipeline, dot);
    else if (term->kind == TERM_FUNCTION && term->function->flow == FLOW_LAZY)
        value = short_circuit(run, term->function->variant, dot, own);
    else if (term->kind == TERM_FUNCTION)
        value = call(run, term->function, NIL_VALUE, dot, own);
    for (size_t i = 0; i < term->field_count; i++)
        value =
            field(run, value, term->fields[i], dot, i + 1 == term->field_count ? arguments : &no_arguments);
    return value;
}

static TemplateValue evaluate(TemplateRun *run, const TemplatePipeline *pipeline, TemplateValue dot) {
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
        set_variable(run, pipeline, i, value);
    return value;
}

static void write_value(TemplateRun *run, TemplateValue value) {
    size_t start = run->out.buf.len;
    if (value.kind == VALUE_NIL)
        value = value_marked(value_string("<no value>"), value.marks);
    if (value.kind == VALUE_STRING && !value.marks && !value.type)
        buf_add(&run->out.buf, value.text, value.len);
    else
        format_value(&run->out, value);
    count_steps(run, value.len / BYTES_PER_STEP);
    if (run->doubt && run->out.buf.len > start)
        marked_since(&run->out, start, MARK_UNKNOWN);
}

typedef struct {
    const TemplateStatement *statements;
    TemplateValue dot;
    Jump jump;
} Branch;

static void walk_branch(TemplateRun *run, void *context) {
    Branch *branch = context;
    branch->jump = walk(run, branch->statements, branch->dot);
}

/* Doubt lasts to the end of the loop if the statement might leave that early. */
static Jump walk_in_doubt(TemplateRun *run, const TemplateStatement *statement, bool truth,
                          TemplateValue inner, TemplateValue dot) {
    const TemplateStatement *body = statement->kind == STATEMENT_RANGE ? NULL : statement->body;
    Branch branch = {truth ? body : statement->otherwise, truth ? inner : dot, GO_ON};
    bool doubt = run->doubt;
    run->doubt = true;
    if (!survives(run, walk_branch, &branch))
        run_pass_over(run, branch.statements, branch.dot);
    run_pass_over(run, truth ? statement->otherwise : body, truth ? dot : inner);
    run->doubt = doubt || (statement->kind == STATEMENT_RANGE ? branch.jump != GO_ON : statement->jumps);
    return branch.jump;
}

static Jump walk_condition(TemplateRun *run, const TemplateStatement *statement, TemplateValue dot) {
    TemplateValue value = evaluate(run, statement->pipeline, dot);
    TemplateValue inner = statement->kind == STATEMENT_WITH ? value : dot;
    bool truth = value_truth(value);
    if (value_truth_known(value))
        return truth ? walk(run, statement->body, inner) : walk(run, statement->otherwise, dot);
    return walk_in_doubt(run, statement, truth, inner, dot);
}

typedef struct {
    const TemplateStatement *statement;
    TemplateValue over;
    size_t count;
} Loop;

static void walk_turns(TemplateRun *run, void *context) {
    const Loop *loop = context;
    const TemplatePipeline *pipeline = loop->statement->pipeline;
    TemplateValue over = loop->over;
    /* The body may change the map. */
    const TemplateDictEntry *entries =
        over.kind == VALUE_MAP ? arena_copy(run->arena, over.dict->items, loop->count * sizeof *entries)
                               : NULL;
    size_t variables = run->variables.len - (pipeline->assigns ? 0 : pipeline->variable_count);
    for (size_t i = 0; i < loop->count; i++) {
        TemplateValue key = entries ? dict_key_value(entries[i].key) : value_int((int64_t)i);
        TemplateValue item =
            entries                   ? entries[i].value
            : over.kind == VALUE_LIST ? over.items[i]
            : over.kind == VALUE_INT
                ? (TemplateValue){.kind = VALUE_INT, .integer = (int64_t)i, .type = over.type}
                : (TemplateValue){
                      .kind = VALUE_INT, .integer = (unsigned char)over.text[i], .type = &go_byte};
        item = value_taken(over, item);
        if (item.kind == VALUE_NIL)
            item.type = &go_interface;
        run->variables.len = variables;
        if (pipeline->variable_count == 2)
            set_variable(run, pipeline, 0, value_taken(over, key));
        if (pipeline->variable_count)
            set_variable(run, pipeline, pipeline->variable_count - 1, item);
        count_steps(run, 1);
        if (walk(run, loop->statement->body, item) == BREAK_LOOP)
            break;
    }
}

static Jump walk_range(TemplateRun *run, const TemplateStatement *statement, TemplateValue dot) {
    TemplateValue over = evaluate(run, statement->pipeline, dot);
    Loop loop = {statement, over, 0};
    unsigned marks = value_marks(over);
    if (over.kind == VALUE_INT && statement->pipeline->variable_count < 2)
        loop.count = over.integer > 0 ? (size_t)over.integer : 0;
    else if (over.kind == VALUE_LIST || value_is_map(over) || over.type == &go_bytes)
        loop.count = value_len(over);
    else if (over.kind != VALUE_NIL && !(marks & MARK_UNKNOWN))
        template_fail(run, "range can't iterate over a value of type %s", value_type_name(over));
    bool doubt = run->doubt;
    run->doubt |= marks & MARK_UNKNOWN;
    if (!(marks & MARK_UNKNOWN) && !statement->jumps)
        walk_turns(run, &loop);
    else if (survives(run, walk_turns, &loop))
        marks |= run->doubt != doubt ? MARK_OPEN : 0;
    else if (run->failed_in_doubt)
        marks |= MARK_OPEN;
    else
        longjmp(*run->way_out, 1);
    if (marks & MARKS_OF_DOUBT)
        run_pass_over(run, statement->body, UNKNOWN_VALUE);
    run->doubt = doubt;
    if (!value_truth_known(over))
        return walk_in_doubt(run, statement, loop.count > 0, dot, dot);
    return loop.count ? GO_ON : walk(run, statement->otherwise, dot);
}

const TemplateDefinition *run_find_definition(const TemplateRun *run, const char *name) {
    for (const TemplateScope *scope = run->scope; scope; scope = scope->outer) {
        const TemplateDefinition *found = map_get(&scope->definitions, name);
        if (found)
            return found;
    }
    return NULL;
}

static const TemplateDefinition *definition_named(TemplateRun *run, const char *name) {
    const TemplateDefinition *definition = run_find_definition(run, name);
    if (!definition)
        template_fail(run, "there is no template \"%.200s\"", name);
    return definition;
}

static void walk_definition(TemplateRun *run, const TemplateDefinition *definition, TemplateValue dot) {
    if (++run->depth > DEEPEST_CALL)
        abandon(ERROR_LIMIT, "templates call each other more than %d deep", DEEPEST_CALL);
    size_t first_variable = run->first_variable, start = run->out.buf.len;
    Location at = run->at;
    const TemplateCall *caller = run->call;
    bool secret = run->secret;
    run->first_variable = run->variables.len;
    run->at.file = definition->source->file;
    run->call = NULL;
    run->secret |= definition->source->marks & MARK_SECRET;
    vec_push(run->arena, &run->variables, (TemplateVariable){dict_key(bytes_of("$")), dot});
    walk(run, definition->body, dot);
    marked_since(&run->out, start, definition->source->marks);
    run->variables.len = run->first_variable;
    run->first_variable = first_variable;
    run->at = at;
    run->call = caller;
    run->secret = secret;
    run->depth--;
}

static Jump walk(TemplateRun *run, const TemplateStatement *statement, TemplateValue dot) {
    for (; statement; statement = statement->next) {
        size_t variables = run->variables.len;
        Jump jump = GO_ON;
        TemplateValue value;
        count_steps(run, 1);
        switch (statement->kind) {
        case STATEMENT_TEXT:
            write_value(run, statement->text);
            continue;
        case STATEMENT_ACTION:
            value = evaluate(run, statement->pipeline, dot);
            if (!statement->pipeline->variable_count)
                write_value(run, value);
            continue;
        case STATEMENT_TEMPLATE:
            run->at.line = statement->line;
            value = statement->pipeline ? evaluate(run, statement->pipeline, dot) : NIL_VALUE;
            walk_definition(run, definition_named(run, statement->text.text), value);
            continue;
        case STATEMENT_BREAK:
            return BREAK_LOOP;
        case STATEMENT_CONTINUE:
            return CONTINUE_LOOP;
        case STATEMENT_RANGE:
            jump = walk_range(run, statement, dot);
            break;
        default:
            jump = walk_condition(run, statement, dot);
        }
        run->variables.len = variables;
        if (jump != GO_ON)
            return jump;
    }
    return GO_ON;
}

static TemplateValue output_of(TemplateRun *run, const TemplateDefinition *definition, TemplateValue dot) {
    size_t start = run->out.buf.len;
    unsigned place = marked_lift_place(&run->out);
    walk_definition(run, definition, dot);
    TemplateValue output = marked_cut(&run->out, start);
    marked_place(&run->out, place);
    return output;
}

TemplateValue template_include(TemplateRun *run, TemplateValue name, TemplateValue dot) {
    return value_marked(output_of(run, definition_named(run, name.text), dot), marks_derived(name.marks));
}

static void define(TemplateRun *run, const char *name, const TemplateDefinition *definition) {
    if (!definition->empty || !run_find_definition(run, name))
        map_put(run->arena, &run->scope->definitions, name, definition);
}

static void define_all(TemplateRun *run, const Template *parsed) {
    count_steps(run, parsed->definitions.len);
    vec_each_ref (definition, &parsed->definitions)
        define(run, definition->name, definition);
}

static const Template *parse_snippet(TemplateRun *run, TemplateValue source) {
    bool reusable = !source.marks && strlen(source.text) == source.len;
    const Template *parsed = reusable ? map_get(&run->snippets, source.text) : NULL;
    if (parsed)
        return parsed;
    Error err = error_in(run->arena);
    if (!(parsed = template_parse(run->arena, run->dialect, source, (Location){NULL, 1}, &err)) ||
        (run->all_functions_known && !template_has_all_functions(parsed, &err)))
        template_fail(run, "%s", err.message);
    if (reusable)
        map_put(run->arena, &run->snippets, source.text, parsed);
    return parsed;
}

TemplateValue template_evaluate(TemplateRun *run, TemplateValue source, TemplateValue dot) {
    if (!memmem(source.text, source.len, run->dialect->left, strlen(run->dialect->left)))
        return source;
    const Template *parsed = parse_snippet(run, source);
    TemplateScope *outer = run->scope, inner = {.outer = outer};
    Location snippet_at = run->snippet_at;
    if (run->at.file)
        run->snippet_at = run->at;
    if (parsed->definitions.len)
        run->scope = &inner;
    define_all(run, parsed);
    TemplateValue output = output_of(run, &parsed->main, dot);
    run->scope = outer;
    run->snippet_at = snippet_at;
    return output;
}

TemplateRun *template_run_new(Arena *parent, const TemplateDialect *dialect) {
    Arena *arena = arena_new(parent, "template's output");
    arena_bound(arena);
    TemplateRun *run = NEW(arena, TemplateRun);
    *run = (TemplateRun){.arena = arena,
                         .dialect = dialect,
                         .out = marked_new(arena),
                         .scope = NEW(arena, TemplateScope),
                         .failure = error_in(arena)};
    return run;
}

void template_define(TemplateRun *run, const char *name, const Template *parsed) {
    run->stack = __builtin_frame_address(0);
    define(run, name, &parsed->main);
    define_all(run, parsed);
}

typedef struct {
    const char *name;
    TemplateValue dot, *output;
} Execution;

static void execute(TemplateRun *run, void *context) {
    const Execution *execution = context;
    const TemplateDefinition *definition = definition_named(run, execution->name);
    attempt_progress(definition->source->file);
    *execution->output = output_of(run, definition, execution->dot);
}

bool template_execute(TemplateRun *run, const char *name, TemplateValue dot, TemplateValue *output,
                      Error *err) {
    run->stack = __builtin_frame_address(0);
    run->random = 0;
    for (const char *c = name; *c; c++)
        run->random = run->random * 31 + (unsigned char)*c;
    if (survives(run, execute, &(Execution){name, dot, output}))
        return true;
    marked_cut(&run->out, 0);
    error_copy(err, &run->failure);
    const TemplateDefinition *definition = run_find_definition(run, name);
    if (definition && !str_eq(definition->source->file, err->at.file))
        error_included_from(err, (Location){definition->source->file, 0});
    return false;
}
