#include "base/str.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

#include "base/buf.h"

char *str_copy(Arena *arena, const char *text) {
    return text ? arena_copy(arena, text, strlen(text) + 1) : NULL;
}

char *str_copy_n(Arena *arena, const char *text, size_t len) {
    char *copy = arena_grow(arena, (void *)text, len, len + 1);
    copy[len] = '\0';
    return copy;
}

char *str_vformat(Arena *arena, const char *format, va_list args) {
    char small[256];
    va_list again;
    va_copy(again, args);
    int len = vsnprintf(small, sizeof small, format, args);
    char *text;
    if (len < (int)sizeof small) {
        text = str_copy_n(arena, small, len < 0 ? 0 : (size_t)len);
    } else {
        text = arena_alloc(arena, (size_t)len + 1);
        vsnprintf(text, (size_t)len + 1, format, again);
    }
    va_end(again);
    return text;
}

char *str_format(Arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = str_vformat(arena, format, args);
    va_end(args);
    return text;
}

char *str_concat(Arena *arena, const char *const *words) {
    size_t size = 1;
    for (const char *const *word = words; *word; word++)
        size += strlen(*word);
    char *text = arena_grow(arena, NULL, 0, size), *end = text;
    for (*end = '\0'; *words; words++)
        end = stpcpy(end, *words);
    return text;
}

bool str_starts(const char *text, const char *prefix) {
    return text && (!*prefix || (*text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0));
}

bool str_ends(const char *text, const char *suffix) {
    size_t len = strlen(suffix);
    return text && strlen(text) >= len && strcmp(text + strlen(text) - len, suffix) == 0;
}

const char *str_after(const char *text, const char *prefix) {
    return str_starts(text, prefix) ? text + strlen(prefix) : NULL;
}

char *str_trim(Arena *arena, const char *text) {
    while (isspace((unsigned char)*text))
        text++;
    size_t len = strlen(text);
    while (len && isspace((unsigned char)text[len - 1]))
        len--;
    return str_copy_n(arena, text, len);
}

char *str_lower(Arena *arena, const char *text) {
    char *lower = str_copy_n(arena, text, strlen(text));
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return lower;
}

char *str_replace(Arena *arena, const char *text, const char *from, const char *to) {
    Buf out = buf_new(arena);
    for (const char *hit; *from && (hit = strstr(text, from)); text = hit + strlen(from)) {
        buf_add(&out, text, (size_t)(hit - text));
        buf_add_str(&out, to);
    }
    buf_add_str(&out, text);
    return out.data;
}

Strings str_split(Arena *arena, const char *text, char separator) {
    Strings parts = {0};
    for (;;) {
        const char *end = strchrnul(text, separator);
        vec_push(arena, &parts, str_copy_n(arena, text, (size_t)(end - text)));
        if (!*end)
            return parts;
        text = end + 1;
    }
}

char *str_join(Arena *arena, const Strings *parts, const char *separator) {
    Buf out = buf_new(arena);
    for (size_t i = 0; i < parts->len; i++) {
        buf_add_str(&out, i ? separator : "");
        buf_add_str(&out, parts->items[i]);
    }
    return out.data;
}

bool str_to_int(const char *text, int64_t *value) {
    if (!text || !isdigit((unsigned char)text[*text == '-' || *text == '+']))
        return false;
    char *end;
    errno = 0;
    long long number = strtoll(text, &end, 10);
    if (errno || *end)
        return false;
    *value = number;
    return true;
}

int str_index(const char *text, const char *const *words) {
    for (int i = 0; words[i]; i++)
        if (str_eq(text, words[i]))
            return i;
    return -1;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

size_t str_distance(const char *a, const char *b) {
    enum { LONGEST = 64 };
    size_t a_len = strnlen(a, LONGEST), b_len = strnlen(b, LONGEST);
    unsigned char cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a_len; i++) {
        for (size_t j = 0; j <= b_len; j++) {
            size_t best = i + j;
            if (i && j) {
                bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
                best = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differ);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_len][b_len];
}

const char *str_nearest(const char *typo, const char *const *words) {
    const char *nearest = words[0];
    for (size_t least = SIZE_MAX; *words; words++) {
        size_t distance = str_distance(typo, *words);
        /* A shortened or lengthened word is a likelier typo than its edit distance suggests. */
        if (*typo && (strcasestr(*words, typo) || strcasestr(typo, *words)))
            distance = smaller(distance, 2);
        if (distance < least) {
            least = distance;
            nearest = *words;
        }
    }
    return nearest;
}

const char *str_meant(const char *typo, const char *const *words) {
    const char *nearest = str_nearest(typo, words);
    size_t len = strlen(typo);
    bool near =
        nearest && len > 2 &&
        (str_distance(typo, nearest) <= (len + 1) / 3 || strstr(nearest, typo) || strstr(typo, nearest));
    return near ? nearest : NULL;
}

char *str_alternatives(Arena *arena, const char *const *words) {
    Buf out = buf_new(arena);
    for (size_t i = 0; words[i]; i++)
        buf_printf(&out, "%s%s", !i ? "" : words[i + 1] ? ", " : " or ", words[i]);
    return out.data;
}

bool strings_contain(const Strings *strings, const char *text) {
    vec_each (each, strings)
        if (str_eq(each, text))
            return true;
    return false;
}

void strings_add(Arena *arena, Strings *strings, const char *text) {
    if (!strings_contain(strings, text))
        vec_push(arena, strings, text);
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(Strings *strings) {
    vec_sort(strings, compare_strings);
}

bool strings_equal(const Strings *a, const Strings *b) {
    vec_each (text, a)
        if (text_index >= b->len || !str_eq(text, b->items[text_index]))
            return false;
    return a->len == b->len;
}
