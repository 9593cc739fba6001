#include "kustomize/pattern.h"

#include <ctype.h>

#define SPECIAL "\\.+*?()|[]{}^$"

/* The longest plain stretch that a match must hold. `text` has no alternatives. */
static const char *clue_in(Arena *arena, const char *text) {
    Bytes longest = {text, 0};
    const char *start = text;
    for (const char *c = text; !strchr("\\()[{", *c); c++) {
        bool optional = c[1] && strchr("*?{", c[1]);
        if (optional || !isascii(*c) || strchr(SPECIAL, *c))
            start = c + 1;
        else if ((size_t)(c + 1 - start) > longest.len)
            longest = (Bytes){start, c + 1 - start};
    }
    return str_copy_n(arena, longest.data, longest.len);
}

/* Understands a|b, and one group of alternatives as in x-(a|b)-y. For more there are no clues. */
static Strings find_clues(Arena *arena, const char *text) {
    const char *open = strchr(text, '('), *close = strchr(text, ')');
    const char *head = "", *tail = "";
    if (open || close) {
        if (!open || !close || close < open || open[1] == '?' || strpbrk(text, "\\["))
            return (Strings){0};
        head = str_copy_n(arena, text, open - text);
        tail = close + 1;
        text = str_copy_n(arena, open + 1, close - open - 1);
        if (strchr(head, '|') || strchr(text, '(') || strpbrk(tail, "|()") || strspn(tail, "+*?{"))
            return (Strings){0};
    } else if (strchr(text, '|') && strpbrk(text, "\\[")) {
        return (Strings){0};
    }
    Strings clues = str_split(arena, text, '|');
    vec_each_ref (clue, &clues)
        *clue = clue_in(arena, str_concat(arena, WORDS(head, *clue, tail)));
    return clues;
}

bool pattern_compile(Arena *arena, const char *text, Location at, Pattern *pattern, Error *err) {
    *pattern = (Pattern){.text = text};
    if (!strpbrk(text, SPECIAL))
        return true;
    pattern->regex = regex_compile(arena, str_format(arena, "^(?:%s)$", text), at, err);
    pattern->clues = find_clues(arena, text);
    return pattern->regex != NULL;
}

bool pattern_matches(const Pattern *pattern, const char *text) {
    if (!pattern->regex)
        return !*pattern->text || str_eq(pattern->text, text);
    bool may_match = pattern->clues.len == 0;
    vec_each (clue, &pattern->clues)
        may_match = may_match || strstr(text, clue);
    return may_match && regex_matches(pattern->regex, text);
}

const char *pattern_literal(const Pattern *pattern) {
    return pattern->regex ? "" : pattern->text;
}
