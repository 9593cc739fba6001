/* The ${..} grammar of postBuild, applied to text. It looks like bash's and is not: every default
 * operator means "if empty", and $NAME is plain text. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

typedef struct {
    /* A variable's value. NULL if git cannot know it: the expression then becomes ${NAME}. */
    const char *(*value)(void *context, const char *name, bool has_default);
    void *context;
    Location at;            /* of the text, for errors */
    const char *fault_name; /* set on failure: the variable whose expression is wrong, or "" */
} Expansion;

bool envsubst(Buf *out, const char *text, Expansion *expansion, Error *err);

/* The length of the variable name that `text` starts with. */
size_t envsubst_name_length(const char *text);
