/* The ${..} grammar of postBuild, applied to text. It looks like bash's and is not: every default
 * operator means "if empty", and $NAME is plain text. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

typedef struct {
    /* Returns a variable's value, or NULL if git cannot know it: the expression then becomes ${NAME}. */
    const char *(*value)(void *context, const char *name, bool has_default);
    void *context;
    Location at;            /* of the text, for errors */
    const char *fault_name; /* set on failure: the variable whose expression is wrong, or "" */
} Expansion;

/* Appends `text` with its expressions evaluated. */
bool envsubst(Buf *out, const char *text, Expansion *expansion, Error *err);

/* The scanner, for callers that look at the expressions themselves. */

/* Moves `*text` past the next "${" that opens an expression, or to the end, and returns whether there was
 * one. The plain text on the way is appended to `plain`, unless that is NULL, with "$$" as "$". */
bool envsubst_next_expression(const char **text, Buf *plain);

/* The start of an expression: NAME, or #NAME for its length. */
typedef struct {
    const char *name; /* "" if there is none */
    bool length;
} ExpressionHead;

/* Takes the head from `*text`, which stands after a "${". */
ExpressionHead envsubst_take_head(Arena *arena, const char **text);
