/* What the evaluator and the functions share: the state of an evaluation, its limits, and the
 * operations on values.
 *
 * An entry of a list or a map may be unknown although the list is not, so whatever reads entries has
 * to allow for that. */
#pragma once

#include <setjmp.h>

#include "base/buf.h"
#include "cel/cel.h"

/* A unit of cost is about one operator, or eight bytes that are read or made. */
enum { CEL_MOST_COST = 2000000, CEL_BYTES_PER_COST = 8, CEL_DEEPEST = 600 };

/* One evaluation. */
typedef struct {
    Arena *arena;
    CelValue *bindings;
    size_t cost;
    int depth;
    bool secret;  /* a value from a Secret has been read */
    jmp_buf stop; /* where cel_eval waits for a limit to be passed */
} CelRun;

typedef VEC(CelValue) CelValues;

_Noreturn void cel_stop(CelRun *run);

/* Work is paid for before it is done. Past the limit, these do not return. */
static inline void cel_charge(CelRun *run, size_t cost) {
    run->cost += cost;
    if (run->cost > CEL_MOST_COST)
        cel_stop(run);
}

static inline void cel_charge_bytes(CelRun *run, size_t bytes) {
    cel_charge(run, bytes / CEL_BYTES_PER_COST);
}

/* Each recursion lies between these two. */
static inline void cel_enter(CelRun *run) {
    if (++run->depth > CEL_DEEPEST)
        cel_stop(run);
    cel_charge(run, 1);
}

static inline CelValue cel_leave(CelRun *run, CelValue result) {
    run->depth--;
    return result;
}

/* Every value that comes from outside passes through here. */
static inline CelValue cel_read(CelRun *run, CelValue value) {
    run->secret |= value.secret;
    return value;
}

/* Neither unknown nor an error. */
static inline bool cel_is_known(CelValue value) {
    return value.kind > CEL_ERROR;
}

static inline CelValue cel_uint(uint64_t natural) {
    return (CelValue){.kind = CEL_UINT, .natural = natural};
}

static inline CelValue cel_text(CelKind kind, Bytes text) {
    return (CelValue){.kind = kind, .text = text};
}

CelValue cel_error(CelRun *run, const char *format, ...) PRINTF_LIKE(2, 3);
/* A scalar as an error may show it: quoted and cut short, or hidden once a Secret has been read. */
const char *cel_shown(CelRun *run, CelValue value);
/* "int", "google.protobuf.Duration" and so on. */
const char *cel_type_name(CelKind kind);

/* These four copy, and charge for it. */
CelValue cel_substring(CelRun *run, const char *start, size_t len);
CelValue cel_some(CelRun *run, CelValue inner);
void cel_push(CelRun *run, CelValues *values, CelValue value);
void cel_append(CelRun *run, Buf *out, Bytes text);

/* Whether C's string functions see all of a string. */
static inline bool cel_lacks_nul(CelValue string) {
    return strlen(string.text.data) == string.text.len;
}

static inline size_t cel_length(CelValue list) {
    return list.view ? list.node->list.len : list.count;
}

CelValue cel_item(CelRun *run, CelValue list, size_t index);
/* The value under `key`, or CEL_ABSENT. */
CelValue cel_lookup(CelRun *run, CelValue map, CelValue key);
/* Adds the keys that a map may have. False unless it has exactly those. */
bool cel_keys(CelRun *run, CelValue map, CelValues *keys);
/* Whether the result of cel_lookup is a value: true, false or unknown. */
CelValue cel_found(CelValue entry);

/* `a || b` if `decisive` is true, and `a && b` if it is false. */
CelValue cel_either(CelRun *run, CelValue a, CelValue b, bool decisive);
/* These two give true, false or unknown. */
CelValue cel_equal(CelRun *run, CelValue a, CelValue b);
CelValue cel_contains(CelRun *run, CelValue list, CelValue wanted);
/* -1, 0 or 1; or unknown; or an error for values that have no order. */
CelValue cel_compare(CelRun *run, CelValue a, CelValue b);
