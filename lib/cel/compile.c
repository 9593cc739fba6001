/* A recursive-descent parser that resolves names as it goes. It knows the types of literals and of
 * functions' results, which is enough to refuse `size(1)`. Variables and fields may have any type. */
#include <ctype.h>
#include <errno.h>
#include <math.h>

#include "base/attempt.h"
#include "base/text.h"
#include "cel/program.h"

/* Kubernetes' own limits. */
enum { LONGEST_TEXT = 100000, DEEPEST_NESTING = 250 };
enum { MOST_NAME_PARTS = 8, STEPS_PER_BYTE = 8 };

#define DIGITS "0123456789"

typedef struct {
    Arena *arena;
    const char *text, *at;
    const char *const *variables;
    Strings locals; /* the macros' variables, innermost last */
    int depth;
    CelProgram *program;
    Location origin;
    Error *err;
    jmp_buf refused;
} CelParser;

typedef struct {
    const char *name;
    CelExprKind kind;
    int fewest_variables, most_variables;
    bool filters; /* a condition may come before the body */
    CelKinds target, body, result;
} CelMacro;

static const CelMacro macros[] = {
    {"all", EXPR_ALL, 1, 2, false, IS_LIST | IS_MAP, IS_BOOL, IS_BOOL},
    {"exists", EXPR_EXISTS, 1, 2, false, IS_LIST | IS_MAP, IS_BOOL, IS_BOOL},
    {"exists_one", EXPR_EXISTS_ONE, 1, 2, false, IS_LIST | IS_MAP, IS_BOOL, IS_BOOL},
    {"existsOne", EXPR_EXISTS_ONE, 1, 2, false, IS_LIST | IS_MAP, IS_BOOL, IS_BOOL},
    {"filter", EXPR_FILTER, 1, 1, false, IS_LIST | IS_MAP, IS_BOOL, IS_LIST},
    {"map", EXPR_TO_LIST, 1, 1, true, IS_LIST | IS_MAP, IS_ANY, IS_LIST},
    {"transformList", EXPR_TO_LIST, 2, 2, true, IS_LIST | IS_MAP, IS_ANY, IS_LIST},
    {"transformMap", EXPR_TO_MAP, 2, 2, true, IS_LIST | IS_MAP, IS_ANY, IS_MAP},
    {"transformMapEntry", EXPR_TO_ENTRIES, 2, 2, true, IS_LIST | IS_MAP, IS_MAP, IS_MAP},
    {"sortBy", EXPR_SORT_BY, 1, 1, false, IS_LIST, IS_ORDERED, IS_LIST},
    {"optMap", EXPR_OPT_MAP, 1, 1, false, IS_OPTIONAL, IS_ANY, IS_OPTIONAL},
    {"optFlatMap", EXPR_OPT_FLAT_MAP, 1, 1, false, IS_OPTIONAL, IS_OPTIONAL, IS_OPTIONAL},
};

static const CelOverload *const libraries[] = {cel_standard_library, cel_string_library,
                                               cel_list_library,     cel_time_library,
                                               cel_network_library,  cel_kubernetes_library};

#define each_overload(overload)                                                                              \
    for (size_t library_ = 0; library_ < COUNT_OF(libraries); library_++)                                    \
        for (const CelOverload *overload = libraries[library_]; overload->name; overload++)

static CelExpr *expression(CelParser *parser);

/* Errors. */

