#include "kustomize/selector.h"

#include <ctype.h>

#include "base/attempt.h"

static bool compile_pattern(Arena *arena, const Node *spec, const char *key, SelectorPattern *pattern,
                            Error *err) {
    return pattern_compile(arena, node_str(spec, key), node_location(node_get(spec, key)), pattern, err);
}

bool selector_compile_id(Arena *arena, const Node *spec, Selector *selector, Error *err) {
    return compile_pattern(arena, spec, "group", &selector->group, err) &&
           compile_pattern(arena, spec, "version", &selector->version, err) &&
           compile_pattern(arena, spec, "kind", &selector->kind, err) &&
           compile_pattern(arena, spec, "name", &selector->name, err) &&
           compile_pattern(arena, spec, "namespace", &selector->namespace, err);
}

static bool compile_labels(Arena *arena, const Node *text, const LabelSelector **labels, Error *err) {
    *labels = NULL;
    return str_empty(node_text(text)) ||
           (*labels = label_selector_parse(arena, text->text, node_location(text), err));
}

bool selector_compile_metadata(Arena *arena, const Node *spec, Selector *selector, Error *err) {
    return compile_labels(arena, node_get(spec, "labelSelector"), &selector->labels, err) &&
           compile_labels(arena, node_get(spec, "annotationSelector"), &selector->annotations, err);
}

bool selector_constrains_id(const Selector *selector) {
    return *selector->group.text || *selector->version.text || *selector->kind.text || *selector->name.text ||
           *selector->namespace.text;
}

static bool matches_gvk(const Selector *selector, Gvk gvk) {
    return pattern_matches(&selector->kind, gvk.kind) && pattern_matches(&selector->group, gvk.group) &&
           pattern_matches(&selector->version, gvk.version);
}

bool selector_matches_any_id(const Selector *selector, const Resource *resource) {
    each_id (id, resource)
        if (matches_gvk(selector, id->gvk) && pattern_matches(&selector->name, id->name) &&
            pattern_matches(&selector->namespace, id->namespace))
            return true;
    return false;
}

bool selector_matches_metadata(const Selector *selector, const Resource *resource) {
    return (!selector->labels ||
            label_selector_matches(selector->labels, node_at(resource->node, "metadata.labels"))) &&
           (!selector->annotations ||
            label_selector_matches(selector->annotations, resource_annotations(resource)));
}

/* An index is not made for the sake of a list that is short already. */
static void narrow(ResourceTable *set, IndexedField indexed, const char *word, Resources *shortest) {
    enum { SHORT_ENOUGH = 4 };
    Resources found = shortest->len > SHORT_ENOUGH ? resources_with(set, indexed, word) : *shortest;
    if (found.len < shortest->len)
        *shortest = found;
}

Resources selector_candidates(const Selector *selector, ResourceTable *set) {
    enum { STEPS_PER_CANDIDATE = 8 };
    Resources shortest = set->all;
    narrow(set, INDEX_NAME, pattern_literal(&selector->name), &shortest);
    narrow(set, INDEX_KIND, pattern_literal(&selector->kind), &shortest);
    narrow(set, INDEX_NAMESPACE, pattern_literal(&selector->namespace), &shortest);
    vec_each (word, label_selector_needs(selector->labels))
        narrow(set, INDEX_LABEL, word, &shortest);
    vec_each (word, label_selector_needs(selector->annotations))
        narrow(set, INDEX_ANNOTATION, word, &shortest);
    attempt_steps(STEPS_PER_CANDIDATE * shortest.len);
    return shortest;
}

static bool matches_either(const SelectorPattern *pattern, const char *original, const char *present) {
    return pattern_matches(pattern, present) || (original != present && pattern_matches(pattern, original));
}

static bool matches_as_target(const Selector *selector, const Resource *resource) {
    const ResourceId *original = resource_original_id(resource), *present = &resource->id;
    return matches_either(&selector->name, original->name, present->name) &&
           matches_either(&selector->namespace, original->scope, present->scope) &&
           matches_gvk(selector, present->gvk);
}

bool selector_select(ResourceTable *set, const Node *spec, Resources *selected, Error *err) {
    Selector selector = {0};
    if (!selector_compile_id(set->arena, spec, &selector, err))
        return false;
    *selected = (Resources){0};
    /* A bad label selector is no error until an object gets as far as being tested by it. */
    bool whole = selector_compile_metadata(set->arena, spec, &selector, err);
    if (!whole)
        selector.labels = selector.annotations = NULL;
    Resources candidates = selector_candidates(&selector, set);
    vec_each (resource, &candidates) {
        if (!resource->node || !matches_as_target(&selector, resource))
            continue;
        if (!whole)
            return false;
        if (selector_matches_metadata(&selector, resource))
            vec_push(set->arena, selected, resource);
    }
    return true;
}

#define SPECIAL "\\.+*?()|[]{}^$"

/* Returns the longest literal text that a match must contain. `text` has no alternatives. */
static const char *required_text(Arena *arena, const char *text) {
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

/* Understands a|b, and one group of alternatives as in x-(a|b)-y. For anything more it returns none. */
static Strings find_required_texts(Arena *arena, const char *text) {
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
    Strings required_texts = str_split(arena, text, '|');
    vec_each_ref (required, &required_texts)
        *required = required_text(arena, str_concat(arena, WORDS(head, *required, tail)));
    return required_texts;
}

bool pattern_compile(Arena *arena, const char *text, Location at, SelectorPattern *pattern, Error *err) {
    *pattern = (SelectorPattern){.text = text};
    if (!strpbrk(text, SPECIAL))
        return true;
    pattern->regex = regex_compile(arena, str_format(arena, "^(?:%s)$", text), at, err);
    pattern->required_texts = find_required_texts(arena, text);
    return pattern->regex != NULL;
}

bool pattern_matches(const SelectorPattern *pattern, const char *text) {
    if (!pattern->regex)
        return !*pattern->text || str_eq(pattern->text, text);
    bool may_match = pattern->required_texts.len == 0;
    vec_each (required, &pattern->required_texts)
        may_match = may_match || strstr(text, required);
    return may_match && regex_matches(pattern->regex, text);
}

const char *pattern_literal(const SelectorPattern *pattern) {
    return pattern->regex ? "" : pattern->text;
}
