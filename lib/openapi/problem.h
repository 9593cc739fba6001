/* A problem: one reason for the API server to refuse an object. Its texts never hold a Secret's
 * value. */
#pragma once

#include "base/error.h"

typedef enum {
    CAUSE_VALUE,         /* a value that is not allowed */
    CAUSE_MISSING,       /* a required field is absent */
    CAUSE_TYPE,          /* a value of the wrong type */
    CAUSE_UNQUOTED,      /* the same, where quotes would make it the string that is wanted */
    CAUSE_UNKNOWN_FIELD, /* a field that the schema lacks */
    CAUSE_UNSERVED,      /* the API version or the kind */
    CAUSE_IMMUTABLE,     /* an update that the object does not allow */
} Cause;

typedef struct {
    Cause cause;
    Location at;
    const char *path;    /* "spec.ports[0].port"; "" for the whole object */
    const char *message; /* one line, which starts with the path */
    const char *fix;     /* one lower-case sentence */
    const char *key;     /* tells it from the object's others, whatever their lines and positions */
    /* NULL if the refusal is certain. Otherwise full sentences on what git cannot tell. */
    const char *doubt;
    const char *meant; /* the path that an unknown field was probably meant to have, or NULL */
} SchemaProblem;

typedef VEC(SchemaProblem) SchemaProblems;