PRINTF_LIKE(3, 4)
static _Noreturn void refuse(CelParser *parser, const char *where, const char *format, ...) {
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

static _Noreturn void refuse_name(CelParser *parser, const char *where, const char *what, const char *name,
                                  Strings known) {
    vec_push(parser->arena, &known, NULL);
    const char *meant = str_nearest(name, known.items);
    refuse(parser, where, "%s '%.100s'%s", what, name,
           meant ? str_format(parser->arena, "; did you mean '%s'?", meant) : "");
}

static const char *kinds_name(CelKinds kinds) {
    return cel_type_name(kinds & (kinds - 1) ? CEL_ANY : __builtin_ctz(kinds));
}

static CelExpr *require(CelParser *parser, const char *where, CelExpr *expr, CelKinds kinds,
                        const char *role) {
    if (!(expr->kinds & kinds))
        refuse(parser, where, "%s cannot be of type %s", role, kinds_name(expr->kinds));
    return expr;
}

const char *cel_mismatch(Arena *arena, const CelOverload *overload, const char *const *types, size_t count) {
    bool method = overload->style == CEL_METHOD;
    Strings arguments = {0};
    for (size_t i = method; i < count; i++)
        vec_push(arena, &arguments, types[i]);
    const char *list = str_join(arena, &arguments, ", ");
    if (method)
        return str_format(arena, "%s has no method %s(%s)", types[0], overload->name, list);
    return str_format(arena, "'%s' does not take (%s)", overload->name, list);
}

/* Tokens. */

/* Skips space and comments, and returns where the next token starts. */
static const char *next(CelParser *parser) {
    for (;;) {
        parser->at += strspn(parser->at, " \t\r\n\f");
        if (parser->at[0] != '/' || parser->at[1] != '/')
            return parser->at;
        parser->at += strcspn(parser->at, "\n");
    }
}

static size_t name_length(const char *at) {
    size_t len = 0;
    while (isalpha((unsigned char)at[len]) || at[len] == '_' || (len && isdigit((unsigned char)at[len])))
        len++;
    return len;
}

static bool take(CelParser *parser, const char *token) {
    const char *at = next(parser);
    if (*at != *token || !str_starts(at, token) || (name_length(token) && name_length(at) != strlen(token)))
        return false;
    parser->at += strlen(token);
    return true;
}

static _Noreturn void refuse_token(CelParser *parser, const char *wanted) {
    const char *at = next(parser);
    uint32_t ignored;
    if (!*at)
        refuse(parser, at, "expected %s, but the expression ends", wanted);
    size_t len = name_length(at) ? name_length(at) : utf8_decode(at, strlen(at), &ignored);
    refuse(parser, at, "expected %s, not '%.*s'", wanted, (int)len, at);
}

static void expect(CelParser *parser, const char *token) {
    if (!take(parser, token))
        refuse_token(parser, str_format(parser->arena, "'%s'", token));
}

static const char *read_name(CelParser *parser) {
    size_t len = name_length(next(parser));
    const char *name = str_copy_n(parser->arena, parser->at, len);
    if (!len || words_contain(WORDS("true", "false", "null", "in"), name))
        refuse_token(parser, "a name");
    parser->at += len;
    return name;
}

/* Only a field or a method may be named like a reserved word. */
static const char *read_identifier(CelParser *parser) {
    const char *where = next(parser), *name = read_name(parser);
    if (words_contain(WORDS("as", "break", "const", "continue", "else", "for", "function", "if", "import",
                            "let", "loop", "package", "namespace", "return", "var", "void", "while"),
                      name))
        refuse(parser, where, "'%s' is a reserved word", name);
    return name;
}

/* Building the tree. */

static CelExpr *new_expr(CelParser *parser, CelExprKind kind, CelKinds kinds) {
    CelExpr *expr = NEW(parser->arena, CelExpr);
    expr->kind = kind;
    expr->kinds = kinds;
    return expr;
}

static CelExpr *add_operand(CelParser *parser, CelExpr *expr, CelExpr *operand) {
    if (operand->height >= DEEPEST_NESTING)
        refuse(parser, parser->at, "the expression has more than %d levels", DEEPEST_NESTING);
    if (operand->height >= expr->height)
        expr->height = operand->height + 1;
    vec_push(parser->arena, &expr->operands, operand);
    return expr;
}

static CelExpr *constant(CelParser *parser, CelValue value) {
    CelExpr *expr = new_expr(parser, EXPR_CONSTANT, 1U << value.kind);
    expr->constant = value;
    return expr;
}

/* Literals. */

static CelExpr *double_literal(CelParser *parser) {
    const char *where = parser->at;
    char *end;
    double number = strtod(where, &end);
    if (isinf(number))
        refuse(parser, where, "the number is too large");
    parser->at = end;
    return constant(parser, cel_double(number));
}

static bool starts_number(const char *at) {
    return isdigit((unsigned char)at[*at == '.']);
}

static CelExpr *number_literal(CelParser *parser) {
    const char *where = parser->at, *digits = where + (*where == '-');
    bool negative = *where == '-', hex = str_starts(digits, "0x") && isxdigit((unsigned char)digits[2]);
    const char *after = digits + strspn(digits, DIGITS);
    bool exponent = tolower((unsigned char)*after) == 'e' &&
                    isdigit((unsigned char)after[1 + (after[1] == '+' || after[1] == '-')]);
    if (!hex && (exponent || (*after == '.' && starts_number(after))))
        return double_literal(parser);
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &end, hex ? 16 : 10);
    bool is_unsigned = tolower((unsigned char)*end) == 'u';
    if (errno || (is_unsigned ? negative : magnitude > (uint64_t)INT64_MAX + negative))
        refuse(parser, where, "the number is out of range");
    parser->at = end + is_unsigned;
    return constant(parser, is_unsigned ? cel_uint(magnitude)
                                        : cel_int((int64_t)(negative ? 0 - magnitude : magnitude)));
}

