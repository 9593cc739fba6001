#define PCRE2_CODE_UNIT_WIDTH 8

#include "base/regex.h"

#include <pcre2.h>

#include "base/attempt.h"
#include "base/limits.h"

enum { HEAP_LIMIT_KB = 64 << 10 };

struct Regex {
    pcre2_code *code;
    pcre2_match_context *context;
    const char *pattern;
};

static void release(void *handle) {
    Regex *regex = handle;
    pcre2_code_free(regex->code);
    pcre2_match_context_free(regex->context);
}

Regex *regex_compile(Arena *arena, const char *pattern, Location at, Error *err) {
    Regex *regex = NEW(arena, Regex);
    regex->pattern = str_copy(arena, pattern);
    arena_defer(arena, release, regex);
    int problem;
    PCRE2_SIZE offset;
    uint32_t options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_NEVER_BACKSLASH_C;
    regex->code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, options, &problem, &offset, NULL);
    regex->context = pcre2_match_context_create(NULL);
    if (!regex->context || problem == PCRE2_ERROR_HEAP_FAILED)
        abandon(ERROR_SYSTEM, "out of memory");
    if (!regex->code) {
        PCRE2_UCHAR message[128];
        pcre2_get_error_message(problem, message, sizeof message);
        error_set(err, ERROR_INVALID, at, "'%s' is no regular expression: %s", pattern, message);
        return NULL;
    }
    pcre2_set_match_limit(regex->context, limits.regex_steps > UINT32_MAX ? UINT32_MAX : limits.regex_steps);
    pcre2_set_heap_limit(regex->context, HEAP_LIMIT_KB);
    return regex;
}

/* The caller frees the match. NULL if there is none. */
static pcre2_match_data *match(const Regex *regex, const char *text) {
    attempt_progress(NULL);
    pcre2_match_data *found = pcre2_match_data_create_from_pattern(regex->code, NULL);
    if (!found)
        abandon(ERROR_SYSTEM, "out of memory");
    int status =
        pcre2_match(regex->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0, found, regex->context);
    if (status >= 0)
        return found;
    pcre2_match_data_free(found);
    if (status == PCRE2_ERROR_NOMEMORY)
        abandon(ERROR_SYSTEM, "out of memory");
    if (status != PCRE2_ERROR_NOMATCH)
        abandon(ERROR_LIMIT, "the pattern '%.100s' takes more than %lld steps (limits.regex_steps)",
                regex->pattern, (long long)limits.regex_steps);
    return NULL;
}

bool regex_matches(const Regex *regex, const char *text) {
    pcre2_match_data *found = match(regex, text);
    bool matches = found != NULL;
    pcre2_match_data_free(found);
    return matches;
}

Strings regex_capture(Arena *arena, const Regex *regex, const char *text) {
    Strings groups = {0};
    pcre2_match_data *found = match(regex, text);
    if (!found)
        return groups;
    const PCRE2_SIZE *span = pcre2_get_ovector_pointer(found);
    for (uint32_t i = 0; i < pcre2_get_ovector_count(found); i++, span += 2)
        vec_push(arena, &groups,
                 span[0] < span[1] ? str_copy_n(arena, text + span[0], span[1] - span[0]) : "");
    pcre2_match_data_free(found);
    return groups;
}
