/* Errors: why something could not be done, and where.
 *
 * A function that can fail takes an Error last, fills it, and returns false or NULL. Messages
 * are lower case with no full stop. They may hold pushed text: whoever prints one escapes it. */
#pragma once

#include "base/str.h"

/* A place in the repository. `file` may be NULL and `line` 0 when unknown. */
typedef struct {
    const char *file;
    int line;
} Location;

typedef VEC(Location) Locations;

#define NOWHERE ((Location){NULL, 0})

typedef enum {
    ERROR_SYSTEM,  /* custody could not run: nothing is known about the input */
    ERROR_INVALID, /* the input is wrong */
    ERROR_YAML,    /* the input does not parse */
    ERROR_LIMIT,   /* the input passes a stated limit */
} ErrorKind;

typedef struct {
    Arena *arena; /* holds copies of everything below */
    ErrorKind kind;
    Location at;
    const char *message;
    Locations chain; /* the includes that led to `at`, nearest first */
} Error;

static inline Error error_in(Arena *arena) {
    return (Error){.arena = arena};
}

void error_set(Error *err, ErrorKind kind, Location at, const char *format, ...) PRINTF_LIKE(4, 5);

/* Each fills `err` and is false, for `return fail(err, ...)`. */
#define fail(err, ...) (error_set((err), ERROR_SYSTEM, NOWHERE, __VA_ARGS__), false)
#define fail_at(err, at, ...) (error_set((err), ERROR_INVALID, (at), __VA_ARGS__), false)
#define fail_as(err, kind, at, ...) (error_set((err), (kind), (at), __VA_ARGS__), false)

/* Puts "context: " before the message. */
void error_prefix(Error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_included_from(Error *err, Location from);
void error_copy(Error *to, const Error *from);

Location location_copy(Arena *arena, Location at);
/* Returns "file:line", "file" or "". */
const char *location_format(Arena *arena, Location at);
/* Returns "file:line: message (included from file:line, ...)". */
const char *error_format(const Error *err);
