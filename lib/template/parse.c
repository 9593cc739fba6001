/* Text to statements, by recursive descent straight over the bytes. */
#include <ctype.h>
#include <math.h>

#include "base/attempt.h"
#include "base/text.h"
#include "template/format.h"
#include "template/syntax.h"

/* Each `else if` counts as a level, as it does in Go. */
enum { DEEPEST = 1000, NAMES_PER_STEP = 8 };

/* What ended a list of statements. */
typedef enum { AT_EOF, AT_END, AT_ELSE } Ending;

typedef struct {
    Arena *arena;
    const TemplateDialect *dialect;
    Template *parsed;
    TemplateValue source;
    Bytes left, right;
    const char *at, *end, *action; /* `action` is the start of the one being read */
    const char *counted;           /* `line` is the line of this byte */
    int line, depth, loops;
    size_t jumps; /* each `break` and `continue` so far */
    VEC(TemplateDictKey) variables;
    size_t first_variable;
    VEC(TemplateDictKey) fields;
    Map defined;
    Error *err;
    jmp_buf way_out;
} Parser;

static int line_of(Parser *parser) {
    for (const char *found;
         (found = memchr(parser->counted, '\n', (size_t)(parser->at - parser->counted)));) {
        parser->line++;
        parser->counted = found + 1;
    }
    parser->counted = parser->at;
    return parser->line;
}

PRINTF_LIKE(2, 3) static _Noreturn void refuse(Parser *parser, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *message = str_vformat(parser->arena, format, args);
    va_end(args);
    error_set(parser->err, ERROR_INVALID, (Location){parser->parsed->file, line_of(parser)}, "%s",
              parser->source.marks & MARK_SECRET ? "a template that holds a secret does not parse" : message);
    longjmp(parser->way_out, 1);
}

static void descend(Parser *parser) {
    if (++parser->depth > DEEPEST)
        abandon(ERROR_LIMIT, "the template's actions nest more than %d deep", DEEPEST);
}

