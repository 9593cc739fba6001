/* What a branch that was not taken might have done, read from its statements without running them. */
#include "base/attempt.h"
#include "template/run.h"

/* How far called templates are followed, to see whether they write documents. */
enum { DEEPEST_CALL = 4, BYTES_PER_STEP = 16 };

typedef struct {
    TemplateRun *run;
    unsigned marks; /* for the place in the output */
    bool in_line;   /* what is written next continues the current line */
    int depth;      /* of called templates, whose variables are their own */
} Survey;

static void survey_statements(Survey *survey, const TemplateStatement *statement, TemplateValue dot);

void dict_unsettle(TemplateDict *dict, const TemplateDictKey *key) {
    TemplateValue *found = key ? dict_find(dict, *key) : NULL;
    if (found) {
        *found = value_marked(*found, MARK_UNKNOWN);
        return;
    }
    dict->marks |= MARK_OPEN;
    if (key)
        return;
    attempt_steps(dict->len);
    vec_each_ref (entry, dict)
        entry->value = value_marked(entry->value, MARK_UNKNOWN);
}

static void survey_output(Survey *survey) {
    survey->marks |= survey->in_line ? MARK_HOLE : MARK_OPEN;
}

static void survey_text(Survey *survey, Bytes text) {
    attempt_steps(text.len / BYTES_PER_STEP);
    for (const char *line = text.data, *end = line + text.len; line < end;) {
        const char *stop = memchr(line, '\n', (size_t)(end - line)), *first = line;
        size_t len = (size_t)((stop ? stop : end) - line);
        while (first < line + len && (*first == ' ' || *first == '\t' || *first == '\r'))
            first++;
        if (first < line + len && *first != '#')
            survey_output(survey);
        if ((len >= 3 && memcmp(line, "---", 3) == 0) || (len >= 5 && memcmp(line, "kind:", 5) == 0))
            survey->marks |= MARK_OBJECTS;
        survey->in_line &= !stop;
        line += len + (stop != NULL);
    }
}

static void survey_call(Survey *survey, const char *name) {
    const TemplateDefinition *called = run_find_definition(survey->run, name);
    survey_output(survey);
    if (!called || survey->depth == DEEPEST_CALL)
        return;
    survey->depth++;
    survey_statements(survey, called->body, NIL_VALUE);
    survey->depth--;
}

static bool calls(const TemplateStage *stage, const char *name) {
    return stage->first->kind == TERM_FUNCTION && str_eq(stage->first->function->name, name);
}

static bool is_string(const TemplateTerm *term) {
    return term && term->kind == TERM_CONSTANT && term->constant.kind == VALUE_STRING;
}

/* The value of a term that is only a path from the dot or a variable; otherwise nil. */
static TemplateValue follow(TemplateRun *run, const TemplateTerm *term, TemplateValue dot) {
    const TemplateValue *value = term->kind == TERM_DOT        ? &dot
                                 : term->kind == TERM_VARIABLE ? run_find_variable(run, term->variable)
                                                               : NULL;
    for (size_t i = 0; value && i < term->field_count; i++)
        value = value->kind == VALUE_MAP ? dict_find(value->dict, term->fields[i]) : NULL;
    return value ? *value : NIL_VALUE;
}

static void survey_change(Survey *survey, const TemplateTerm *target, TemplateValue dot) {
    TemplateValue map = follow(survey->run, target, dot);
    if (map.kind != VALUE_MAP)
        return;
    TemplateDictKey key =
        is_string(target->next) ? dict_key(value_bytes(target->next->constant)) : (TemplateDictKey){0};
    dict_unsettle(map.dict, key.text ? &key : NULL);
}

static void survey_effects(Survey *survey, const TemplatePipeline *pipeline, TemplateValue dot) {
    for (size_t i = 0; pipeline->assigns && i < pipeline->variable_count; i++) {
        TemplateValue *variable = run_find_variable(survey->run, pipeline->variables[i]);
        if (variable)
            *variable = value_marked(*variable, MARK_UNKNOWN);
    }
    for (const TemplateStage *stage = pipeline->first; stage; stage = stage->next) {
        attempt_steps(1 + stage->argument_count);
        for (const TemplateTerm *term = stage->first; term; term = term->next) {
            if (term->kind == TERM_PIPELINE)
                survey_effects(survey, term->pipeline, dot);
            else if (term->kind == TERM_FUNCTION && term->function->flow == FLOW_CHANGES && term->next)
                survey_change(survey, term->next, dot);
        }
    }
}

static void survey_action(Survey *survey, const TemplatePipeline *pipeline) {
    const TemplateStage *first = pipeline->first, *last = pipeline->last;
    if (pipeline->variable_count || calls(last, "fail"))
        return;
    survey->in_line &= !calls(last, "nindent");
    survey_output(survey);
    if (calls(first, "include") && is_string(first->first->next) && !calls(last, "nindent") &&
        !calls(last, "indent"))
        survey_call(survey, first->first->next->constant.text);
}

static void survey_statements(Survey *survey, const TemplateStatement *statement, TemplateValue dot) {
    for (; statement; statement = statement->next) {
        attempt_steps(1);
        if (statement->pipeline && !survey->depth)
            survey_effects(survey, statement->pipeline, dot);
        if (statement->kind == STATEMENT_TEXT)
            survey_text(survey, value_bytes(statement->text));
        else if (statement->kind == STATEMENT_TEMPLATE)
            survey_call(survey, statement->text.text);
        else if (statement->kind == STATEMENT_ACTION && statement->pipeline)
            survey_action(survey, statement->pipeline);
        bool in_line = survey->in_line;
        survey_statements(survey, statement->body, statement->kind == STATEMENT_IF ? dot : NIL_VALUE);
        survey->in_line = in_line;
        survey_statements(survey, statement->otherwise, dot);
        survey->in_line = in_line;
    }
}

void run_pass_over(TemplateRun *run, const TemplateStatement *statements, TemplateValue dot) {
    const Buf *out = &run->out.buf;
    Survey survey = {.run = run, .in_line = !out->len || out->data[out->len - 1] != '\n'};
    survey_statements(&survey, statements, dot);
    marked_place(&run->out, survey.marks);
}
