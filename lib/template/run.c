/* The interpreter.
 *
 * Where a condition is unknown, the run follows the stand-in, and is "in doubt" until that branch
 * ends: all that it writes or assigns is unknown, and a failure only ends the branch. What the other
 * branch might have done is marked without running it (pass_over.c). */
#include "template/run.h"

#include "base/attempt.h"
#include "template/format.h"

enum {
    DEEPEST_CALL = 1000, /* as in Helm */
    LARGEST_STACK = 3 << 20,
};

typedef enum { GO_ON, BREAK_LOOP, CONTINUE_LOOP } Jump;

static Jump walk(TemplateRun *run, const TemplateStatement *statement, TemplateValue dot);

void run_report_steps(TemplateRun *run) {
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
    run_count_steps(run, run->causes.len);
    strings_add(run->arena, &run->causes, cause);
    return value_marked(stand_in, MARK_UNKNOWN);
}

bool run_survives(TemplateRun *run, void (*work)(TemplateRun *, void *), void *context) {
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

static void write_value(TemplateRun *run, TemplateValue value) {
    size_t start = run->out.buf.len;
    if (value.kind == VALUE_NIL)
        value = value_marked(value_string("<no value>"), value.marks);
    if (value.kind == VALUE_STRING && !value.marks && !value.type)
        buf_add(&run->out.buf, value.text, value.len);
    else
        format_value(&run->out, value);
    run_count_steps(run, value.len / RUN_BYTES_PER_STEP);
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
    if (!run_survives(run, walk_branch, &branch))
        run_pass_over(run, branch.statements, branch.dot);
    run_pass_over(run, truth ? statement->otherwise : body, truth ? dot : inner);
    run->doubt = doubt || (statement->kind == STATEMENT_RANGE ? branch.jump != GO_ON : statement->jumps);
    return branch.jump;
}

static Jump walk_condition(TemplateRun *run, const TemplateStatement *statement, TemplateValue dot) {
    TemplateValue value = run_pipeline(run, statement->pipeline, dot);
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
            run_set_variable(run, pipeline, 0, value_taken(over, key));
        if (pipeline->variable_count)
            run_set_variable(run, pipeline, pipeline->variable_count - 1, item);
        run_count_steps(run, 1);
        if (walk(run, loop->statement->body, item) == BREAK_LOOP)
            break;
    }
}

static Jump walk_range(TemplateRun *run, const TemplateStatement *statement, TemplateValue dot) {
    TemplateValue over = run_pipeline(run, statement->pipeline, dot);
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
    else if (run_survives(run, walk_turns, &loop))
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
        run_count_steps(run, 1);
        switch (statement->kind) {
        case STATEMENT_TEXT:
            write_value(run, statement->text);
            continue;
        case STATEMENT_ACTION:
            value = run_pipeline(run, statement->pipeline, dot);
            if (!statement->pipeline->variable_count)
                write_value(run, value);
            continue;
        case STATEMENT_TEMPLATE:
            run->at.line = statement->line;
            value = statement->pipeline ? run_pipeline(run, statement->pipeline, dot) : NIL_VALUE;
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
    run_count_steps(run, parsed->definitions.len);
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
    if (run_survives(run, execute, &(Execution){name, dot, output}))
        return true;
    marked_cut(&run->out, 0);
    error_copy(err, &run->failure);
    const TemplateDefinition *definition = run_find_definition(run, name);
    if (definition && !str_eq(definition->source->file, err->at.file))
        error_included_from(err, (Location){definition->source->file, 0});
    return false;
}
