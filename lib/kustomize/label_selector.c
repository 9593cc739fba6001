#include "kustomize/label_selector.h"

#include <ctype.h>

#include "kustomize/value.h"

#define SPACES " \t\r\n"

enum { MAX_NAME = 63, MAX_PREFIX = 253 };

typedef enum { TEST_PRESENT, TEST_AMONG, TEST_GREATER, TEST_LESS } SelectorOperator;

typedef struct {
    const char *key;
    SelectorOperator test;
    bool negated;
    Strings values;
    int64_t bound;
} Requirement;

struct LabelSelector {
    VEC(Requirement) requirements;
    Strings needs;
};

typedef struct {
    Arena *arena;
    const char *next;
} SelectorParser;

static bool accept(SelectorParser *parser, const char *symbol) {
    const char *rest = str_after(parser->next + strspn(parser->next, SPACES), symbol);
    if (rest)
        parser->next = rest;
    return rest != NULL;
}

static const char *take_word(SelectorParser *parser) {
    const char *start = parser->next + strspn(parser->next, SPACES);
    size_t len = strcspn(start, SPACES "=!(),<>");
    parser->next = start + len;
    return str_copy_n(parser->arena, start, len);
}

/* Letters and digits at both ends, and `inner` as well between them. */
static bool is_word(const char *text, const char *inner) {
    size_t len = strlen(text);
    for (size_t i = 0; i < len; i++)
        if (!isalnum((unsigned char)text[i]) && (i == 0 || i == len - 1 || !strchr(inner, text[i])))
            return false;
    return len > 0;
}

static bool is_name(const char *text) {
    return strlen(text) <= MAX_NAME && is_word(text, "-_.");
}

static bool is_key(Arena *arena, const char *text) {
    const char *slash = strchr(text, '/');
    if (!slash)
        return is_name(text);
    const char *prefix = str_copy_n(arena, text, slash - text);
    Strings parts = str_split(arena, prefix, '.');
    vec_each (part, &parts)
        if (!is_word(part, "-"))
            return false;
    return slash - text <= MAX_PREFIX && str_eq(prefix, str_lower(arena, prefix)) && is_name(slash + 1);
}

static bool take_value(SelectorParser *parser, Requirement *requirement) {
    const char *value = take_word(parser);
    vec_push(parser->arena, &requirement->values, value);
    return !*value || is_name(value);
}

static bool take_set(SelectorParser *parser, Requirement *requirement) {
    if (!accept(parser, "("))
        return false;
    do {
        if (!take_value(parser, requirement))
            return false;
    } while (accept(parser, ","));
    return accept(parser, ")");
}

static bool take_requirement(SelectorParser *parser, Requirement *requirement) {
    requirement->negated = accept(parser, "!");
    requirement->key = take_word(parser);
    if (!is_key(parser->arena, requirement->key))
        return false;
    if (requirement->negated)
        return true;

    requirement->negated = accept(parser, "!=");
    if (requirement->negated || accept(parser, "==") || accept(parser, "=")) {
        requirement->test = TEST_AMONG;
        return take_value(parser, requirement);
    }
    requirement->test = accept(parser, ">") ? TEST_GREATER : accept(parser, "<") ? TEST_LESS : TEST_PRESENT;
    if (requirement->test != TEST_PRESENT)
        return take_value(parser, requirement) &&
               str_to_int(requirement->values.items[0], &requirement->bound);

    const char *word = take_word(parser);
    if (!*word)
        return true;
    requirement->test = TEST_AMONG;
    requirement->negated = str_eq(word, "notin");
    return (requirement->negated || str_eq(word, "in")) && take_set(parser, requirement);
}

static void add_requirement(Arena *arena, LabelSelector *selector, Requirement requirement) {
    vec_push(arena, &selector->requirements, requirement);
    if (requirement.negated)
        return;
    vec_push(arena, &selector->needs, requirement.key);
    if (requirement.test == TEST_AMONG && requirement.values.len == 1)
        vec_push(arena, &selector->needs, requirement.values.items[0]);
}

const LabelSelector *label_selector_parse(Arena *arena, const char *text, Location at, Error *err) {
    LabelSelector *selector = NEW(arena, LabelSelector);
    SelectorParser parser = {arena, text};
    bool ok = true;
    if (text[strspn(text, SPACES)]) {
        do {
            Requirement requirement = {0};
            ok = take_requirement(&parser, &requirement);
            add_requirement(arena, selector, requirement);
        } while (ok && accept(&parser, ","));
    }
    if (ok && !parser.next[strspn(parser.next, SPACES)])
        return selector;
    error_set(err, ERROR_INVALID, at, "\"%s\" is not a valid selector: the fault is near character %td", text,
              parser.next - text);
    return NULL;
}

static bool passes(const Requirement *requirement, const char *value) {
    int64_t number;
    switch (requirement->test) {
    case TEST_AMONG:
        return strings_contain(&requirement->values, value);
    case TEST_GREATER:
        return str_to_int(value, &number) && number > requirement->bound;
    case TEST_LESS:
        return str_to_int(value, &number) && number < requirement->bound;
    default:
        return true;
    }
}

bool label_selector_matches(const LabelSelector *selector, const Node *labels) {
    vec_each_ref (requirement, &selector->requirements) {
        const Node *label = node_get(labels, requirement->key);
        if ((label && passes(requirement, value_text(label))) == requirement->negated)
            return false;
    }
    return true;
}

const Strings *label_selector_needs(const LabelSelector *selector) {
    static const Strings none = {0};
    return selector ? &selector->needs : &none;
}
