/* Strings: NUL-terminated, immutable, and owned by an arena. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Bytes that may hold NULs. */
typedef struct {
    const char *data;
    size_t len;
} Bytes;

static inline Bytes bytes_of(const char *text) {
    return (Bytes){text, strlen(text)};
}

/* NULL equals only NULL. */
static inline bool str_eq(const char *a, const char *b) {
    return a == b || (a && b && *a == *b && strcmp(a, b) == 0);
}

static inline bool str_empty(const char *text) {
    return !text || !*text;
}

static inline const char *str_or(const char *text, const char *fallback) {
    return str_empty(text) ? fallback : text;
}

/* Returns "s" unless `count` is one. */
static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

/* str_copy passes NULL through. */
char *str_copy(Arena *arena, const char *text);
char *str_copy_n(Arena *arena, const char *text, size_t len);
char *str_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
/* Returns the words of a NULL-terminated list, end to end; much quicker than str_format. */
char *str_concat(Arena *arena, const char *const *words);
char *str_vformat(Arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);

bool str_starts(const char *text, const char *prefix);
bool str_ends(const char *text, const char *suffix);
/* What follows `prefix`, or NULL if `text` does not start with it. */
const char *str_after(const char *text, const char *prefix);

char *str_trim(Arena *arena, const char *text);
char *str_lower(Arena *arena, const char *text);
char *str_replace(Arena *arena, const char *text, const char *from, const char *to);
/* Keeps empty pieces, so there is always at least one. */
Strings str_split(Arena *arena, const char *text, char separator);
char *str_join(Arena *arena, const Strings *parts, const char *separator);

/* Reads a whole decimal number, with an optional sign. */
bool str_to_int(const char *text, int64_t *value);

/* A constant list of words, ended by NULL. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Returns the position of `text` among `words`, or -1. */
int str_index(const char *text, const char *const *words);

/* Whether `text` is among `words`, which may be NULL for none. */
static inline bool words_contain(const char *const *words, const char *text) {
    return words && str_index(text, words) >= 0;
}

/* Returns the edit distance between two words, whatever their case. */
size_t str_distance(const char *a, const char *b);
/* Returns the one of `words` that `typo` was most likely meant to be. */
const char *str_nearest(const char *typo, const char *const *words);
/* The same, but NULL if no word is near enough to suggest. */
const char *str_meant(const char *typo, const char *const *words);
/* Returns "a, b or c". */
char *str_alternatives(Arena *arena, const char *const *words);

bool strings_equal(const Strings *a, const Strings *b);
bool strings_contain(const Strings *strings, const char *text);
/* Appends `text` unless it is there already. */
void strings_add(Arena *arena, Strings *strings, const char *text);
void strings_sort(Strings *strings);
