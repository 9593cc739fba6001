/* The compiler's reading of names, punctuation, numbers and strings, and its errors. */
#include <ctype.h>
#include <errno.h>
#include <math.h>

#include "base/text.h"
#include "cel/parser.h"

#define DIGITS "0123456789"

_Noreturn void cel_refuse(CelParser *parser, const char *where, const char *format, ...) {
    int line = 1, column = 1;
    for (const char *at = parser->text; at < where; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + ((*at & 0xC0) != 0x80);
    }
    va_list args;
    va_start(args, format);
    const char *cause = str_vformat(parser->arena, format, args);
    va_end(args);
    error_set(parser->err, ERROR_INVALID, parser->origin, "line %d, column %d: %s", line, column, cause);
    longjmp(parser->refused, 1);
}

_Noreturn void cel_refuse_name(CelParser *parser, const char *where, const char *what, const char *name,
                               Strings known) {
    vec_push(parser->arena, &known, NULL);
    const char *meant = str_nearest(name, known.items);
    cel_refuse(parser, where, "%s '%.100s'%s", what, name,
               meant ? str_format(parser->arena, "; did you mean '%s'?", meant) : "");
}

const char *cel_next_token(CelParser *parser) {
    for (;;) {
        parser->at += strspn(parser->at, " \t\r\n\f");
        if (parser->at[0] != '/' || parser->at[1] != '/')
            return parser->at;
        parser->at += strcspn(parser->at, "\n");
    }
}

size_t cel_name_length(const char *at) {
    size_t len = 0;
    while (isalpha((unsigned char)at[len]) || at[len] == '_' || (len && isdigit((unsigned char)at[len])))
        len++;
    return len;
}

bool cel_take(CelParser *parser, const char *token) {
    const char *at = cel_next_token(parser);
    if (*at != *token || !str_starts(at, token) ||
        (cel_name_length(token) && cel_name_length(at) != strlen(token)))
        return false;
    parser->at += strlen(token);
    return true;
}

_Noreturn void cel_refuse_token(CelParser *parser, const char *wanted) {
    const char *at = cel_next_token(parser);
    uint32_t ignored;
    if (!*at)
        cel_refuse(parser, at, "expected %s, but the expression ends", wanted);
    size_t len = cel_name_length(at) ? cel_name_length(at) : utf8_decode(at, strlen(at), &ignored);
    cel_refuse(parser, at, "expected %s, not '%.*s'", wanted, (int)len, at);
}

void cel_expect(CelParser *parser, const char *token) {
    if (!cel_take(parser, token))
        cel_refuse_token(parser, str_format(parser->arena, "'%s'", token));
}

const char *cel_read_name(CelParser *parser) {
    size_t len = cel_name_length(cel_next_token(parser));
    const char *name = str_copy_n(parser->arena, parser->at, len);
    if (!len || words_contain(WORDS("true", "false", "null", "in"), name))
        cel_refuse_token(parser, "a name");
    parser->at += len;
    return name;
}

const char *cel_read_identifier(CelParser *parser) {
    const char *where = cel_next_token(parser), *name = cel_read_name(parser);
    if (words_contain(WORDS("as", "break", "const", "continue", "else", "for", "function", "if", "import",
                            "let", "loop", "package", "namespace", "return", "var", "void", "while"),
                      name))
        cel_refuse(parser, where, "'%s' is a reserved word", name);
    return name;
}

static CelExpr *double_literal(CelParser *parser) {
    const char *where = parser->at;
    char *end;
    double number = strtod(where, &end);
    if (isinf(number))
        cel_refuse(parser, where, "the number is too large");
    parser->at = end;
    return cel_new_constant(parser, cel_double(number));
}

bool cel_starts_number(const char *at) {
    return isdigit((unsigned char)at[*at == '.']);
}

CelExpr *cel_read_number(CelParser *parser) {
    const char *where = parser->at, *digits = where + (*where == '-');
    bool negative = *where == '-', hex = str_starts(digits, "0x") && isxdigit((unsigned char)digits[2]);
    const char *after = digits + strspn(digits, DIGITS);
    bool exponent = tolower((unsigned char)*after) == 'e' &&
                    isdigit((unsigned char)after[1 + (after[1] == '+' || after[1] == '-')]);
    if (!hex && (exponent || (*after == '.' && cel_starts_number(after))))
        return double_literal(parser);
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &end, hex ? 16 : 10);
    bool is_unsigned = tolower((unsigned char)*end) == 'u';
    if (errno || (is_unsigned ? negative : magnitude > (uint64_t)INT64_MAX + negative))
        cel_refuse(parser, where, "the number is out of range");
    parser->at = end + is_unsigned;
    return cel_new_constant(parser, is_unsigned ? cel_uint(magnitude)
                                                : cel_int((int64_t)(negative ? 0 - magnitude : magnitude)));
}

static void read_escape(CelParser *parser, Buf *out, bool bytes) {
    static const char letters[] = "abfnrtv\\'\"`?", meanings[] = "\a\b\f\n\r\t\v\\'\"`?";
    const char *where = parser->at++;
    char letter = *parser->at;
    const char *simple = letter ? strchr(letters, letter) : NULL;
    if (simple) {
        buf_add_char(out, meanings[simple - letters]);
        parser->at++;
        return;
    }
    bool octal = letter >= '0' && letter <= '3', unicode = letter == 'u' || letter == 'U';
    size_t count = octal ? 3 : letter == 'u' ? 4 : letter == 'U' ? 8 : 2;
    if (!octal && letter != 'x' && letter != 'X' && (!unicode || bytes))
        cel_refuse(parser, where, "unknown escape; a backslash is written \\\\");
    parser->at += !octal;
    const char *digits = str_copy_n(parser->arena, parser->at, strnlen(parser->at, count));
    unsigned long point = strtoul(digits, NULL, octal ? 8 : 16);
    if (strspn(digits, octal ? "01234567" : DIGITS "abcdefABCDEF") != count || point > 0x10FFFF ||
        (point >= 0xD800 && point <= 0xDFFF))
        cel_refuse(parser, where, "the escape names no character");
    parser->at += count;
    if (bytes)
        buf_add_char(out, (char)point);
    else
        utf8_add(out, point);
}

int cel_string_prefix(const char *at) {
    int len = tolower((unsigned char)*at) == 'b';
    len += tolower((unsigned char)at[len]) == 'r';
    return at[len] == '"' || at[len] == '\'' ? len : -1;
}

CelExpr *cel_read_string(CelParser *parser) {
    const char *where = parser->at;
    int prefix = cel_string_prefix(where);
    bool bytes = tolower((unsigned char)*where) == 'b', raw = prefix > bytes;
    parser->at += prefix;
    const char *triple = *parser->at == '"' ? "\"\"\"" : "'''";
    const char *quote = str_starts(parser->at, triple) ? triple : triple + 2;
    Buf out = buf_new(parser->arena);
    for (parser->at += strlen(quote); !str_starts(parser->at, quote);) {
        char c = *parser->at;
        if (!c || (quote != triple && (c == '\n' || c == '\r')))
            cel_refuse(parser, where, "the string does not end");
        if (c == '\\' && !raw) {
            read_escape(parser, &out, bytes);
            continue;
        }
        buf_add_char(&out, c == '\r' ? '\n' : c);
        parser->at += 1 + (c == '\r' && parser->at[1] == '\n');
    }
    parser->at += strlen(quote);
    return cel_new_constant(parser, cel_text(bytes ? CEL_BYTES : CEL_STRING, buf_bytes(&out)));
}