static bool is_space(char c) {
    return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

static bool is_word_byte(char c) {
    return (unsigned)((c | 0x20) - 'a') < 26 || (unsigned)(c - '0') < 10 || c == '_' || c & 0x80;
}

static bool stands_at(const Parser *parser, const char *at, Bytes text) {
    return *at == *text.data && (size_t)(parser->end - at) >= text.len &&
           memcmp(at, text.data, text.len) == 0;
}

static bool at_trimming_close(const Parser *parser) {
    return is_space(*parser->at) && parser->at[1] == '-' && stands_at(parser, parser->at + 2, parser->right);
}

static bool at_close(const Parser *parser) {
    return stands_at(parser, parser->at, parser->right) || at_trimming_close(parser);
}

/* Whether there were any. */
static bool skip_spaces(Parser *parser) {
    const char *start = parser->at;
    while (is_space(*parser->at) && !at_trimming_close(parser))
        parser->at++;
    return parser->at > start;
}

static _Noreturn void refuse_unexpected(Parser *parser, const char *where) {
    if (parser->at >= parser->end)
        refuse(parser, "an action is not closed");
    refuse(parser, "unexpected '%.*s' in %s", (int)strcspn(parser->at + 1, " \n") % 20 + 1, parser->at,
           where);
}

static size_t offset_of(const Parser *parser, const char *at) {
    return (size_t)(at - parser->source.text);
}

static void close_action(Parser *parser, const char *where) {
    skip_spaces(parser);
    bool trims = at_trimming_close(parser);
    if (!at_close(parser))
        refuse_unexpected(parser, where);
    parser->at += parser->right.len + (trims ? 2 : 0);
    if (parser->source.marks)
        parser->parsed->marks |= value_marks_between(parser->source, offset_of(parser, parser->action),
                                                     offset_of(parser, parser->at));
    while (trims && is_space(*parser->at))
        parser->at++;
}

static size_t word_len(const char *at) {
    size_t len = 0;
    while (is_word_byte(at[len]))
        len++;
    return len;
}

/* The word that starts here, of which the first `skip` bytes are a sigil. It is not NUL-terminated. */
static TemplateDictKey read_word(Parser *parser, size_t skip) {
    Bytes word = {parser->at, skip + word_len(parser->at + skip)};
    parser->at += word.len;
    char next = *parser->at;
    if (!is_space(next) && !(next && strchr(".,|:()", next)) && !at_close(parser))
        refuse_unexpected(parser, "a name");
    return dict_key(word);
}

static bool take_keyword(Parser *parser, const char *keyword) {
    if (*parser->at != *keyword || !stands_at(parser, parser->at, bytes_of(keyword)) ||
        is_word_byte(parser->at[strlen(keyword)]))
        return false;
    read_word(parser, 0);
    return true;
}

static uint32_t read_digits(Parser *parser, int count, unsigned base) {
    uint32_t code = 0;
    for (; count; count--, parser->at++) {
        int c = tolower((unsigned char)*parser->at);
        unsigned digit = isdigit(c) ? (unsigned)c - '0' : isxdigit(c) ? (unsigned)c - 'a' + 10 : base;
        if (digit >= base)
            refuse(parser, "an escape in a string lacks a digit");
        code = code * base + digit;
    }
    return code;
}

/* Reads what follows a backslash. `is_byte` tells \xe9 from \u00e9. */
static uint32_t read_escape(Parser *parser, char quote, bool *is_byte) {
    static const char letters[] = "abfnrtv\\", meanings[] = "\a\b\f\n\r\t\v\\";
    char c = *parser->at;
    const char *letter = c ? strchr(letters, c) : NULL;
    *is_byte = c != 'u' && c != 'U';
    parser->at += c && !isdigit((unsigned char)c);
    if (letter || c == quote)
        return letter ? (uint32_t)meanings[letter - letters] : (uint32_t)quote;
    if (!c || !strchr("01234567xuU", c))
        refuse(parser, "a string has the unknown escape \\%c", c);
    uint32_t code = isdigit((unsigned char)c) ? read_digits(parser, 3, 8)
                                              : read_digits(parser,
                                                            c == 'x'   ? 2
                                                            : c == 'u' ? 4
                                                                       : 8,
                                                            16);
    if (code > (*is_byte ? 0xffU : 0x10ffffU) || (code >= 0xd800 && code < 0xe000))
        refuse(parser, "an escape in a string is no character");
    return code;
}

static TemplateValue read_raw_string(Parser *parser) {
    const char *start = parser->at + 1, *close = memchr(start, '`', (size_t)(parser->end - start));
    if (!close)
        refuse(parser, "a raw string is not closed");
    parser->at = close + 1;
    return value_replace(parser->arena, value_copy_string(parser->arena, start, (size_t)(close - start)),
                         bytes_of("\r"), value_string(""));
}

static TemplateValue read_string(Parser *parser) {
    if (*parser->at == '`')
        return read_raw_string(parser);
    const char *start = ++parser->at;
    size_t plain = strcspn(start, "\"\\\n");
    if (start[plain] == '"') {
        parser->at += plain + 1;
        return value_copy_string(parser->arena, start, plain);
    }
    Buf text = buf_new(parser->arena);
    while (*parser->at != '"') {
        if (parser->at >= parser->end || *parser->at == '\n')
            refuse(parser, "a string is not closed");
        bool is_byte = true;
        uint32_t code = (unsigned char)*parser->at++;
        if (code == '\\')
            code = read_escape(parser, '"', &is_byte);
        if (is_byte)
            buf_add_char(&text, (char)code);
        else
            rune_add(&text, code);
    }
    parser->at++;
    return value_of_bytes(buf_bytes(&text));
}

static TemplateValue read_character(Parser *parser) {
    uint32_t code = 0;
    bool is_byte;
    if (*++parser->at == '\\') {
        parser->at++;
        code = read_escape(parser, '\'', &is_byte);
    } else if (parser->at < parser->end && *parser->at != '\n') {
        parser->at += rune_at((Bytes){parser->at, (size_t)(parser->end - parser->at)}, 0, &code);
    }
    if (*parser->at != '\'')
        refuse(parser, "single quotes hold one character; a string needs double quotes");
    parser->at++;
    return value_int(code);
}

static TemplateValue read_number(Parser *parser) {
    const char *start = parser->at++;
    while (is_word_byte(*parser->at) || *parser->at == '.' ||
           ((*parser->at == '+' || *parser->at == '-') && strchr("eEpP", parser->at[-1])))
        parser->at++;
    const char *text = str_copy_n(parser->arena, start, (size_t)(parser->at - start));
    int64_t integer;
    if (go_read_int(text, &integer))
        return value_int(integer);
    char *end;
    double number = strtod(str_replace(parser->arena, text, "_", ""), &end);
    if (*end || !strpbrk(text, ".eEpP") || !isfinite(number))
        refuse(parser, "%.40s is no number", text);
    return value_float(number);
}

static void read_variable(Parser *parser, TemplateTerm *term) {
    term->kind = TERM_VARIABLE;
    term->variable = read_word(parser, 1);
    attempt_steps(parser->variables.len / NAMES_PER_STEP);
    for (size_t i = parser->variables.len; i-- > parser->first_variable;)
        if (dict_key_eq(parser->variables.items[i], term->variable))
            return;
    if (term->variable.len > 1)
        refuse(parser, "the variable %.*s is not defined", (int)term->variable.len, term->variable.text);
}

static void read_identifier(Parser *parser, TemplateTerm *term) {
    TemplateDictKey word = read_word(parser, 0);
    const char *name = str_copy_n(parser->arena, word.text, word.len);
    if ((term->function = map_get(&parser->dialect->functions, name))) {
        term->kind = TERM_FUNCTION;
    } else if (str_index(name, WORDS("true", "false", "nil")) >= 0) {
        term->constant = *name == 'n' ? NIL_VALUE : value_bool(*name == 't');
    } else if (str_index(name, WORDS("if", "else", "end", "range", "with", "define", "block", "template",
                                     "break", "continue")) >= 0) {
        refuse(parser, "unexpected '%s' in a pipeline", name);
    } else {
        term->kind = TERM_FUNCTION;
        term->function = arena_copy(parser->arena, &(TemplateFunction){.name = name, .parameters = "a*"},
                                    sizeof(TemplateFunction));
        if (!parser->parsed->lacking) {
            parser->parsed->lacking = name;
            parser->parsed->lacking_line = line_of(parser);
        }
    }
}

static bool at_field(const Parser *parser) {
    return *parser->at == '.' && is_word_byte(parser->at[1]) && !isdigit((unsigned char)parser->at[1]);
}

static TemplatePipeline *read_pipeline(Parser *parser, const char *where, bool in_range);

static TemplateTerm *read_term(Parser *parser) {
    TemplateTerm *term = NEW(parser->arena, TemplateTerm);
    term->kind = TERM_CONSTANT;
    char c = *parser->at;
    if (c == '.' && !isdigit((unsigned char)parser->at[1])) {
        term->kind = TERM_DOT;
        if (!at_field(parser)) {
            read_word(parser, 1);
            return term;
        }
    } else if (c == '$') {
        read_variable(parser, term);
    } else if (c == '"' || c == '`') {
        term->constant = read_string(parser);
    } else if (c == '\'') {
        term->constant = read_character(parser);
    } else if (c == '(') {
        parser->at++;
        descend(parser);
        term->kind = TERM_PIPELINE;
        term->pipeline = read_pipeline(parser, "parentheses", false);
        if (*parser->at != ')')
            refuse(parser, "a parenthesis is not closed");
        parser->at++;
        parser->depth--;
    } else if (c == '.' || c == '+' || c == '-' || isdigit((unsigned char)c)) {
        term->constant = read_number(parser);
    } else if (is_word_byte(c)) {
        read_identifier(parser, term);
    } else {
        refuse_unexpected(parser, "a pipeline");
    }
    for (parser->fields.len = 0; term->kind != TERM_CONSTANT && at_field(parser);) {
        parser->at++;
        vec_push(parser->arena, &parser->fields, read_word(parser, 0));
    }
    term->field_count = (uint32_t)parser->fields.len;
    if (term->field_count)
        term->fields =
            arena_copy(parser->arena, parser->fields.items, term->field_count * sizeof(TemplateDictKey));
    return term;
}

static bool at_pipeline_end(const Parser *parser) {
    return *parser->at == ')' || at_close(parser);
}

static TemplateStage *read_stage(Parser *parser) {
    TemplateStage *stage = NEW(parser->arena, TemplateStage);
    TemplateTerm *last = read_term(parser);
    stage->first = last;
    for (;; stage->argument_count++) {
        bool spaced = skip_spaces(parser);
        if (at_pipeline_end(parser))
            return stage;
        if (*parser->at == '|') {
            parser->at++;
            return stage;
        }
        if (!spaced)
            refuse_unexpected(parser, "an operand");
        TemplateTerm *term = read_term(parser);
        last->next = term;
        last = term;
    }
}

/* Reads `$a :=`, `$a =` or, in a range, `$a, $b :=`, if that is what follows. */
static void read_declaration(Parser *parser, TemplatePipeline *pipeline, bool in_range) {
    const char *start = parser->at;
    TemplateDictKey names[2] = {read_word(parser, 1)};
    size_t count = 1;
    skip_spaces(parser);
    if (*parser->at == ',' && in_range) {
        parser->at++;
        skip_spaces(parser);
        if (*parser->at != '$')
            refuse(parser, "range can only set variables");
        names[count++] = read_word(parser, 1);
        skip_spaces(parser);
    }
    pipeline->assigns = *parser->at == '=';
    if (!pipeline->assigns && !stands_at(parser, parser->at, bytes_of(":="))) {
        parser->at = start;
        return;
    }
    parser->at += pipeline->assigns ? 1 : 2;
    pipeline->variables = arena_copy(parser->arena, names, count * sizeof *names);
    pipeline->variable_count = (uint8_t)count;
    for (size_t i = 0; i < count; i++)
        vec_push(parser->arena, &parser->variables, names[i]);
}

static TemplatePipeline *read_pipeline(Parser *parser, const char *where, bool in_range) {
    TemplatePipeline *pipeline = NEW(parser->arena, TemplatePipeline);
    skip_spaces(parser);
    pipeline->line = line_of(parser);
    if (*parser->at == '$')
        read_declaration(parser, pipeline, in_range);
    TemplateStage *last = NULL;
    while (skip_spaces(parser), !at_pipeline_end(parser)) {
        TemplateStage *stage = read_stage(parser);
        const TemplateTerm *first = stage->first;
        if (last && (first->kind == TERM_CONSTANT || (first->kind == TERM_DOT && !first->field_count)))
            refuse(parser, "what follows '|' is no function");
        *(last ? &last->next : &pipeline->first) = stage;
        pipeline->last = last = stage;
    }
    if (!last)
        refuse(parser, "a value is missing in %s", where);
    return pipeline;
}

static TemplateStatement *new_statement(Parser *parser, TemplateStatementKind kind) {
    TemplateStatement *statement = NEW(parser->arena, TemplateStatement);
    statement->kind = kind;
    statement->line = line_of(parser);
    return statement;
}

static Ending read_statements(Parser *parser, const TemplateStatement **first);

static void expect_end(Parser *parser, Ending ending, const char *keyword, int line) {
    if (ending == AT_ELSE)
        refuse(parser, "unexpected 'else' in the '%s' of line %d", keyword, line);
    if (ending == AT_EOF)
        refuse(parser, "the '%s' of line %d has no 'end'", keyword, line);
}

static TemplateStatement *read_control(Parser *parser, TemplateStatementKind kind, const char *keyword) {
    TemplateStatement *statement = new_statement(parser, kind);
    size_t variables = parser->variables.len, jumps = parser->jumps;
    bool loops = kind == STATEMENT_RANGE;
    descend(parser);
    statement->pipeline = read_pipeline(parser, keyword, loops);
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

static TemplateValue read_name(Parser *parser, const char *keyword) {
    skip_spaces(parser);
    if (*parser->at != '"' && *parser->at != '`')
        refuse_unexpected(parser, keyword);
    return read_string(parser);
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

static void read_definition(Parser *parser, TemplateValue name, const char *keyword) {
    TemplateDefinition definition = {.name = name.text, .source = parser->parsed};
    size_t first_variable = parser->first_variable;
    int loops = parser->loops, line = line_of(parser);
    close_action(parser, keyword);
    descend(parser);
    parser->first_variable = parser->variables.len;
    parser->loops = 0;
    expect_end(parser, read_statements(parser, &definition.body), keyword, line);
    parser->variables.len = parser->first_variable;
    parser->first_variable = first_variable;
    parser->loops = loops;
    parser->depth--;
    definition.empty = is_empty(definition.body);
    if (!definition.empty && !map_add(parser->arena, &parser->defined, name.text, NULL))
        refuse(parser, "the template \"%.100s\" is defined twice", name.text);
    vec_push(parser->arena, &parser->parsed->definitions, definition);
}

static TemplateStatement *read_call(Parser *parser, bool defines) {
    const char *keyword = defines ? "block" : "template";
    TemplateStatement *statement = new_statement(parser, STATEMENT_TEMPLATE);
    statement->text = read_name(parser, keyword);
    skip_spaces(parser);
    if (defines || !at_close(parser))
        statement->pipeline = read_pipeline(parser, keyword, false);
    if (defines)
        read_definition(parser, statement->text, keyword);
    else
        close_action(parser, keyword);
    return statement;
}

/* NULL for a definition. */
static TemplateStatement *read_action(Parser *parser) {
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
        statement->pipeline = read_pipeline(parser, "an action", false);
    parser->jumps += !statement->pipeline;
    close_action(parser, "an action");
    return statement;
}

static void skip_comment(Parser *parser) {
    const char *close = memmem(parser->at + 2, (size_t)(parser->end - parser->at - 2), "*/", 2);
    if (!close)
        refuse(parser, "a comment is not closed");
    parser->at = close + 2;
    if (!at_close(parser))
        refuse(parser, "a comment ends before its closing delimiter");
    close_action(parser, "a comment");
}

/* Reads up to the next action and past its delimiter; `parser->action` is NULL if there is none.
 * Returns NULL if there is no text. */
static TemplateStatement *read_text(Parser *parser) {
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

static Ending read_statements(Parser *parser, const TemplateStatement **first) {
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

static bool read_template(Parser *parser) {
    if (setjmp(parser->way_out))
        return false;
    Ending ending = read_statements(parser, &parser->parsed->main.body);
    if (ending != AT_EOF)
        refuse(parser, "unexpected '%s'", ending == AT_END ? "end" : "else");
    parser->parsed->main.empty = is_empty(parser->parsed->main.body);
    return true;
}

const Template *template_parse(Arena *arena, const TemplateDialect *dialect, TemplateValue source,
                               Location origin, Error *err) {
    Template *parsed = NEW(arena, Template);
    parsed->file = origin.file;
    parsed->main.source = parsed;
    Parser parser = {.arena = arena,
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
