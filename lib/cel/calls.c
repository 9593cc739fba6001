/* The compiler's reading of calls: which overloads a function's arguments may fit, and the macros. */
#include <ctype.h>

#include "cel/parser.h"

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

static bool may_fit(const CelOverload *overload, const CelExpr *call) {
    size_t count = call->operands.len;
    if (count > CEL_MOST_ARGUMENTS || (count < CEL_MOST_ARGUMENTS && overload->parameters[count]))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!(overload->parameters[i] & call->operands.items[i]->kinds))
            return false;
    return true;
}

const CelOverload *cel_first_overload(const char *name, CelStyle style) {
    each_overload(overload) if (overload->style == style && str_eq(overload->name, name)) return overload;
    return NULL;
}

void cel_require_function(CelParser *parser, const char *where, const char *name, CelStyle style) {
    if (cel_first_overload(name, style))
        return;
    Strings known = {0};
    each_overload(overload) if (overload->style == style && isalpha((unsigned char)*overload->name))
        vec_push(parser->arena, &known, overload->name);
    for (size_t i = 0; style == CEL_METHOD && i < COUNT_OF(macros); i++)
        vec_push(parser->arena, &known, macros[i].name);
    vec_push(parser->arena, &known, style == CEL_METHOD ? "orValue" : "has");
    cel_refuse_name(parser, where, style == CEL_METHOD ? "unknown method" : "unknown function", name, known);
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
        cel_refuse(parser, where, "%s", cause.message);
    if ((str_eq(name, "duration") && !cel_read_duration(text, &ignored)) ||
        (str_eq(name, "timestamp") && !cel_read_timestamp(text, &ignored)))
        cel_refuse(parser, where, "'%.100s' is no %s", text, name);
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
            vec_push(parser->arena, &types, cel_kinds_name(operand->kinds));
        cel_refuse(parser, where, "%s",
                   cel_mismatch(parser->arena, cel_first_overload(name, style), types.items, types.len));
    }
    check_literal(parser, where, name, call);
    return call;
}

CelExpr *cel_new_operation(CelParser *parser, const char *where, const char *name, CelExpr *left,
                           CelExpr *right) {
    CelExpr *call = cel_add_operand(parser, cel_new_expr(parser, EXPR_CALL, 0), left);
    return resolve(parser, where, name, CEL_FUNCTION, right ? cel_add_operand(parser, call, right) : call);
}

CelExpr *cel_read_call(CelParser *parser, const char *where, const char *name, CelExpr *target) {
    CelStyle style = target ? CEL_METHOD : CEL_FUNCTION;
    cel_require_function(parser, where, name, style);
    CelExpr *call = cel_new_expr(parser, EXPR_CALL, 0);
    if (target)
        cel_add_operand(parser, call, target);
    if (!cel_take(parser, ")")) {
        do
            cel_add_operand(parser, call, cel_read_expression(parser));
        while (cel_take(parser, ","));
        cel_expect(parser, ")");
    }
    return resolve(parser, where, name, style, call);
}

/* Macros. */

CelExpr *cel_read_has(CelParser *parser) {
    const char *where = cel_next_token(parser);
    CelExpr *field = cel_read_expression(parser);
    cel_expect(parser, ")");
    if (field->kind == EXPR_VARIABLE && strchr(parser->variables[field->index], '.'))
        return cel_new_constant(parser, cel_bool(true));
    if (field->kind != EXPR_SELECT || field->optional)
        cel_refuse(parser, where, "has() takes a field, as in has(a.b); for a key, write 'b' in a");
    field->kind = EXPR_HAS;
    field->kinds = IS_BOOL;
    return field;
}

static bool variable_follows(CelParser *parser) {
    const char *start = cel_next_token(parser);
    parser->at += cel_name_length(start);
    bool follows = parser->at > start && cel_take(parser, ",");
    parser->at = start;
    return follows;
}

static CelExpr *macro_call(CelParser *parser, const char *where, const CelMacro *macro, CelExpr *target) {
    CelExpr *expr = cel_new_expr(parser, macro->kind, macro->result);
    cel_add_operand(parser, expr, cel_require(parser, where, target, macro->target, "the macro's target"));
    int count = 0;
    for (; count < macro->most_variables && variable_follows(parser); count++) {
        const char *at = parser->at, *name = cel_read_identifier(parser);
        if (count && str_eq(name, parser->locals.items[parser->locals.len - 1]))
            cel_refuse(parser, at, "both variables are named '%s'", name);
        vec_push(parser->arena, &parser->locals, name);
        cel_expect(parser, ",");
    }
    if (count < macro->fewest_variables)
        cel_refuse(parser, cel_next_token(parser), "%s() starts with %s and a comma", macro->name,
                   macro->fewest_variables == 1 ? "a variable's name" : "two variables' names");
    expr->two_variables = count == 2;
    const char *at = cel_next_token(parser);
    CelExpr *body = cel_read_expression(parser);
    if (macro->filters && cel_take(parser, ",")) {
        cel_add_operand(parser, expr, cel_require(parser, at, body, IS_BOOL, "a condition"));
        at = cel_next_token(parser);
        body = cel_read_expression(parser);
    }
    cel_expect(parser, ")");
    parser->locals.len -= count;
    return cel_add_operand(parser, expr, cel_require(parser, at, body, macro->body, "the macro's body"));
}

CelExpr *cel_read_method(CelParser *parser, const char *where, const char *name, CelExpr *target) {
    for (size_t i = 0; i < COUNT_OF(macros); i++)
        if (str_eq(macros[i].name, name))
            return macro_call(parser, where, &macros[i], target);
    if (!words_contain(WORDS("or", "orValue"), name))
        return cel_read_call(parser, where, name, target);
    bool unwraps = str_eq(name, "orValue");
    CelExpr *expr =
        cel_new_expr(parser, unwraps ? EXPR_OR_VALUE : EXPR_OR_ELSE, unwraps ? IS_ANY : IS_OPTIONAL);
    cel_add_operand(parser, expr, cel_require(parser, where, target, IS_OPTIONAL, "an optional"));
    cel_add_operand(parser, expr,
                    cel_require(parser, where, cel_read_expression(parser), expr->kinds, "the alternative"));
    cel_expect(parser, ")");
    return expr;
}
