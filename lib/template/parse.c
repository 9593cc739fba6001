/* Text to statements, by recursive descent straight over the bytes. */
#include <ctype.h>

#include "base/attempt.h"
#include "template/parser.h"

/* Each `else if` counts as a level, as it does in Go. */
enum { DEEPEST = 1000 };

/* What ended a list of statements. */
typedef enum { AT_EOF, AT_END, AT_ELSE } Ending;

int parser_line(TemplateParser *parser) {
    for (const char *found;
         (found = memchr(parser->counted, '\n', (size_t)(parser->at - parser->counted)));) {
        parser->line++;
        parser->counted = found + 1;
    }
    parser->counted = parser->at;
    return parser->line;
}

_Noreturn void parser_refuse(TemplateParser *parser, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *message = str_vformat(parser->arena, format, args);
    va_end(args);
    error_set(parser->err, ERROR_INVALID, (Location){parser->parsed->file, parser_line(parser)}, "%s",
              parser->source.marks & MARK_SECRET ? "a template that holds a secret does not parse" : message);
    longjmp(parser->way_out, 1);
}

void parser_descend(TemplateParser *parser) {
    if (++parser->depth > DEEPEST)
        abandon(ERROR_LIMIT, "the template's actions nest more than %d deep", DEEPEST);
}

_Noreturn void parser_refuse_unexpected(TemplateParser *parser, const char *where) {
    if (parser->at >= parser->end)
        parser_refuse(parser, "an action is not closed");
    parser_refuse(parser, "unexpected '%.*s' in %s", (int)strcspn(parser->at + 1, " \n") % 20 + 1, parser->at,
                  where);
}

static size_t offset_of(const TemplateParser *parser, const char *at) {
    return (size_t)(at - parser->source.text);
}

static void close_action(TemplateParser *parser, const char *where) {
    skip_spaces(parser);
    bool trims = at_trimming_close(parser);
    if (!at_close(parser))
        parser_refuse_unexpected(parser, where);
    parser->at += parser->right.len + (trims ? 2 : 0);
    if (parser->source.marks)
        parser->parsed->marks |= value_marks_between(parser->source, offset_of(parser, parser->action),
                                                     offset_of(parser, parser->at));
    while (trims && is_space(*parser->at))
        parser->at++;
}

static bool take_keyword(TemplateParser *parser, const char *keyword) {
    if (*parser->at != *keyword || !stands_at(parser, parser->at, bytes_of(keyword)) ||
        is_word_byte(parser->at[strlen(keyword)]))
        return false;
    parser_read_word(parser, 0);
    return true;
}

static TemplateStatement *new_statement(TemplateParser *parser, TemplateStatementKind kind) {
    TemplateStatement *statement = NEW(parser->arena, TemplateStatement);
    statement->kind = kind;
    statement->line = parser_line(parser);
    return statement;
}

static Ending read_statements(TemplateParser *parser, const TemplateStatement **first);

static void expect_end(TemplateParser *parser, Ending ending, const char *keyword, int line) {
    if (ending == AT_ELSE)
        parser_refuse(parser, "unexpected 'else' in the '%s' of line %d", keyword, line);
    if (ending == AT_EOF)
        parser_refuse(parser, "the '%s' of line %d has no 'end'", keyword, line);
}

static TemplateStatement *read_control(TemplateParser *parser, TemplateStatementKind kind,
                                       const char *keyword) {
    TemplateStatement *statement = new_statement(parser, kind);
    size_t variables = parser->variables.len, jumps = parser->jumps;
    bool loops = kind == STATEMENT_RANGE;
    parser_descend(parser);
    statement->pipeline = parser_read_pipeline(parser, keyword, loops);
    close_action(parser, keyword);
    parser->loops += loops;
    Ending ending = read_statements(parser, &statement->body);
    parser->loops -= loops;
    if (ending == AT_ELSE && !loops && take_keyword(parser, keyword)) {
        statement->otherwise = read_control(parser, kind, keyword);
    } else {
        if (ending == AT_ELSE) {
            close_action(parser, "else");
            ending = read_statements(parser, &statement->otherwise);
        }
        expect_end(parser, ending, keyword, statement->line);
    }
    statement->jumps = parser->jumps > jumps;
    parser->variables.len = variables;
    parser->depth--;
    return statement;
}

static TemplateValue read_name(TemplateParser *parser, const char *keyword) {
    skip_spaces(parser);
    if (*parser->at != '"' && *parser->at != '`')
        parser_refuse_unexpected(parser, keyword);
    return parser_read_string(parser);
}

static bool is_empty(const TemplateStatement *statement) {
    for (; statement; statement = statement->next) {
        if (statement->kind != STATEMENT_TEXT)
            return false;
        for (size_t i = 0; i < statement->text.len; i++)
            if (!isspace((unsigned char)statement->text.text[i]))
                return false;
    }
    return true;
}

static void read_definition(TemplateParser *parser, TemplateValue name, const char *keyword) {
    TemplateDefinition definition = {.name = name.text, .source = parser->parsed};
    size_t first_variable = parser->first_variable;
    int loops = parser->loops, line = parser_line(parser);
    close_action(parser, keyword);
    parser_descend(parser);
    parser->first_variable = parser->variables.len;
    parser->loops = 0;
    expect_end(parser, read_statements(parser, &definition.body), keyword, line);
    parser->variables.len = parser->first_variable;
    parser->first_variable = first_variable;
    parser->loops = loops;
    parser->depth--;
    definition.empty = is_empty(definition.body);
    if (!definition.empty && !map_add(parser->arena, &parser->defined, name.text, NULL))
        parser_refuse(parser, "the template \"%.100s\" is defined twice", name.text);
    vec_push(parser->arena, &parser->parsed->definitions, definition);
}

