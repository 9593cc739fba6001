/* A part of a target, such as its name: a regular expression that must match the whole text. */
#pragma once

#include "base/regex.h"

typedef struct {
    const char *text;   /* "" matches anything */
    const Regex *regex; /* NULL if `text` can only match itself */
    Strings clues;      /* if there are any, what matches holds one of them, which is quick to test */
} Pattern;

bool pattern_compile(Arena *arena, const char *text, Location at, Pattern *pattern, Error *err);
bool pattern_matches(const Pattern *pattern, const char *text);
/* The one text that it matches, or "" if there may be others. */
const char *pattern_literal(const Pattern *pattern);