static void add_code_point(Buf *out, uint32_t point) {
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    buf_add_char(out, (char)(leads[more] | point >> (6 * more)));
    while (more--)
        buf_add_char(out, (char)(0x80 | ((point >> (6 * more)) & 0x3F)));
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
        refuse(parser, where, "unknown escape; a backslash is written \\\\");
    parser->at += !octal;
    const char *digits = str_copy_n(parser->arena, parser->at, strnlen(parser->at, count));
    unsigned long point = strtoul(digits, NULL, octal ? 8 : 16);
    if (strspn(digits, octal ? "01234567" : DIGITS "abcdefABCDEF") != count || point > 0x10FFFF ||
        (point >= 0xD800 && point <= 0xDFFF))
        refuse(parser, where, "the escape names no character");
    parser->at += count;
    if (bytes)
        buf_add_char(out, (char)point);
    else
        add_code_point(out, point);
}

/* The length of the letters b and r before a quote, or -1 if no string starts here. */
static int string_prefix(const char *at) {
    int len = tolower((unsigned char)*at) == 'b';
    len += tolower((unsigned char)at[len]) == 'r';
    return at[len] == '"' || at[len] == '\'' ? len : -1;
}

static CelExpr *string_literal(CelParser *parser) {
    const char *where = parser->at;
    int prefix = string_prefix(where);
    bool bytes = tolower((unsigned char)*where) == 'b', raw = prefix > bytes;
    parser->at += prefix;
    const char *triple = *parser->at == '"' ? "\"\"\"" : "'''";
    const char *quote = str_starts(parser->at, triple) ? triple : triple + 2;
    Buf out = buf_new(parser->arena);
    for (parser->at += strlen(quote); !str_starts(parser->at, quote);) {
        char c = *parser->at;
        if (!c || (quote != triple && (c == '\n' || c == '\r')))
            refuse(parser, where, "the string does not end");
        if (c == '\\' && !raw) {
            read_escape(parser, &out, bytes);
            continue;
        }
        buf_add_char(&out, c == '\r' ? '\n' : c);
        parser->at += 1 + (c == '\r' && parser->at[1] == '\n');
    }
    parser->at += strlen(quote);
    return constant(parser, cel_text(bytes ? CEL_BYTES : CEL_STRING, buf_bytes(&out)));
}

static CelExpr *entry(CelParser *parser, bool optional) {
    const char *where = next(parser);
    CelExpr *expr =
        require(parser, where, expression(parser), optional ? IS_OPTIONAL : IS_ANY, "a '?' entry");
    expr->optional_entry = optional;
    return expr;
}

/* Whether another entry follows. The last one may have a comma too. */
static bool more_entries(CelParser *parser, const CelExpr *literal, const char *closing) {
    if (literal->operands.len && !take(parser, ",")) {
        expect(parser, closing);
        return false;
    }
    return !take(parser, closing);
}

/* A list of constants is made once. */
static CelExpr *list_literal(CelParser *parser) {
    CelExpr *list = new_expr(parser, EXPR_LIST, IS_LIST);
    CelValues constants = {0};
    while (more_entries(parser, list, "]")) {
        CelExpr *item = entry(parser, take(parser, "?"));
        add_operand(parser, list, item);
        if (item->kind == EXPR_CONSTANT)
            vec_push(parser->arena, &constants, item->constant);
    }
    return constants.len == list->operands.len ? constant(parser, cel_list(constants.items, constants.len))
                                               : list;
}

