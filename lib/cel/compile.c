/* A recursive-descent parser that resolves names as it goes. It knows the types of literals and of
 * functions' results, which is enough to refuse `size(1)`. Variables and fields may have any type. */
#include <ctype.h>

#include "base/attempt.h"
#include "base/text.h"
#include "cel/parser.h"

/* Kubernetes' own limits. */
enum { LONGEST_TEXT = 100000, DEEPEST_NESTING = 250 };
enum { MOST_NAME_PARTS = 8, STEPS_PER_BYTE = 8 };

/* Building the tree. */

CelExpr *cel_new_expr(CelParser *parser, CelExprKind kind, CelKinds kinds) {
    CelExpr *expr = NEW(parser->arena, CelExpr);
    expr->kind = kind;
    expr->kinds = kinds;
    return expr;
}

CelExpr *cel_add_operand(CelParser *parser, CelExpr *expr, CelExpr *operand) {
    if (operand->height >= DEEPEST_NESTING)
        cel_refuse(parser, parser->at, "the expression has more than %d levels", DEEPEST_NESTING);
    if (operand->height >= expr->height)
        expr->height = operand->height + 1;
    vec_push(parser->arena, &expr->operands, operand);
    return expr;
}

CelExpr *cel_new_constant(CelParser *parser, CelValue value) {
    CelExpr *expr = cel_new_expr(parser, EXPR_CONSTANT, 1U << value.kind);
    expr->constant = value;
    return expr;
}

const char *cel_kinds_name(CelKinds kinds) {
    return cel_type_name(kinds & (kinds - 1) ? CEL_ANY : __builtin_ctz(kinds));
}

CelExpr *cel_require(CelParser *parser, const char *where, CelExpr *expr, CelKinds kinds, const char *role) {
    if (!(expr->kinds & kinds))
        cel_refuse(parser, where, "%s cannot be of type %s", role, cel_kinds_name(expr->kinds));
    return expr;
}

/* Lists and maps. */

static CelExpr *entry(CelParser *parser, bool optional) {
    const char *where = cel_next_token(parser);
    CelExpr *expr = cel_require(parser, where, cel_read_expression(parser), optional ? IS_OPTIONAL : IS_ANY,
                                "a '?' entry");
    expr->optional_entry = optional;
    return expr;
}

/* Whether another entry follows. The last one may have a comma too. */
static bool more_entries(CelParser *parser, const CelExpr *literal, const char *closing) {
    if (literal->operands.len && !cel_take(parser, ",")) {
        cel_expect(parser, closing);
        return false;
    }
    return !cel_take(parser, closing);
}

/* A list of constants is made once. */
static CelExpr *list_literal(CelParser *parser) {
    CelExpr *list = cel_new_expr(parser, EXPR_LIST, IS_LIST);
    CelValues constants = {0};
    while (more_entries(parser, list, "]")) {
        CelExpr *item = entry(parser, cel_take(parser, "?"));
        cel_add_operand(parser, list, item);
        if (item->kind == EXPR_CONSTANT)
            vec_push(parser->arena, &constants, item->constant);
    }
    return constants.len == list->operands.len
               ? cel_new_constant(parser, cel_list(constants.items, constants.len))
               : list;
}

static CelExpr *map_literal(CelParser *parser) {
    CelExpr *map = cel_new_expr(parser, EXPR_MAP, IS_MAP);
    while (more_entries(parser, map, "}")) {
        bool optional = cel_take(parser, "?");
        cel_add_operand(parser, map, cel_read_expression(parser));
        cel_expect(parser, ":");
        cel_add_operand(parser, map, entry(parser, optional));
    }
    return map;
}

/* Names. */

/* A variable or a type; NULL if there is none of that name. */
static CelExpr *global(CelParser *parser, const char *name) {
    int index = str_index(name, parser->variables);
    if (index >= 0) {
        CelExpr *expr = cel_new_expr(parser, EXPR_VARIABLE, IS_ANY);
        expr->index = index;
        vec_push(parser->arena, &parser->program->used, index);
        return expr;
    }
    for (CelKind kind = CEL_NULL; kind < CEL_ABSENT; kind++)
        if (str_eq(name, cel_type_name(kind)))
            return cel_new_constant(parser, (CelValue){.kind = CEL_TYPE, .integer = kind});
    return NULL;
}

