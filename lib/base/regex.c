#define PCRE2_CODE_UNIT_WIDTH 8

#include "base/regex.h"

#include <pcre2.h>

#include "base/attempt.h"
#include "base/limits.h"

/* A match is free up to a number of steps that is linear in its text. */
enum { HEAP_LIMIT_KB = 64 << 10, FREE_STEPS = 1000, FREE_STEPS_PER_BYTE = 32 };

/* What one step of PCRE2 counts as in limits.steps. */
enum { COST_OF_STEP = 3 };

struct Regex {
    pcre2_code *code;
    const char *pattern;
    const char *file;
};

/* PCRE2's own count starts again at each position of the text, and omits what a repeat scans. */
typedef struct {
    size_t steps, most, position;
} StepCounter;

static int count_step(pcre2_callout_block *step, void *context) {
    StepCounter *counter = context;
    size_t here = step->current_position;
    counter->steps += 1 + (here > counter->position ? here - counter->position : 0);
    counter->position = here;
    return counter->steps > counter->most ? PCRE2_ERROR_CALLOUT : 0;
}

static void release(void *handle) {
    Regex *regex = handle;
    pcre2_code_free(regex->code);
}

/* In [\w-.] Go takes the dash for itself, where PCRE2 refuses it as a range. */
static const char *escape_dashes(Arena *arena, const char *pattern) {
    for (const char *letter = "dDsSwW"; *letter; letter++)
        pattern = str_replace(arena, pattern, str_format(arena, "\\%c-", *letter),
                              str_format(arena, "\\%c\\-", *letter));
    return pattern;
}

Regex *regex_compile(Arena *arena, const char *pattern, Location at, Error *err) {
    Regex *regex = NEW(arena, Regex);
    regex->pattern = str_copy(arena, pattern);
    regex->file = str_copy(arena, at.file);
    arena_defer(arena, release, regex);
    int problem;
    PCRE2_SIZE offset;
    uint32_t options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_NEVER_BACKSLASH_C |
                       PCRE2_AUTO_CALLOUT;
    regex->code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, options, &problem, &offset, NULL);
    if (problem == PCRE2_ERROR_CLASS_INVALID_RANGE)
        regex->code = pcre2_compile((PCRE2_SPTR)escape_dashes(arena, pattern), PCRE2_ZERO_TERMINATED, options,
                                    &problem, &offset, NULL);
    if (problem == PCRE2_ERROR_HEAP_FAILED)
        abandon(ERROR_SYSTEM, "out of memory");
    if (!regex->code) {
        PCRE2_UCHAR message[128];
        pcre2_get_error_message(problem, message, sizeof message);
        error_set(err, ERROR_INVALID, at, "'%s' is no regular expression: %s", pattern, message);
        return NULL;
    }
    return regex;
}

void regex_hide_pattern(Regex *regex) {
    regex->pattern = "(hidden)";
}

static int run(const Regex *regex, Bytes text, size_t from, pcre2_match_data *found, StepCounter *counter) {
    pcre2_match_context *context = pcre2_match_context_create(NULL);
    if (!context)
        return PCRE2_ERROR_NOMEMORY;
    pcre2_set_callout(context, count_step, counter);
    pcre2_set_match_limit(context, UINT32_MAX);
    pcre2_set_heap_limit(context, HEAP_LIMIT_KB);
    int status = pcre2_match(regex->code, (PCRE2_SPTR)text.data, text.len, from, 0, found, context);
    pcre2_match_context_free(context);
    return status;
}

static void take_groups(Arena *arena, pcre2_match_data *found, RegexSpans *groups) {
    const PCRE2_SIZE *span = pcre2_get_ovector_pointer(found);
    groups->len = 0;
    for (uint32_t i = 0; i < pcre2_get_ovector_count(found); i++, span += 2)
        vec_push(arena, groups, span[0] < span[1] || !i ? (RegexSpan){span[0], span[1]} : (RegexSpan){0, 0});
}

/* `groups` and `whole` may be NULL. */
static bool match(Arena *arena, const Regex *regex, Bytes text, size_t from, RegexSpans *groups,
                  Bytes *whole) {
    attempt_progress(NULL);
    size_t free_steps = FREE_STEPS + FREE_STEPS_PER_BYTE * (text.len - from);
    StepCounter counter = {.most = free_steps + (size_t)limits.regex_steps, .position = from};
    pcre2_match_data *found = pcre2_match_data_create_from_pattern(regex->code, NULL);
    int status = found ? run(regex, text, from, found, &counter) : PCRE2_ERROR_NOMEMORY;
    if (status >= 0 && groups)
        take_groups(arena, found, groups);
    if (status >= 0 && whole) {
        const PCRE2_SIZE *span = pcre2_get_ovector_pointer(found);
        *whole = (Bytes){text.data + span[0], span[0] < span[1] ? span[1] - span[0] : 0};
    }
    pcre2_match_data_free(found);
    if (status == PCRE2_ERROR_NOMEMORY)
        abandon(ERROR_SYSTEM, "out of memory");
    if (status < PCRE2_ERROR_NOMATCH) /* such as the heap limit */
        counter.steps = counter.most + 1;
    if (counter.steps > free_steps) {
        attempt_progress(regex->file);
        attempt_match_steps(regex->pattern, counter.steps - free_steps);
    }
    attempt_steps(COST_OF_STEP * counter.steps);
    return status >= 0;
}

bool regex_matches(const Regex *regex, const char *text) {
    return match(NULL, regex, bytes_of(text), 0, NULL, NULL);
}

bool regex_find(const Regex *regex, Bytes text, size_t from, Bytes *found) {
    return match(NULL, regex, text, from, NULL, found);
}

Strings regex_capture(Arena *arena, const Regex *regex, const char *text) {
    Strings groups = {0};
    RegexSpans spans = {0};
    match(arena, regex, bytes_of(text), 0, &spans, NULL);
    vec_each (span, &spans)
        vec_push(arena, &groups,
                 span.start < span.end ? str_copy_n(arena, text + span.start, span.end - span.start) : "");
    return groups;
}

bool regex_search(Arena *arena, const Regex *regex, Bytes text, size_t from, RegexSpans *groups) {
    return match(arena, regex, text, from, groups, NULL);
}

int regex_group_number(const Regex *regex, const char *name) {
    return pcre2_substring_number_from_name(regex->code, (PCRE2_SPTR)name);
}
