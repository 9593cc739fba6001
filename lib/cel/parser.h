/* What tokens.c, calls.c and the grammar in compile.c share. Private to lib/cel. */
#pragma once

#include <setjmp.h>

#include "cel/program.h"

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

/* Each of these ends the compilation with an error at `where`, or at the next token. */
PRINTF_LIKE(3, 4) _Noreturn void cel_refuse(CelParser *parser, const char *where, const char *format, ...);
/* Suggests the nearest of the `known` names. */
_Noreturn void cel_refuse_name(CelParser *parser, const char *where, const char *what, const char *name,
                               Strings known);
_Noreturn void cel_refuse_token(CelParser *parser, const char *wanted);

/* Skips space and comments, and returns where the next token starts. */
const char *cel_next_token(CelParser *parser);
size_t cel_name_length(const char *at);
/* Passes the token if it comes next, and returns whether it did. */
bool cel_take(CelParser *parser, const char *token);
void cel_expect(CelParser *parser, const char *token);
const char *cel_read_name(CelParser *parser);
/* Only a field or a method may be named like a reserved word. */
const char *cel_read_identifier(CelParser *parser);
bool cel_starts_number(const char *at);
CelExpr *cel_read_number(CelParser *parser);
/* Returns the length of the letters b and r before a quote, or -1 if no string starts here. */
int cel_string_prefix(const char *at);
CelExpr *cel_read_string(CelParser *parser);

/* Returns NULL if no library has such a function. */
const CelOverload *cel_first_overload(const char *name, CelStyle style);
void cel_require_function(CelParser *parser, const char *where, const char *name, CelStyle style);
/* `right` is NULL for a unary operator. */
CelExpr *cel_new_operation(CelParser *parser, const char *where, const char *name, CelExpr *left,
                           CelExpr *right);
/* These three read from after the opening bracket. `target` is NULL for a function. */
CelExpr *cel_read_call(CelParser *parser, const char *where, const char *name, CelExpr *target);
CelExpr *cel_read_method(CelParser *parser, const char *where, const char *name, CelExpr *target);
CelExpr *cel_read_has(CelParser *parser);

CelExpr *cel_read_expression(CelParser *parser);
CelExpr *cel_new_expr(CelParser *parser, CelExprKind kind, CelKinds kinds);
CelExpr *cel_new_constant(CelParser *parser, CelValue value);
/* Returns `expr`. */
CelExpr *cel_add_operand(CelParser *parser, CelExpr *expr, CelExpr *operand);
/* Returns `expr` if it can be of one of those kinds. `role` names it in the error. */
CelExpr *cel_require(CelParser *parser, const char *where, CelExpr *expr, CelKinds kinds, const char *role);
const char *cel_kinds_name(CelKinds kinds);
