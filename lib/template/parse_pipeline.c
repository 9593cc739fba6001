/* The parser of what stands within an action: literals, variables, fields, calls and bars. */
#include <ctype.h>
#include <math.h>

#include "base/attempt.h"
#include "base/text.h"
#include "template/format.h"
#include "template/parser.h"

enum { NAMES_PER_STEP = 8 };

static size_t word_len(const char *at) {
    size_t len = 0;
    while (is_word_byte(at[len]))
        len++;
    return len;
}

TemplateDictKey parser_read_word(TemplateParser *parser, size_t skip) {
    Bytes word = {parser->at, skip + word_len(parser->at + skip)};
    parser->at += word.len;
    char next = *parser->at;
    if (!is_space(next) && !(next && strchr(".,|:()", next)) && !at_close(parser))
        parser_refuse_unexpected(parser, "a name");
    return dict_key(word);
}

static uint32_t read_digits(TemplateParser *parser, int count, unsigned base) {
    uint32_t code = 0;
    for (; count; count--, parser->at++) {
        int c = tolower((unsigned char)*parser->at);
        unsigned digit = isdigit(c) ? (unsigned)c - '0' : isxdigit(c) ? (unsigned)c - 'a' + 10 : base;
        if (digit >= base)
            parser_refuse(parser, "an escape in a string lacks a digit");
        code = code * base + digit;
    }
    return code;
}

/* Reads what follows a backslash. `is_byte` tells \xe9 from \u00e9. */
static uint32_t read_escape(TemplateParser *parser, char quote, bool *is_byte) {
    static const char letters[] = "abfnrtv\\", meanings[] = "\a\b\f\n\r\t\v\\";
    char c = *parser->at;
    const char *letter = c ? strchr(letters, c) : NULL;
    *is_byte = c != 'u' && c != 'U';
    parser->at += c && !isdigit((unsigned char)c);
    if (letter || c == quote)
        return letter ? (uint32_t)meanings[letter - letters] : (uint32_t)quote;
    if (!c || !strchr("01234567xuU", c))
        parser_refuse(parser, "a string has the unknown escape \\%c", c);
    uint32_t code = isdigit((unsigned char)c) ? read_digits(parser, 3, 8)
                                              : read_digits(parser,
                                                            c == 'x'   ? 2
                                                            : c == 'u' ? 4
                                                                       : 8,
                                                            16);
    if (code > (*is_byte ? 0xffU : 0x10ffffU) || (code >= 0xd800 && code < 0xe000))
        parser_refuse(parser, "an escape in a string is no character");
    return code;
}

static TemplateValue read_raw_string(TemplateParser *parser) {
    const char *start = parser->at + 1, *close = memchr(start, '`', (size_t)(parser->end - start));
    if (!close)
        parser_refuse(parser, "a raw string is not closed");
    parser->at = close + 1;
    return value_replace(parser->arena, value_copy_string(parser->arena, start, (size_t)(close - start)),
                         bytes_of("\r"), value_string(""));
}

TemplateValue parser_read_string(TemplateParser *parser) {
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
            parser_refuse(parser, "a string is not closed");
        bool is_byte = true;
        uint32_t code = (unsigned char)*parser->at++;
        if (code == '\\')
            code = read_escape(parser, '"', &is_byte);
        if (is_byte)
            buf_add_char(&text, (char)code);
        else
            utf8_add(&text, code);
    }
    parser->at++;
    return value_of_bytes(buf_bytes(&text));
}

static TemplateValue read_character(TemplateParser *parser) {
    uint32_t code = 0;
    bool is_byte;
    if (*++parser->at == '\\') {
        parser->at++;
        code = read_escape(parser, '\'', &is_byte);
    } else if (parser->at < parser->end && *parser->at != '\n') {
        parser->at += rune_at((Bytes){parser->at, (size_t)(parser->end - parser->at)}, 0, &code);
    }
    if (*parser->at != '\'')
        parser_refuse(parser, "single quotes hold one character; a string needs double quotes");
    parser->at++;
    return value_int(code);
}

static TemplateValue read_number(TemplateParser *parser) {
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
        parser_refuse(parser, "%.40s is no number", text);
    return value_float(number);
}

static void read_variable(TemplateParser *parser, TemplateTerm *term) {
    term->kind = TERM_VARIABLE;
    term->variable = parser_read_word(parser, 1);
    attempt_steps(parser->variables.len / NAMES_PER_STEP);
    for (size_t i = parser->variables.len; i-- > parser->first_variable;)
        if (dict_key_eq(parser->variables.items[i], term->variable))
            return;
    if (term->variable.len > 1)
        parser_refuse(parser, "the variable %.*s is not defined", (int)term->variable.len,
                      term->variable.text);
}