static CelExpr *map_literal(CelParser *parser) {
    CelExpr *map = new_expr(parser, EXPR_MAP, IS_MAP);
    while (more_entries(parser, map, "}")) {
        bool optional = take(parser, "?");
        add_operand(parser, map, expression(parser));
        expect(parser, ":");
        add_operand(parser, map, entry(parser, optional));
    }
    return map;
}

/* Calls. */

static bool may_fit(const CelOverload *overload, const CelExpr *call) {
    size_t count = call->operands.len;
    if (count > CEL_MOST_ARGUMENTS || (count < CEL_MOST_ARGUMENTS && overload->parameters[count]))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!(overload->parameters[i] & call->operands.items[i]->kinds))
            return false;
    return true;
}

static const CelOverload *first_overload(const char *name, CelStyle style) {
    each_overload(overload) if (overload->style == style && str_eq(overload->name, name)) return overload;
    return NULL;
}

static void require_function(CelParser *parser, const char *where, const char *name, CelStyle style) {
    if (first_overload(name, style))
        return;
    Strings known = {0};
    each_overload(overload) if (overload->style == style && isalpha((unsigned char)*overload->name))
        vec_push(parser->arena, &known, overload->name);
    for (size_t i = 0; style == CEL_METHOD && i < COUNT_OF(macros); i++)
        vec_push(parser->arena, &known, macros[i].name);
    vec_push(parser->arena, &known, style == CEL_METHOD ? "orValue" : "has");
    refuse_name(parser, where, style == CEL_METHOD ? "unknown method" : "unknown function", name, known);
}

/* As in Kubernetes, a pattern, a duration or a timestamp that is written out must be valid. */
static void check_literal(CelParser *parser, const char *where, const char *name, CelExpr *call) {
    bool pattern = words_contain(WORDS("matches", "find", "findAll"), name);
    const CelExpr *argument = call->operands.len > pattern ? call->operands.items[pattern] : NULL;
    if (!argument || argument->kind != EXPR_CONSTANT || argument->kinds != IS_STRING ||
        !cel_lacks_nul(argument->constant))
        return;
    const char *text = argument->constant.text.data;
    Error cause = error_in(parser->arena);
    CelValue ignored;
    if (pattern && !(call->regex = regex_compile(parser->arena, text, parser->origin, &cause)))
        refuse(parser, where, "%s", cause.message);
    if ((str_eq(name, "duration") && !cel_read_duration(text, &ignored)) ||
        (str_eq(name, "timestamp") && !cel_read_timestamp(text, &ignored)))
        refuse(parser, where, "'%.100s' is no %s", text, name);
}

/* Chooses the overloads of a call that has its operands. */
static CelExpr *resolve(CelParser *parser, const char *where, const char *name, CelStyle style,
                        CelExpr *call) {
    each_overload(overload) {
        if (overload->style == style && str_eq(overload->name, name) && may_fit(overload, call)) {
            vec_push(parser->arena, &call->overloads, overload);
            call->kinds |= overload->result;
        }
    }
    if (!call->overloads.len) {
        Strings types = {0};
        vec_each (operand, &call->operands)
            vec_push(parser->arena, &types, kinds_name(operand->kinds));
        refuse(parser, where, "%s",
               cel_mismatch(parser->arena, first_overload(name, style), types.items, types.len));
    }
    check_literal(parser, where, name, call);
    return call;
}

/* `right` is NULL for a unary operator. */
static CelExpr *operation(CelParser *parser, const char *where, const char *name, CelExpr *left,
                          CelExpr *right) {
    CelExpr *call = add_operand(parser, new_expr(parser, EXPR_CALL, 0), left);
    return resolve(parser, where, name, CEL_FUNCTION, right ? add_operand(parser, call, right) : call);
}

/* Reads from after the opening bracket. `target` is NULL for a function. */
static CelExpr *call_of(CelParser *parser, const char *where, const char *name, CelExpr *target) {
    CelStyle style = target ? CEL_METHOD : CEL_FUNCTION;
    require_function(parser, where, name, style);
    CelExpr *call = new_expr(parser, EXPR_CALL, 0);
    if (target)
        add_operand(parser, call, target);
    if (!take(parser, ")")) {
        do
            add_operand(parser, call, expression(parser));
        while (take(parser, ","));
        expect(parser, ")");
    }
    return resolve(parser, where, name, style, call);
}

