/* A compiled expression: a tree in which every name is resolved. */
#pragma once

#include "cel/functions.h"

typedef enum {
    EXPR_CONSTANT,
    EXPR_VARIABLE, /* the binding `index` */
    EXPR_LOCAL,    /* a macro's variable, with `index` others declared inside it */
    EXPR_SELECT,   /* a.b, where b is `constant` */
    EXPR_HAS,      /* has(a.b) */
    EXPR_INDEX,    /* a[b] */
    EXPR_CALL,
    EXPR_AND, /* this and the next have two operands or more */
    EXPR_OR,
    EXPR_CONDITION,
    EXPR_LIST,
    EXPR_MAP,      /* key, value, key, value */
    EXPR_OR_ELSE,  /* a.or(b) */
    EXPR_OR_VALUE, /* a.orValue(b) */

    /* The operands of a macro are its target, a filter if it has one, and its body. */
    EXPR_ALL,
    EXPR_EXISTS,
    EXPR_EXISTS_ONE,
    EXPR_FILTER,
    EXPR_TO_LIST, /* map and transformList */
    EXPR_TO_MAP,
    EXPR_TO_ENTRIES,
    EXPR_SORT_BY,
    EXPR_OPT_MAP,
    EXPR_OPT_FLAT_MAP,
} CelExprKind;

typedef struct CelExpr CelExpr;
struct CelExpr {
    CelExprKind kind;
    CelKinds kinds;      /* that its value can have */
    int height;          /* levels of operands below it */
    bool optional;       /* a.?b or a[?b] */
    bool optional_entry; /* in a list or a map, it follows a question mark */
    bool two_variables;  /* a macro's */
    VEC(CelExpr *) operands;
    CelValue constant;
    size_t index;
    VEC(const CelOverload *) overloads; /* those of a call that its arguments may fit */
    const Regex *regex;
};

struct CelProgram {
    const CelExpr *root;
    CelKind result;
    VEC(size_t) used; /* variables */
};

/* "size() does not take (int)". `types` has a name for each argument. */
const char *cel_mismatch(Arena *arena, const CelOverload *overload, const char *const *types, size_t count);