static void read_identifier(TemplateParser *parser, TemplateTerm *term) {
    TemplateDictKey word = parser_read_word(parser, 0);
    const char *name = str_copy_n(parser->arena, word.text, word.len);
    if ((term->function = map_get(&parser->dialect->functions, name))) {
        term->kind = TERM_FUNCTION;
    } else if (str_index(name, WORDS("true", "false", "nil")) >= 0) {
        term->constant = *name == 'n' ? NIL_VALUE : value_bool(*name == 't');
    } else if (str_index(name, WORDS("if", "else", "end", "range", "with", "define", "block", "template",
                                     "break", "continue")) >= 0) {
        parser_refuse(parser, "unexpected '%s' in a pipeline", name);
    } else {
        term->kind = TERM_FUNCTION;
        term->function = arena_copy(parser->arena, &(TemplateFunction){.name = name, .parameters = "a*"},
                                    sizeof(TemplateFunction));
        if (!parser->parsed->lacking) {
            parser->parsed->lacking = name;
            parser->parsed->lacking_line = parser_line(parser);
        }
    }
}

static bool at_field(const TemplateParser *parser) {
    return *parser->at == '.' && is_word_byte(parser->at[1]) && !isdigit((unsigned char)parser->at[1]);
}

static TemplateTerm *read_term(TemplateParser *parser) {
    TemplateTerm *term = NEW(parser->arena, TemplateTerm);
    term->kind = TERM_CONSTANT;
    char c = *parser->at;
    if (c == '.' && !isdigit((unsigned char)parser->at[1])) {
        term->kind = TERM_DOT;
        if (!at_field(parser)) {
            parser_read_word(parser, 1);
            return term;
        }
    } else if (c == '$') {
        read_variable(parser, term);
    } else if (c == '"' || c == '`') {
        term->constant = parser_read_string(parser);
    } else if (c == '\'') {
        term->constant = read_character(parser);
    } else if (c == '(') {
        parser->at++;
        parser_descend(parser);
        term->kind = TERM_PIPELINE;
        term->pipeline = parser_read_pipeline(parser, "parentheses", false);
        if (*parser->at != ')')
            parser_refuse(parser, "a parenthesis is not closed");
        parser->at++;
        parser->depth--;
    } else if (c == '.' || c == '+' || c == '-' || isdigit((unsigned char)c)) {
        term->constant = read_number(parser);
    } else if (is_word_byte(c)) {
        read_identifier(parser, term);
    } else {
        parser_refuse_unexpected(parser, "a pipeline");
    }
    for (parser->fields.len = 0; term->kind != TERM_CONSTANT && at_field(parser);) {
        parser->at++;
        vec_push(parser->arena, &parser->fields, parser_read_word(parser, 0));
    }
    term->field_count = (uint32_t)parser->fields.len;
    if (term->field_count)
        term->fields =
            arena_copy(parser->arena, parser->fields.items, term->field_count * sizeof(TemplateDictKey));
    return term;
}

static bool at_pipeline_end(const TemplateParser *parser) {
    return *parser->at == ')' || at_close(parser);
}

static TemplateStage *read_stage(TemplateParser *parser) {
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
            parser_refuse_unexpected(parser, "an operand");
        TemplateTerm *term = read_term(parser);
        last->next = term;
        last = term;
    }
}

/* Reads `$a :=`, `$a =` or, in a range, `$a, $b :=`, if that is what follows. */
static void read_declaration(TemplateParser *parser, TemplatePipeline *pipeline, bool in_range) {
    const char *start = parser->at;
    TemplateDictKey names[2] = {parser_read_word(parser, 1)};
    size_t count = 1;
    skip_spaces(parser);
    if (*parser->at == ',' && in_range) {
        parser->at++;
        skip_spaces(parser);
        if (*parser->at != '$')
            parser_refuse(parser, "range can only set variables");
        names[count++] = parser_read_word(parser, 1);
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

TemplatePipeline *parser_read_pipeline(TemplateParser *parser, const char *where, bool in_range) {
    TemplatePipeline *pipeline = NEW(parser->arena, TemplatePipeline);
    skip_spaces(parser);
    pipeline->line = parser_line(parser);
    if (*parser->at == '$')
        read_declaration(parser, pipeline, in_range);
    TemplateStage *last = NULL;
    while (skip_spaces(parser), !at_pipeline_end(parser)) {
        TemplateStage *stage = read_stage(parser);
        const TemplateTerm *first = stage->first;
        if (last && (first->kind == TERM_CONSTANT || (first->kind == TERM_DOT && !first->field_count)))
            parser_refuse(parser, "what follows '|' is no function");
        *(last ? &last->next : &pipeline->first) = stage;
        pipeline->last = last = stage;
    }
    if (!last)
        parser_refuse(parser, "a value is missing in %s", where);
    return pipeline;
}
