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

bool glob_matches_path(Arena *arena, const char *pattern, const char *path) {
    Strings parts = str_split(arena, path, '/'), patterns = {0};
    vec_push(arena, &patterns, pattern);
    vec_each (next, &patterns) {
        if (next_index >= USUAL_ALTERNATIVES)
            attempt_match_steps(pattern, STEPS_PER_BYTE * strlen(next));
        if (expand_braces(arena, next, &patterns))
            continue;
        Strings wanted = str_split(arena, next, '/');
        if (glob_matches_parts(&wanted, &parts, glob_matches))
            return true;
    }
    return false;
}
