#include "openapi/walk.h"

#include <stdio.h>

#include "base/attempt.h"
#include "base/buf.h"

enum { MOST_PROBLEMS = 100, MOST_SHOWN = 80, LONGEST_STEP = 64, STEPS_PER_PLACE = 12 };

SchemaPlace place_of_field(const SchemaWalk *walk, const SchemaPlace *parent, const Field *field) {
    attempt_steps(STEPS_PER_PLACE);
    return (SchemaPlace){.parent = parent,
                         .key = field->key,
                         .node = field->value,
                         .schema = schema_field(walk->tables, parent->schema, field->key),
                         .at = field->line ? field_location(field) : parent->at};
}

SchemaPlace place_of_item(const SchemaWalk *walk, const SchemaPlace *parent, size_t index) {
    attempt_steps(STEPS_PER_PLACE);
    const Node *item = parent->node->list.items[index];
    return (SchemaPlace){.parent = parent,
                         .index = index,
                         .node = item,
                         .schema = schema_element(walk->tables, parent->schema),
                         .at = item->line ? node_location(item) : parent->at};
}

SchemaPlace place_of_key(const SchemaWalk *walk, const SchemaPlace *parent, const char *key) {
    const Field *field = node_field(parent->node, key);
    if (field)
        return place_of_field(walk, parent, field);
    attempt_steps(STEPS_PER_PLACE);
    return (SchemaPlace){.parent = parent,
                         .key = key,
                         .schema = schema_field(walk->tables, parent->schema, key),
                         .at = parent->at};
}

SchemaPlace place_at(const SchemaWalk *walk, const SchemaPlace *parent, const char *path) {
    SchemaPlace place = *parent;
    for (const char *rest = path; *rest;) {
        char key[LONGEST_STEP];
        size_t len = strcspn(rest, ".");
        snprintf(key, sizeof key, "%.*s", (int)len, rest);
        place = place_of_key(walk, &place, key);
        rest += len + (rest[len] == '.');
    }
    place.parent = parent;
    place.key = path;
    return place;
}

static void add_path(Buf *out, const SchemaPlace *place, bool indices) {
    if (!place->parent)
        return;
    add_path(out, place->parent, indices);
    if (place->key)
        buf_printf(out, "%s%s", out->len ? "." : "", place->key);
    else if (indices)
        buf_printf(out, "[%zu]", place->index);
}

char *place_path(Arena *arena, const SchemaPlace *place) {
    Buf out = buf_new(arena);
    add_path(&out, place, true);
    return out.data;
}

/* The renderer writes ${SOPS_HASH} for the part of a name that depends on encrypted content. */
bool text_is_opaque(const SchemaWalk *walk, const char *text) {
    return strstr(text, walk->variables ? "${" : "${SOPS_HASH}") || str_starts(text, "ENC[AES256_GCM,");
}

bool is_opaque(const SchemaWalk *walk, const Node *node) {
    return (node && node->marks & NODE_UNKNOWN) ||
           (node_is(node, NODE_STRING) && text_is_opaque(walk, node->text));
}

bool holds_opaque(const SchemaWalk *walk, const Node *node) {
    vec_each (item, node_items(node)) {
        if (holds_opaque(walk, item))
            return true;
    }
    vec_each (field, node_fields(node)) {
        if (text_is_opaque(walk, field.key) || holds_opaque(walk, field.value))
            return true;
    }
    return is_opaque(walk, node) || is_open(node);
}

bool has_opaque_keys(const SchemaWalk *walk, const Node *map) {
    vec_each (field, node_fields(map)) {
        if (text_is_opaque(walk, field.key))
            return true;
    }
    return is_opaque(walk, map) || is_open(map);
}

bool is_unset(const SchemaWalk *walk, const SchemaPlace *place) {
    const Node *node = place->node;
    if (node_is_nil(node) || !walk->native)
        return node_is_nil(node);
    if (node->kind == NODE_MAP)
        return !node->map.len && schema_element(walk->tables, place->schema);
    return node->kind == NODE_LIST ? !node->list.len : !*node->text;
}

bool is_zero(const SchemaWalk *walk, const SchemaPlace *place) {
    double number;
    if (is_unset(walk, place) || !walk->native)
        return is_unset(walk, place);
    if (place->node->kind == NODE_BOOL)
        return !node_true(place->node, "");
    return node_number(place->node, &number) && number == 0;
}