/* Macros. */

static CelExpr *presence_test(CelParser *parser) {
    const char *where = next(parser);
    CelExpr *field = expression(parser);
    expect(parser, ")");
    if (field->kind == EXPR_VARIABLE && strchr(parser->variables[field->index], '.'))
        return constant(parser, cel_bool(true));
    if (field->kind != EXPR_SELECT || field->optional)
        refuse(parser, where, "has() takes a field, as in has(a.b); for a key, write 'b' in a");
    field->kind = EXPR_HAS;
    field->kinds = IS_BOOL;
    return field;
}

static bool variable_follows(CelParser *parser) {
    const char *start = next(parser);
    parser->at += name_length(start);
    bool follows = parser->at > start && take(parser, ",");
    parser->at = start;
    return follows;
}

static CelExpr *macro_call(CelParser *parser, const char *where, const CelMacro *macro, CelExpr *target) {
    CelExpr *expr = new_expr(parser, macro->kind, macro->result);
    add_operand(parser, expr, require(parser, where, target, macro->target, "the macro's target"));
    int count = 0;
    for (; count < macro->most_variables && variable_follows(parser); count++) {
        const char *at = parser->at, *name = read_identifier(parser);
        if (count && str_eq(name, parser->locals.items[parser->locals.len - 1]))
            refuse(parser, at, "both variables are named '%s'", name);
        vec_push(parser->arena, &parser->locals, name);
        expect(parser, ",");
    }
    if (count < macro->fewest_variables)
        refuse(parser, next(parser), "%s() starts with %s and a comma", macro->name,
               macro->fewest_variables == 1 ? "a variable's name" : "two variables' names");
    expr->two_variables = count == 2;
    const char *at = next(parser);
    CelExpr *body = expression(parser);
    if (macro->filters && take(parser, ",")) {
        add_operand(parser, expr, require(parser, at, body, IS_BOOL, "a condition"));
        at = next(parser);
        body = expression(parser);
    }
    expect(parser, ")");
    parser->locals.len -= count;
    return add_operand(parser, expr, require(parser, at, body, macro->body, "the macro's body"));
}

static CelExpr *method_call(CelParser *parser, const char *where, const char *name, CelExpr *target) {
    for (size_t i = 0; i < COUNT_OF(macros); i++)
        if (str_eq(macros[i].name, name))
            return macro_call(parser, where, &macros[i], target);
    if (!words_contain(WORDS("or", "orValue"), name))
        return call_of(parser, where, name, target);
    bool unwraps = str_eq(name, "orValue");
    CelExpr *expr = new_expr(parser, unwraps ? EXPR_OR_VALUE : EXPR_OR_ELSE, unwraps ? IS_ANY : IS_OPTIONAL);
    add_operand(parser, expr, require(parser, where, target, IS_OPTIONAL, "an optional"));
    add_operand(parser, expr, require(parser, where, expression(parser), expr->kinds, "the alternative"));
    expect(parser, ")");
    return expr;
}

/* Names. */

/* A variable or a type; NULL if there is none of that name. */
static CelExpr *global(CelParser *parser, const char *name) {
    int index = str_index(name, parser->variables);
    if (index >= 0) {
        CelExpr *expr = new_expr(parser, EXPR_VARIABLE, IS_ANY);
        expr->index = index;
        vec_push(parser->arena, &parser->program->used, index);
        return expr;
    }
    for (CelKind kind = CEL_NULL; kind < CEL_ABSENT; kind++)
        if (str_eq(name, cel_type_name(kind)))
            return constant(parser, (CelValue){.kind = CEL_TYPE, .integer = kind});
    return NULL;
}

static CelExpr *local(CelParser *parser, const char *name) {
    for (size_t i = 0; i < parser->locals.len; i++) {
        if (str_eq(name, parser->locals.items[parser->locals.len - 1 - i])) {
            CelExpr *expr = new_expr(parser, EXPR_LOCAL, IS_ANY);
            expr->index = i;
            return expr;
        }
    }
    return NULL;
}