static CelExpr *local(CelParser *parser, const char *name) {
    for (size_t i = 0; i < parser->locals.len; i++) {
        if (str_eq(name, parser->locals.items[parser->locals.len - 1 - i])) {
            CelExpr *expr = cel_new_expr(parser, EXPR_LOCAL, IS_ANY);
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
    cel_refuse_name(parser, where, "undeclared variable", name, known);
}

/* In a.b.c, the function or variable may be a, a.b or a.b.c. The rest are fields, for the caller. */
static CelExpr *named(CelParser *parser) {
    const char *where = parser->at, *names[MOST_NAME_PARTS], *ends[MOST_NAME_PARTS];
    bool absolute = cel_take(parser, ".");
    size_t count = 1;
    names[0] = cel_read_identifier(parser);
    ends[0] = parser->at;
    for (; count < MOST_NAME_PARTS && cel_take(parser, ".") && cel_name_length(cel_next_token(parser));
         count++) {
        names[count] = str_concat(parser->arena, WORDS(names[count - 1], ".", cel_read_name(parser)));
        ends[count] = parser->at;
    }
    parser->at = ends[count - 1];
    bool called = cel_take(parser, "(");
    if (called && str_eq(names[count - 1], "has"))
        return cel_read_has(parser);
    if (called && (count == 1 || cel_first_overload(names[count - 1], CEL_FUNCTION)))
        return cel_read_call(parser, where, names[count - 1], NULL);

    parser->at = ends[0];
    CelExpr *expr = absolute ? NULL : local(parser, names[0]);
    for (size_t i = count - called; !expr && i-- > 0;) {
        parser->at = ends[i];
        expr = global(parser, names[i]);
    }
    if (!expr && called && count == 2 &&
        words_contain(WORDS("format", "ip", "lists", "optional", "sets", "strings"), names[0]))
        cel_require_function(parser, where, names[1], CEL_FUNCTION);
    if (!expr)
        refuse_variable(parser, where, names, count);
    return expr;
}

/* Grammar, from the tightest binding to the loosest. */

static CelExpr *primary(CelParser *parser) {
    const char *at = cel_next_token(parser);
    if (cel_starts_number(at + (*at == '-')))
        return cel_read_number(parser);
    if (cel_string_prefix(at) >= 0)
        return cel_read_string(parser);
    if (cel_take(parser, "["))
        return list_literal(parser);
    if (cel_take(parser, "{"))
        return map_literal(parser);
    if (cel_take(parser, "true") || cel_take(parser, "false"))
        return cel_new_constant(parser, cel_bool(*at == 't'));
    if (cel_take(parser, "null"))
        return cel_new_constant(parser, cel_null());
    if (cel_name_length(at) || *at == '.')
        return named(parser);
    if (!cel_take(parser, "("))
        cel_refuse_token(parser, "a value");
    CelExpr *inner = cel_read_expression(parser);
    cel_expect(parser, ")");
    return inner;
}

static const char *read_quoted_name(CelParser *parser) {
    const char *start = parser->at;
    while (isalnum((unsigned char)*parser->at) || (*parser->at && strchr("_.-/ ", *parser->at)))
        parser->at++;
    const char *name = str_copy_n(parser->arena, start, parser->at - start);
    cel_expect(parser, "`");
    return name;
}

static CelExpr *selection(CelParser *parser, CelExpr *target) {
    bool optional = cel_take(parser, "?");
    const char *where = cel_next_token(parser);
    const char *name = cel_take(parser, "`") ? read_quoted_name(parser) : cel_read_name(parser);
    if (!optional && *where != '`' && cel_take(parser, "("))
        return cel_read_method(parser, where, name, target);
    CelExpr *expr = cel_new_expr(parser, EXPR_SELECT, optional ? IS_OPTIONAL : IS_ANY);
    expr->optional = optional;
    expr->constant = cel_string(name);
    return cel_add_operand(parser, expr,
                           cel_require(parser, where, target, IS_MAP | IS_OPTIONAL, "a value with fields"));
}

static CelExpr *subscript(CelParser *parser, CelExpr *target) {
    bool optional = cel_take(parser, "?");
    CelExpr *expr = cel_new_expr(parser, EXPR_INDEX, optional ? IS_OPTIONAL : IS_ANY);
    expr->optional = optional;
    cel_require(parser, parser->at, target, IS_LIST | IS_MAP | IS_OPTIONAL, "a value with entries");
    cel_add_operand(parser, expr, target);
    cel_add_operand(parser, expr, cel_read_expression(parser));
    cel_expect(parser, "]");
    return expr;
}

static CelExpr *member(CelParser *parser) {
    for (CelExpr *expr = primary(parser);;) {
        if (cel_take(parser, "."))
            expr = selection(parser, expr);
        else if (cel_take(parser, "["))
            expr = subscript(parser, expr);
        else
            return expr;
    }
}

/* Pairs of ! or of - cancel. A minus before digits belongs to the number. */
static CelExpr *unary(CelParser *parser) {
    const char *where = cel_next_token(parser), *name = *where == '!' ? "!" : "-";
    bool odd = false;
    while (!(*cel_next_token(parser) == '-' && cel_starts_number(parser->at + 1)) && cel_take(parser, name))
        odd = !odd;
    CelExpr *operand = member(parser);
    return odd ? cel_new_operation(parser, where, name, operand, NULL) : operand;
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
        const char *where = cel_next_token(parser), *const *name = binary_operators[level];
        while (*name && !cel_take(parser, *name))
            name++;
        if (!*name)
            return left;
        left = cel_new_operation(parser, where, *name, left, binary(parser, level + 1));
    }
}

static CelExpr *logical(CelParser *parser, CelExprKind kind) {
    for (CelExpr *chain = NULL;;) {
        const char *where = cel_next_token(parser);
        CelExpr *operand = kind == EXPR_OR ? logical(parser, EXPR_AND) : binary(parser, 0);
        bool more = cel_take(parser, kind == EXPR_OR ? "||" : "&&");
        if (!chain && !more)
            return operand;
        chain = cel_add_operand(parser, chain ? chain : cel_new_expr(parser, kind, IS_BOOL),
                                cel_require(parser, where, operand, IS_BOOL, "a condition"));
        if (!more)
            return chain;
    }
}

CelExpr *cel_read_expression(CelParser *parser) {
    const char *where = cel_next_token(parser);
    if (++parser->depth > DEEPEST_NESTING)
        cel_refuse(parser, where, "the expression has more than %d levels", DEEPEST_NESTING);
    CelExpr *expr = logical(parser, EXPR_OR);
    if (cel_take(parser, "?")) {
        CelExpr *condition = cel_require(parser, where, expr, IS_BOOL, "a condition"),
                *then = logical(parser, EXPR_OR);
        cel_expect(parser, ":");
        CelExpr *otherwise = cel_read_expression(parser);
        expr = cel_new_expr(parser, EXPR_CONDITION, then->kinds | otherwise->kinds);
        cel_add_operand(parser, cel_add_operand(parser, cel_add_operand(parser, expr, condition), then),
                        otherwise);
    }
    parser->depth--;
    return expr;
}

static void read_program(CelParser *parser) {
    Bytes text = bytes_of(parser->text);
    CelKind result = parser->program->result;
    if (text.len > LONGEST_TEXT)
        cel_refuse(parser, text.data, "the expression is longer than %d bytes", LONGEST_TEXT);
    if (!utf8_valid(text))
        cel_refuse(parser, text.data, "the expression is not UTF-8");
    attempt_steps(STEPS_PER_BYTE * text.len);
    const CelExpr *root = parser->program->root = cel_read_expression(parser);
    if (*cel_next_token(parser))
        cel_refuse_token(parser, "an operator");
    if (result != CEL_ANY && !(root->kinds & 1U << result))
        cel_refuse(parser, text.data, "the result must be of type %s, not %s", cel_type_name(result),
                   cel_kinds_name(root->kinds));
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
