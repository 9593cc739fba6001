#include "kustomize/selector.h"

static bool compile_pattern(Arena *arena, const Node *spec, const char *key, Pattern *pattern, Error *err) {
    *pattern = (Pattern){node_str(spec, key), NULL};
    if (!strpbrk(pattern->text, "\\.+*?()|[]{}^$"))
        return true;
    pattern->regex = regex_compile(arena, str_format(arena, "^(?:%s)$", pattern->text),
                                   node_location(node_get(spec, key)), err);
    return pattern->regex != NULL;
}

static bool pattern_matches(const Pattern *pattern, const char *text) {
    return pattern->regex ? regex_matches(pattern->regex, text)
                          : !*pattern->text || str_eq(pattern->text, text);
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
    const ResourceId *id;
    for (size_t n = 0; (id = resource_nth_id(resource, n)); n++)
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

Resources selector_candidates(const Selector *selector, ResourceSet *set) {
    return resources_named(set, selector->name.regex ? "" : selector->name.text);
}

static bool matches_as_target(const Selector *selector, const Resource *resource) {
    const ResourceId *original = resource_nth_id(resource, 0), *present = &resource->id;
    return matches_gvk(selector, present->gvk) &&
           (pattern_matches(&selector->namespace, original->scope) ||
            pattern_matches(&selector->namespace, present->scope)) &&
           (pattern_matches(&selector->name, original->name) ||
            pattern_matches(&selector->name, present->name));
}

bool selector_select(ResourceSet *set, const Node *spec, Resources *selected, Error *err) {
    Selector selector;
    if (!selector_compile_id(set->arena, spec, &selector, err))
        return false;
    *selected = (Resources){0};
    /* A bad label selector is no error until an object gets as far as being tested by it. */
    bool whole = false;
    Resources candidates = selector_candidates(&selector, set);
    vec_each (resource, &candidates) {
        if (!resource->node || !matches_as_target(&selector, resource))
            continue;
        if (!whole && !(whole = selector_compile_metadata(set->arena, spec, &selector, err)))
            return false;
        if (selector_matches_metadata(&selector, resource))
            vec_push(set->arena, selected, resource);
    }
    return true;
}