/* `names` is a, a.b, a.b.c. If a is the start of variables' names, as in variables.x, a.b was meant. */
static _Noreturn void refuse_variable(CelParser *parser, const char *where, const char *const *names,
                                      size_t count) {
    Strings known = {0};
    const char *name = names[0], *prefix = str_format(parser->arena, "%s.", name);
    vec_append(parser->arena, &known, &parser->locals);
    for (const char *const *variable = parser->variables; *variable; variable++) {
        vec_push(parser->arena, &known, *variable);
        if (count > 1 && str_starts(*variable, prefix))
            name = names[1];
    }
    refuse_name(parser, where, "undeclared variable", name, known);
}

/* In a.b.c, the function or variable may be a, a.b or a.b.c. The rest are fields, for the caller. */
static CelExpr *named(CelParser *parser) {
    const char *where = parser->at, *names[MOST_NAME_PARTS], *ends[MOST_NAME_PARTS];
    bool absolute = take(parser, ".");
    size_t count = 1;
    names[0] = read_identifier(parser);
    ends[0] = parser->at;
    for (; count < MOST_NAME_PARTS && take(parser, ".") && name_length(next(parser)); count++) {
        names[count] = str_concat(parser->arena, WORDS(names[count - 1], ".", read_name(parser)));
        ends[count] = parser->at;
    }
    parser->at = ends[count - 1];
    bool called = take(parser, "(");
    if (called && str_eq(names[count - 1], "has"))
        return presence_test(parser);
    if (called && (count == 1 || first_overload(names[count - 1], CEL_FUNCTION)))
        return call_of(parser, where, names[count - 1], NULL);

    parser->at = ends[0];
    CelExpr *expr = absolute ? NULL : local(parser, names[0]);
    for (size_t i = count - called; !expr && i-- > 0;) {
        parser->at = ends[i];
        expr = global(parser, names[i]);
    }
    if (!expr && called && count == 2 &&
        words_contain(WORDS("format", "ip", "lists", "optional", "sets", "strings"), names[0]))
        require_function(parser, where, names[1], CEL_FUNCTION);
    if (!expr)
        refuse_variable(parser, where, names, count);
    return expr;
}

/* Grammar, from the tightest binding to the loosest. */

static CelExpr *primary(CelParser *parser) {
    const char *at = next(parser);
    if (starts_number(at + (*at == '-')))
        return number_literal(parser);
    if (string_prefix(at) >= 0)
        return string_literal(parser);
    if (take(parser, "["))
        return list_literal(parser);
    if (take(parser, "{"))
        return map_literal(parser);
    if (take(parser, "true") || take(parser, "false"))
        return constant(parser, cel_bool(*at == 't'));
    if (take(parser, "null"))
        return constant(parser, cel_null());
    if (name_length(at) || *at == '.')
        return named(parser);
    if (!take(parser, "("))
        refuse_token(parser, "a value");
    CelExpr *inner = expression(parser);
    expect(parser, ")");
    return inner;
}

static const char *read_quoted_name(CelParser *parser) {
    const char *start = parser->at;
    while (isalnum((unsigned char)*parser->at) || (*parser->at && strchr("_.-/ ", *parser->at)))
        parser->at++;
    const char *name = str_copy_n(parser->arena, start, parser->at - start);
    expect(parser, "`");
    return name;
}

static CelExpr *selection(CelParser *parser, CelExpr *target) {
    bool optional = take(parser, "?");
    const char *where = next(parser);
    const char *name = take(parser, "`") ? read_quoted_name(parser) : read_name(parser);
    if (!optional && *where != '`' && take(parser, "("))
        return method_call(parser, where, name, target);
    CelExpr *expr = new_expr(parser, EXPR_SELECT, optional ? IS_OPTIONAL : IS_ANY);
    expr->optional = optional;
    expr->constant = cel_string(name);
    return add_operand(parser, expr,
                       require(parser, where, target, IS_MAP | IS_OPTIONAL, "a value with fields"));
}

static CelExpr *subscript(CelParser *parser, CelExpr *target) {
    bool optional = take(parser, "?");
    CelExpr *expr = new_expr(parser, EXPR_INDEX, optional ? IS_OPTIONAL : IS_ANY);
    expr->optional = optional;
    require(parser, parser->at, target, IS_LIST | IS_MAP | IS_OPTIONAL, "a value with entries");
    add_operand(parser, expr, target);
    add_operand(parser, expr, expression(parser));
    expect(parser, "]");
    return expr;
}

