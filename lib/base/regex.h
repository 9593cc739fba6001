/* Regular expressions in Go's syntax, run by PCRE2 under limits.regex_steps. A match that passes
 * the limit abandons the work (base/attempt.h). */
#pragma once

#include "base/error.h"

typedef struct Regex Regex;

/* The regex lives as long as the arena. `at` is where the pattern was written. */
Regex *regex_compile(Arena *arena, const char *pattern, Location at, Error *err);
/* Keeps the pattern, which derives from a Secret, out of the message that a limit gives. */
void regex_hide_pattern(Regex *regex);
/* Whether it matches anywhere in `text`. */
bool regex_matches(const Regex *regex, const char *text);
/* Points `found` at the first match that starts at the byte `from` or later; false if there is none. */
bool regex_find(const Regex *regex, Bytes text, size_t from, Bytes *found);
/* Returns the first match and its groups ("" for one that took no part); empty if there is none. */
Strings regex_capture(Arena *arena, const Regex *regex, const char *text);

typedef struct {
    size_t start, end;
} RegexSpan;

typedef VEC(RegexSpan) RegexSpans;

/* As regex_find, but `groups` is filled with the match and then each group, which is empty if it took
 * no part. */
bool regex_search(Arena *arena, const Regex *regex, Bytes text, size_t from, RegexSpans *groups);
/* The number of the group with this name; negative if there is none. */
int regex_group_number(const Regex *regex, const char *name);
