/* The functions and operators, as tables of overloads. Each library is one file with one table.
 *
 * A function is called only with known arguments of the kinds that its row lists. */
#pragma once

#include "base/regex.h"
#include "cel/value.h"

/* A set of kinds. */
typedef uint32_t CelKinds;

enum {
    IS_NULL = 1 << CEL_NULL,
    IS_BOOL = 1 << CEL_BOOL,
    IS_INT = 1 << CEL_INT,
    IS_UINT = 1 << CEL_UINT,
    IS_DOUBLE = 1 << CEL_DOUBLE,
    IS_STRING = 1 << CEL_STRING,
    IS_BYTES = 1 << CEL_BYTES,
    IS_LIST = 1 << CEL_LIST,
    IS_MAP = 1 << CEL_MAP,
    IS_DURATION = 1 << CEL_DURATION,
    IS_TIMESTAMP = 1 << CEL_TIMESTAMP,
    IS_OPTIONAL = 1 << CEL_OPTIONAL,
    IS_TYPE = 1 << CEL_TYPE,
    IS_QUANTITY = 1 << CEL_QUANTITY,
    IS_URL = 1 << CEL_URL,
    IS_IP = 1 << CEL_IP,
    IS_CIDR = 1 << CEL_CIDR,
    IS_SEMVER = 1 << CEL_SEMVER,
    IS_FORMAT = 1 << CEL_FORMAT,
    /* The authorizer and what it returns are always unknown. */
    IS_AUTHORIZER = 1 << CEL_UNKNOWN,

    IS_NUMBER = IS_INT | IS_UINT | IS_DOUBLE,
    IS_ORDERED = IS_NUMBER | IS_BOOL | IS_STRING | IS_BYTES | IS_DURATION | IS_TIMESTAMP,
    IS_ANY = (1 << CEL_ABSENT) - 1,
};

enum { CEL_MOST_ARGUMENTS = 4 };

typedef struct {
    CelRun *run;
    CelValue args[CEL_MOST_ARGUMENTS]; /* a method's target is the first */
    size_t count;
    int variant;
    const Regex *regex; /* the second argument, if it is a pattern that was written as a literal */
} CelCall;

typedef enum { CEL_FUNCTION, CEL_METHOD } CelStyle;

/* A table ends with a row that has no name. */
typedef struct {
    const char *name;
    CelStyle style;
    CelKinds parameters[CEL_MOST_ARGUMENTS], result;
    CelValue (*call)(const CelCall *call);
    int variant; /* tells apart the rows that share a C function */
} CelOverload;

extern const CelOverload cel_standard_library[], cel_string_library[], cel_list_library[], cel_time_library[],
    cel_network_library[], cel_kubernetes_library[];

/* 0001-01-01T00:00:00Z */
#define CEL_FIRST_SECOND INT64_C(-62135596800)

int64_t cel_characters(CelRun *run, Bytes text);
/* What string() gives, or an error. */
CelValue cel_to_string(CelRun *run, CelValue value);
const char *cel_time_text(Arena *arena, CelValue duration_or_timestamp);
const char *cel_address_text(Arena *arena, CelValue ip_or_cidr);
/* `a + b`, for numbers and durations. */
CelValue cel_add(CelRun *run, CelValue a, CelValue b);
/* `list` in the order of `keys`, which has an entry for each of its own. */
CelValue cel_sort(CelRun *run, CelValue list, CelValue keys);
/* The method format(). */
CelValue cel_format(const CelCall *call);
/* Appends a string in double quotes, with escapes. */
void cel_append_quoted(CelRun *run, Buf *out, Bytes text);
bool cel_is_url(CelRun *run, CelValue string);
bool cel_same_url(CelRun *run, CelValue a, CelValue b);
/* -1, 0 or 1, for two quantities or two versions. */
int cel_compare_parsed(CelRun *run, CelValue a, CelValue b);