static CelExpr *member(CelParser *parser) {
    for (CelExpr *expr = primary(parser);;) {
        if (take(parser, "."))
            expr = selection(parser, expr);
        else if (take(parser, "["))
            expr = subscript(parser, expr);
        else
            return expr;
    }
}

/* Pairs of ! or of - cancel. A minus before digits belongs to the number. */
static CelExpr *unary(CelParser *parser) {
    const char *where = next(parser), *name = *where == '!' ? "!" : "-";
    bool odd = false;
    while (!(*next(parser) == '-' && starts_number(parser->at + 1)) && take(parser, name))
        odd = !odd;
    CelExpr *operand = member(parser);
    return odd ? operation(parser, where, name, operand, NULL) : operand;
}

static const char *const binary_operators[][8] = {
    {"==", "!=", "<=", ">=", "<", ">", "in"},
    {"+", "-"},
    {"*", "/", "%"},
};

static CelExpr *binary(CelParser *parser, size_t level) {
    if (level == COUNT_OF(binary_operators))
        return unary(parser);
    for (CelExpr *left = binary(parser, level + 1);;) {
        const char *where = next(parser), *const *name = binary_operators[level];
        while (*name && !take(parser, *name))
            name++;
        if (!*name)
            return left;
        left = operation(parser, where, *name, left, binary(parser, level + 1));
    }
}

static CelExpr *logical(CelParser *parser, CelExprKind kind) {
    for (CelExpr *chain = NULL;;) {
        const char *where = next(parser);
        CelExpr *operand = kind == EXPR_OR ? logical(parser, EXPR_AND) : binary(parser, 0);
        bool more = take(parser, kind == EXPR_OR ? "||" : "&&");
        if (!chain && !more)
            return operand;
        chain = add_operand(parser, chain ? chain : new_expr(parser, kind, IS_BOOL),
                            require(parser, where, operand, IS_BOOL, "a condition"));
        if (!more)
            return chain;
    }
}

static CelExpr *expression(CelParser *parser) {
    const char *where = next(parser);
    if (++parser->depth > DEEPEST_NESTING)
        refuse(parser, where, "the expression has more than %d levels", DEEPEST_NESTING);
    CelExpr *expr = logical(parser, EXPR_OR);
    if (take(parser, "?")) {
        CelExpr *condition = require(parser, where, expr, IS_BOOL, "a condition"),
                *then = logical(parser, EXPR_OR);
        expect(parser, ":");
        CelExpr *otherwise = expression(parser);
        expr = new_expr(parser, EXPR_CONDITION, then->kinds | otherwise->kinds);
        add_operand(parser, add_operand(parser, add_operand(parser, expr, condition), then), otherwise);
    }
    parser->depth--;
    return expr;
}

static void read_program(CelParser *parser) {
    Bytes text = bytes_of(parser->text);
    CelKind result = parser->program->result;
    if (text.len > LONGEST_TEXT)
        refuse(parser, text.data, "the expression is longer than %d bytes", LONGEST_TEXT);
    if (!utf8_valid(text))
        refuse(parser, text.data, "the expression is not UTF-8");
    attempt_steps(STEPS_PER_BYTE * text.len);
    const CelExpr *root = parser->program->root = expression(parser);
    if (*next(parser))
        refuse_token(parser, "an operator");
    if (result != CEL_ANY && !(root->kinds & 1U << result))
        refuse(parser, text.data, "the result must be of type %s, not %s", cel_type_name(result),
               kinds_name(root->kinds));
}

const CelProgram *cel_compile(Arena *arena, const char *text, const char *const *variables, CelKind result,
                              Location at, Error *err) {
    CelParser parser = {
        .arena = arena, .text = text, .at = text, .variables = variables, .origin = at, .err = err};
    parser.program = NEW(arena, CelProgram);
    parser.program->result = result;
    if (setjmp(parser.refused))
        return NULL;
    read_program(&parser);
    return parser.program;
}

bool cel_uses(const CelProgram *program, size_t variable) {
    vec_each (used, &program->used)
        if (used == variable)
            return true;
    return false;
}