bool value_size(const Node *node, size_t *size) {
    *size = node_items(node)->len + node_fields(node)->len;
    if (!node_is(node, NODE_STRING))
        return node_is(node, NODE_LIST) || node_is(node, NODE_MAP);
    for (size_t i = 0; i < node->text_len; i++)
        *size += (node->text[i] & 0xC0) != 0x80;
    return true;
}

const char *shown(const SchemaWalk *walk, const Node *node) {
    if (walk->secret)
        return "its value";
    if (!node_text(node))
        return node_kind_name(node);
    const char *quote = is_string(node) ? "\"" : "";
    return str_format(walk->arena, "%s%.*s%s%s", quote, MOST_SHOWN, node->text,
                      strlen(node->text) > MOST_SHOWN ? "..." : "", quote);
}

const char *member_names(const SchemaWalk *walk, Span members) {
    Strings names = {0};
    each_member (member, walk->tables, members)
        vec_push(walk->arena, &names, str_or(schema_text(walk->tables, member->name), "\"\""));
    vec_push(walk->arena, &names, NULL);
    return str_alternatives(walk->arena, names.items);
}

const Regex *walk_pattern(SchemaWalk *walk, const char *pattern) {
    Scratch *scratch = walk->scratch;
    if (!map_has(&scratch->patterns, pattern)) {
        Error ignored = error_in(scratch->arena);
        map_put(scratch->arena, &scratch->patterns, str_copy(scratch->arena, pattern),
                regex_compile(scratch->arena, pattern, NOWHERE, &ignored));
    }
    return map_get(&scratch->patterns, pattern);
}

static int compare_parts(const void *left, const void *right) {
    const EntryKey *a = left, *b = right;
    int order = 0;
    for (size_t i = 0; i < KEY_PARTS && a->parts[i] && !order; i++)
        order = strcmp(a->parts[i], b->parts[i]);
    return order;
}

static int compare_keys(const void *left, const void *right) {
    const EntryKey *a = left, *b = right;
    int order = compare_parts(a, b);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

void keys_clear(Scratch *scratch) {
    scratch->keys.len = 0;
}

void keys_add(Scratch *scratch, const char *text) {
    vec_push(scratch->arena, &scratch->keys, (EntryKey){.parts = {text}});
}

void keys_sort(Scratch *scratch) {
    vec_sort(&scratch->keys, compare_keys);
}

bool keys_equal(const EntryKey *a, const EntryKey *b) {
    return compare_parts(a, b) == 0;
}

bool keys_contain(const Scratch *scratch, const char *text) {
    EntryKey wanted = {.parts = {text}};
    return scratch->keys.len &&
           bsearch(&wanted, scratch->keys.items, scratch->keys.len, sizeof wanted, compare_parts);
}

SchemaWalk walk_trial(const SchemaWalk *walk) {
    SchemaWalk trial = *walk;
    trial.trying = true;
    trial.failures = trial.undecided = 0;
    return trial;
}

bool walk_wants_problem(SchemaWalk *walk) {
    walk->failures++;
    return !walk->trying && walk->problems->len < MOST_PROBLEMS;
}

static const char *condition_phrase(const SchemaWalk *walk) {
    const Constraint *condition = walk->condition;
    if (!condition)
        return "";
    return str_format(walk->arena, " %s %s is %s", condition->kind == CONSTRAINT_WHEN ? "when" : "unless",
                      schema_text(walk->tables, condition->text),
                      condition->members.count ? member_names(walk, condition->members) : "set");
}

SchemaProblem *walk_add_problem(SchemaWalk *walk, Cause cause, const SchemaPlace *place, const char *fix,
                                const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *complaint = str_vformat(walk->arena, format, args);
    va_end(args);

    SchemaProblem problem = {
        .cause = cause, .at = place->at, .path = place_path(walk->arena, place), .fix = fix};
    problem.message =
        str_format(walk->arena, "%s %s%s", str_or(problem.path, "it"), complaint, condition_phrase(walk));
    Buf key = buf_new(walk->arena);
    add_path(&key, place, false);
    buf_printf(&key, " %s", complaint);
    problem.key = key.data;
    vec_push(walk->arena, walk->problems, problem);
    return &walk->problems->items[walk->problems->len - 1];
}
