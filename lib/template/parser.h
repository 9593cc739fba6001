/* What the two halves of the parser share: its state, and tests of the text at its place. parse.c reads
 * statements, and parse_pipeline.c what stands within an action. Private to lib/template. */
#pragma once

#include <setjmp.h>

#include "template/syntax.h"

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
} TemplateParser;

static inline bool is_space(char c) {
    return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

static inline bool is_word_byte(char c) {
    return (unsigned)((c | 0x20) - 'a') < 26 || (unsigned)(c - '0') < 10 || c == '_' || c & 0x80;
}

static inline bool stands_at(const TemplateParser *parser, const char *at, Bytes text) {
    return *at == *text.data && (size_t)(parser->end - at) >= text.len &&
           memcmp(at, text.data, text.len) == 0;
}

static inline bool at_trimming_close(const TemplateParser *parser) {
    return is_space(*parser->at) && parser->at[1] == '-' && stands_at(parser, parser->at + 2, parser->right);
}

static inline bool at_close(const TemplateParser *parser) {
    return stands_at(parser, parser->at, parser->right) || at_trimming_close(parser);
}

/* Returns whether there were any. */
static inline bool skip_spaces(TemplateParser *parser) {
    const char *start = parser->at;
    while (is_space(*parser->at) && !at_trimming_close(parser))
        parser->at++;
    return parser->at > start;
}

int parser_line(TemplateParser *parser);
/* These two end the parse with an error at the parser's place. */
PRINTF_LIKE(2, 3) _Noreturn void parser_refuse(TemplateParser *parser, const char *format, ...);
_Noreturn void parser_refuse_unexpected(TemplateParser *parser, const char *where);
/* Counts one more level of nesting. */
void parser_descend(TemplateParser *parser);

/* Returns the word that starts here, of which the first `skip` bytes are a sigil. It is not NUL-terminated.
 */
TemplateDictKey parser_read_word(TemplateParser *parser, size_t skip);
TemplateValue parser_read_string(TemplateParser *parser);
/* `where` names the place for an error. In a range, two variables may be declared. */
TemplatePipeline *parser_read_pipeline(TemplateParser *parser, const char *where, bool in_range);
