#include "base/glob.h"

#include <fnmatch.h>

#include "base/attempt.h"

/* Braces multiply, so further alternatives count towards limits.regex_steps. */
enum { USUAL_ALTERNATIVES = 100, STEPS_PER_BYTE = 16 };

bool glob_is_pattern(const char *pattern) {
    return strpbrk(pattern, "*?[]") != NULL;
}

/* Go negates a class only with "^": after "[", a "!" is itself. */
static bool matches_with_plain_bang(const char *pattern, const char *text) {
    Arena *scratch = arena_new(NULL, "glob");
    bool matched = fnmatch(str_replace(scratch, pattern, "[!", "[\\!"), text, 0) == 0;
    arena_free(scratch);
    return matched;
}

bool glob_matches(const char *pattern, const char *text) {
    /* Nearly all patterns are a name or an extension, and are tried on every file. */
    const char *literal = pattern + (*pattern == '*');
    if (!strpbrk(literal, "*?[\\"))
        return literal == pattern ? str_eq(text, literal) : str_ends(text, literal);
    return strstr(pattern, "[!") ? matches_with_plain_bang(pattern, text) : fnmatch(pattern, text, 0) == 0;
}

bool glob_matches_parts(const Strings *pattern, const Strings *path,
                        bool (*part_matches)(const char *pattern, const char *part)) {
    size_t want = 0, have = 0, retry_want = 0, retry_have = 0;
    while (have < path->len) {
        if (want < pattern->len && str_eq(pattern->items[want], "**")) {
            retry_want = ++want;
            retry_have = have;
        } else if (want < pattern->len && part_matches(pattern->items[want], path->items[have])) {
            want++;
            have++;
        } else if (retry_want) {
            want = retry_want;
            have = ++retry_have;
        } else {
            return false;
        }
    }
    while (want < pattern->len && str_eq(pattern->items[want], "**"))
        want++;
    return want == pattern->len;
}

/* Pushes what `pattern` becomes for each choice in its first innermost braces, if it has any. */
static bool expand_braces(Arena *arena, const char *pattern, Strings *patterns) {
    const char *close = strchr(pattern, '}');
    const char *open = close ? memrchr(pattern, '{', close - pattern) : NULL;
    if (!open)
        return false;
    Strings choices = str_split(arena, str_copy_n(arena, open + 1, close - open - 1), ',');
    vec_each (choice, &choices)
        vec_push(arena, patterns,
                 str_format(arena, "%.*s%s%s", (int)(open - pattern), pattern, choice, close + 1));
    return true;
}

static bool matches_by_parts(Arena *arena, const char *pattern, const char *path) {
    Strings wanted = str_split(arena, pattern, '/'), parts = str_split(arena, path, '/');
    return glob_matches_parts(&wanted, &parts, glob_matches);
}

static bool any_choice_matches(Arena *arena, const char *pattern, const char *text, bool by_parts) {
    Strings patterns = {0};
    vec_push(arena, &patterns, pattern);
    vec_each (next, &patterns) {
        if (next_index >= USUAL_ALTERNATIVES)
            attempt_match_steps(pattern, STEPS_PER_BYTE * strlen(next));
        if (!expand_braces(arena, next, &patterns) &&
            (by_parts ? matches_by_parts(arena, next, text) : glob_matches(next, text)))
            return true;
    }
    return false;
}

bool glob_matches_path(Arena *arena, const char *pattern, const char *path) {
    return any_choice_matches(arena, pattern, path, true);
}

bool glob_matches_choices(Arena *arena, const char *pattern, const char *text) {
    return any_choice_matches(arena, str_replace(arena, pattern, "[!", "[^"), text, false);
}

bool glob_is_well_formed(const char *pattern) {
    const char *class = NULL;
    size_t braces = 0;
    for (const char *c = pattern; *c; c++) {
        if (*c == '\\' && !*++c)
            return false;
        if (c > pattern && c[-1] == '\\')
            continue;
        if (class && *c == ']' && c == class + 1)
            return false;
        if (class)
            class = *c == ']' ? NULL : class;
        else if (*c == '[')
            class = c;
        else if (*c == '{' || (*c == '}' && braces))
            braces += *c == '{' ? 1 : -1;
    }
    return !class && braces == 0;
}