static TemplateStatement *read_call(TemplateParser *parser, bool defines) {
    const char *keyword = defines ? "block" : "template";
    TemplateStatement *statement = new_statement(parser, STATEMENT_TEMPLATE);
    statement->text = read_name(parser, keyword);
    skip_spaces(parser);
    if (defines || !at_close(parser))
        statement->pipeline = parser_read_pipeline(parser, keyword, false);
    if (defines)
        read_definition(parser, statement->text, keyword);
    else
        close_action(parser, keyword);
    return statement;
}

/* NULL for a definition. */
static TemplateStatement *read_action(TemplateParser *parser) {
    if (take_keyword(parser, "if"))
        return read_control(parser, STATEMENT_IF, "if");
    if (take_keyword(parser, "with"))
        return read_control(parser, STATEMENT_WITH, "with");
    if (take_keyword(parser, "range"))
        return read_control(parser, STATEMENT_RANGE, "range");
    char first = *parser->at;
    if (take_keyword(parser, "template") || take_keyword(parser, "block"))
        return read_call(parser, first == 'b');
    if (!parser->depth && take_keyword(parser, "define")) {
        read_definition(parser, read_name(parser, "define"), "define");
        return NULL;
    }
    TemplateStatement *statement = new_statement(parser, STATEMENT_ACTION);
    if (parser->loops && (take_keyword(parser, "break") || take_keyword(parser, "continue")))
        statement->kind = first == 'b' ? STATEMENT_BREAK : STATEMENT_CONTINUE;
    else
        statement->pipeline = parser_read_pipeline(parser, "an action", false);
    parser->jumps += !statement->pipeline;
    close_action(parser, "an action");
    return statement;
}

static void skip_comment(TemplateParser *parser) {
    const char *close = memmem(parser->at + 2, (size_t)(parser->end - parser->at - 2), "*/", 2);
    if (!close)
        parser_refuse(parser, "a comment is not closed");
    parser->at = close + 2;
    if (!at_close(parser))
        parser_refuse(parser, "a comment ends before its closing delimiter");
    close_action(parser, "a comment");
}

/* Reads up to the next action and past its delimiter; `parser->action` is NULL if there is none.
 * Returns NULL if there is no text. */
static TemplateStatement *read_text(TemplateParser *parser) {
    const char *start = parser->at, *open = start;
    while ((open = memchr(open, *parser->left.data, (size_t)(parser->end - open))) &&
           !stands_at(parser, open, parser->left))
        open++;
    const char *stop = open ? open : parser->end;
    parser->action = open;
    parser->at = open ? open + parser->left.len : stop;
    if (open && *parser->at == '-' && is_space(parser->at[1])) {
        parser->at += 2;
        while (stop > start && is_space(stop[-1]))
            stop--;
    }
    TemplateValue text = value_of_bytes((Bytes){start, (size_t)(stop - start)});
    if (parser->source.marks)
        text =
            value_substring(parser->arena, parser->source, offset_of(parser, start), offset_of(parser, stop));
    if (!text.len && !text.marks)
        return NULL;
    TemplateStatement *statement = new_statement(parser, STATEMENT_TEXT);
    statement->text = text;
    return statement;
}

static const TemplateStatement **append(const TemplateStatement **tail, TemplateStatement *statement) {
    *tail = statement;
    return statement ? &statement->next : tail;
}

static Ending read_statements(TemplateParser *parser, const TemplateStatement **first) {
    for (const TemplateStatement **tail = first;;) {
        tail = append(tail, read_text(parser));
        if (!parser->action)
            return AT_EOF;
        if (*parser->at == '/' && parser->at[1] == '*') {
            skip_comment(parser);
            continue;
        }
        skip_spaces(parser);
        if (take_keyword(parser, "end")) {
            close_action(parser, "end");
            return AT_END;
        }
        if (take_keyword(parser, "else")) {
            skip_spaces(parser);
            return AT_ELSE;
        }
        tail = append(tail, read_action(parser));
    }
}

static bool read_template(TemplateParser *parser) {
    if (setjmp(parser->way_out))
        return false;
    Ending ending = read_statements(parser, &parser->parsed->main.body);
    if (ending != AT_EOF)
        parser_refuse(parser, "unexpected '%s'", ending == AT_END ? "end" : "else");
    parser->parsed->main.empty = is_empty(parser->parsed->main.body);
    return true;
}

const Template *template_parse(Arena *arena, const TemplateDialect *dialect, TemplateValue source,
                               Location origin, Error *err) {
    Template *parsed = NEW(arena, Template);
    parsed->file = origin.file;
    parsed->main.source = parsed;
    TemplateParser parser = {.arena = arena,
                             .dialect = dialect,
                             .parsed = parsed,
                             .source = source,
                             .left = bytes_of(dialect->left),
                             .right = bytes_of(dialect->right),
                             .at = source.text,
                             .end = source.text + source.len,
                             .counted = source.text,
                             .line = origin.line,
                             .err = err};
    return read_template(&parser) ? parsed : NULL;
}

bool template_has_all_functions(const Template *parsed, Error *err) {
    return !parsed->lacking || fail_at(err, ((Location){parsed->file, parsed->lacking_line}),
                                       "the function \"%.100s\" is not defined", parsed->lacking);
}
