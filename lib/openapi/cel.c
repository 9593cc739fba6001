/* Evaluates as it parses, so it builds no tree. Both sides of && and || are always read. */
#include "openapi/cel.h"

#include <ctype.h>

#include "base/attempt.h"
#include "openapi/compare.h"

enum { MOST_STEPS = 100000, DEEPEST = 40, LONGEST_WORD = 256, STEPS_PER_EXPRESSION = 32 };

typedef enum { CEL_UNKNOWN, CEL_ABSENT, CEL_BOOL, CEL_NUMBER, CEL_STRING, CEL_DECODED, CEL_TREE } ValueKind;

typedef struct {
    ValueKind kind;
    double number; /* a boolean is 0 or 1 */
    Bytes text;
    const Node *node; /* a list or a map */
    const Schema *schema;
} Value;

typedef struct Binding Binding;
struct Binding {
    const Binding *outer;
    Bytes name;
    Value value;
};

typedef struct {
    SchemaWalk *walk;
    const char *at;
    const Binding *bindings;
    int steps, depth;
    bool lost; /* it met syntax that it does not know, or a limit */
} Reader;

static const Value unknown = {0};

static Value expression(Reader *reader);

static Value boolean(bool truth) {
    return (Value){.kind = CEL_BOOL, .number = truth};
}

static bool is_bool(Value value, bool truth) {
    return value.kind == CEL_BOOL && (value.number != 0) == truth;
}

static bool is_known(Value value) {
    return value.kind > CEL_ABSENT;
}

static Value value_of(const SchemaWalk *walk, const Node *node, const Schema *schema) {
    Node storage;
    Value value = {.schema = schema};
    attempt_steps(1);
    if (node_is_nil(node) && !(node = schema_default(walk->tables, schema, &storage)))
        value.kind = schema && (schema->flags & SCHEMA_ASSIGNED) ? CEL_UNKNOWN : CEL_ABSENT;
    else if (is_opaque(walk, node))
        value.kind = CEL_UNKNOWN;
    else if (node->kind == NODE_BOOL)
        value = boolean(node_true(node, ""));
    else if (node_number(node, &value.number))
        value.kind = CEL_NUMBER;
    else if (is_string(node))
        value = (Value){.kind = schema_is_decoded(schema) ? CEL_DECODED : CEL_STRING,
                        .text = bytes_of(node->text)};
    else if (!node_is_scalar(node))
        value = (Value){.kind = CEL_TREE, .node = node, .schema = schema};
    return value;
}

/* Tokens. */

static Value give_up(Reader *reader) {
    reader->lost = true;
    reader->at = "";
    return unknown;
}

static char peek(Reader *reader) {
    reader->at += strspn(reader->at, " \t\r\n");
    return *reader->at;
}

static bool take(Reader *reader, const char *token) {
    bool found = peek(reader) == *token && str_starts(reader->at, token);
    reader->at += found ? strlen(token) : 0;
    return found;
}

static void expect(Reader *reader, const char *token) {
    if (!take(reader, token))
        give_up(reader);
}

static Bytes read_name(Reader *reader) {
    peek(reader);
    Bytes name = {reader->at, 0};
    while (isalnum((unsigned char)name.data[name.len]) || name.data[name.len] == '_')
        name.len++;
    reader->at += name.len;
    if (!name.len)
        give_up(reader);
    return name;
}

static bool same_text(Bytes a, Bytes b) {
    return a.len == b.len && memcmp(a.data, b.data, a.len) == 0;
}

static bool is_word(Bytes name, const char *word) {
    return same_text(name, bytes_of(word));
}

static bool terminate(Bytes text, char copy[LONGEST_WORD]) {
    if (text.len >= LONGEST_WORD)
        return false;
    *(char *)mempcpy(copy, text.data, text.len) = '\0';
    return true;
}

/* Operations. */

static Value negation(Value value) {
    return value.kind == CEL_BOOL ? boolean(!value.number) : unknown;
}

/* `a || b` if `decisive` is true, `a && b` if it is false. */
static Value either(Value a, Value b, bool decisive) {
    if (is_bool(a, decisive) || is_bool(b, decisive))
        return boolean(decisive);
    return a.kind == CEL_BOOL && b.kind == CEL_BOOL ? a : unknown;
}

static Value equality(const SchemaWalk *walk, Value a, Value b) {
    if (a.kind != b.kind || !is_known(a))
        return unknown;
    if (a.kind == CEL_DECODED)
        return same_text(a.text, b.text) ? boolean(true) : unknown;
    if (a.kind != CEL_TREE)
        return boolean(a.kind == CEL_STRING ? same_text(a.text, b.text) : a.number == b.number);
    Likeness likeness =
        compare_values(walk, a.node, &(SchemaPlace){.node = b.node, .schema = b.schema}, NULL).likeness;
    return likeness == VALUES_UNSURE ? unknown : boolean(likeness == VALUES_SAME);
}

static Value field_of(const SchemaWalk *walk, Value map, Bytes name) {
    char key[LONGEST_WORD];
    /* Two underscores escape a character or a keyword. */
    if (!node_is(map.node, NODE_MAP) || !terminate(name, key) || strstr(key, "__") ||
        has_opaque_keys(walk, map.node))
        return unknown;
    /* The status of an object is in the cluster, not in git. */
    if (str_eq(key, "status") && node_get(map.node, "apiVersion"))
        return unknown;
    return value_of(walk, node_get(map.node, key), schema_field(walk->tables, map.schema, key));
}

static Value item_of(const SchemaWalk *walk, Value list, size_t index) {
    return value_of(walk, node_items(list.node)->items[index], schema_element(walk->tables, list.schema));
}

static Value size_of(Value value) {
    size_t size;
    Node text = {.kind = NODE_STRING, .text = value.text.data, .text_len = value.text.len};
    bool has_defaults = node_is(value.node, NODE_MAP) && value.schema && value.schema->properties.count;
    if (has_defaults || !value_size(value.kind == CEL_STRING ? &text : value.node, &size))
        return unknown;
    return (Value){.kind = CEL_NUMBER, .number = (double)size};
}

static Value test_string(SchemaWalk *walk, Bytes method, Bytes text, Bytes part) {
    char pattern[LONGEST_WORD], subject[LONGEST_WORD];
    if (is_word(method, "contains"))
        return boolean(memmem(text.data, text.len, part.data, part.len));
    if (is_word(method, "startsWith"))
        return boolean(text.len >= part.len && same_text((Bytes){text.data, part.len}, part));
    if (is_word(method, "endsWith"))
        return boolean(text.len >= part.len &&
                       same_text((Bytes){text.data + text.len - part.len, part.len}, part));
    if (!is_word(method, "matches") || !terminate(part, pattern) || !terminate(text, subject))
        return unknown;
    const Regex *regex = walk_pattern(walk, pattern);
    return regex ? boolean(regex_matches(regex, subject)) : unknown;
}

/* Grammar, from the tightest binding to the loosest. */

static Value string_literal(Reader *reader, bool raw) {
    const char *quote = *reader->at == '"' ? "\"\"\"" : "'''";
    quote += str_starts(reader->at, quote) ? 0 : 2;
    const char *start = reader->at + strlen(quote), *end = start;
    bool escapes = false;
    for (; *end && !str_starts(end, quote); end++) {
        if (*end == '\\' && !raw && end[1]) {
            escapes = true;
            end++;
        }
    }
    if (!*end)
        return give_up(reader);
    reader->at = end + strlen(quote);
    return escapes ? unknown : (Value){.kind = CEL_STRING, .text = {start, end - start}};
}

/* Reads up to the closing bracket, and returns the argument if there is just one. */
static Value arguments(Reader *reader, const char *closing) {
    if (take(reader, closing))
        return unknown;
    Value only = expression(reader);
    while (take(reader, ",")) {
        expression(reader);
        only = unknown;
    }
    expect(reader, closing);
    return only;
}

static Value named(Reader *reader) {
    Bytes name = read_name(reader);
    if (is_word(name, "r") && (*reader->at == '"' || *reader->at == '\''))
        return string_literal(reader, true);
    if (take(reader, "(")) {
        Value argument = arguments(reader, ")");
        if (is_word(name, "has") && argument.kind != CEL_UNKNOWN)
            return boolean(is_known(argument));
        return is_word(name, "size") ? size_of(argument) : unknown;
    }
    if (is_word(name, "true") || is_word(name, "false"))
        return boolean(is_word(name, "true"));
    for (const Binding *binding = reader->bindings; binding; binding = binding->outer) {
        if (same_text(binding->name, name))
            return binding->value;
    }
    return unknown;
}

static Value primary(Reader *reader) {
    char next = peek(reader);
    if (next == '"' || next == '\'')
        return string_literal(reader, false);
    if (take(reader, "("))
        return arguments(reader, ")");
    if (take(reader, "[")) {
        arguments(reader, "]");
        return unknown;
    }
    if (!isdigit((unsigned char)next) && !(next == '-' && isdigit((unsigned char)reader->at[1])))
        return named(reader);
    char *end;
    Value number = {.kind = CEL_NUMBER, .number = strtod(reader->at, &end)};
    reader->at = end;
    return number;
}

static Value body_with(Reader *reader, const char *body, Binding binding) {
    reader->at = reader->lost ? "" : body;
    reader->bindings = &binding;
    Value result = expression(reader);
    reader->bindings = binding.outer;
    return result;
}

/* The body is read once for each entry, and once more to find its end. */
static Value quantifier(Reader *reader, Bytes method, Value list) {
    Binding binding = {reader->bindings, read_name(reader), unknown};
    expect(reader, ",");
    const char *body = reader->at;
    size_t count = node_items(list.node)->len, held = 0, open = 0;
    for (size_t i = 0; i < count && !reader->lost; i++) {
        Value result =
            body_with(reader, body, (Binding){binding.outer, binding.name, item_of(reader->walk, list, i)});
        held += is_bool(result, true);
        open += result.kind != CEL_BOOL;
    }
    body_with(reader, body, binding);
    expect(reader, ")");
    size_t least = is_word(method, "all") ? count : 1, most = is_word(method, "exists_one") ? 1 : count;
    if (!node_is(list.node, NODE_LIST))
        return unknown;
    if (held > most || held + open < least)
        return boolean(false);
    return held >= least && held + open <= most ? boolean(true) : unknown;
}

static Value method_call(Reader *reader, Bytes method, Value target) {
    if (is_word(method, "all") || is_word(method, "exists") || is_word(method, "exists_one"))
        return quantifier(reader, method, target);
    Value argument = arguments(reader, ")");
    if (is_word(method, "size"))
        return size_of(target);
    if (target.kind == CEL_STRING && argument.kind == CEL_STRING)
        return test_string(reader->walk, method, target.text, argument.text);
    return unknown;
}

static Value subscript(const SchemaWalk *walk, Value target, Value index) {
    if (index.kind == CEL_STRING)
        return field_of(walk, target, index.text);
    bool inside = index.number >= 0 && index.number < (double)node_items(target.node)->len;
    return index.kind == CEL_NUMBER && inside ? item_of(walk, target, (size_t)index.number) : unknown;
}

static Value operand(Reader *reader) {
    size_t negations = 0;
    while (take(reader, "!"))
        negations++;
    Value value = primary(reader);
    while (peek(reader) == '.' || peek(reader) == '[') {
        if (*reader->at++ == '[') {
            value = subscript(reader->walk, value, arguments(reader, "]"));
            continue;
        }
        Bytes name = read_name(reader);
        value = take(reader, "(") ? method_call(reader, name, value) : field_of(reader->walk, value, name);
    }
    while (negations--)
        value = negation(value);
    return value;
}

static Value sum(Reader *reader) {
    Value total = operand(reader);
    while (take(reader, "+")) {
        Value term = operand(reader);
        bool numbers = total.kind == CEL_NUMBER && term.kind == CEL_NUMBER;
        total = numbers ? (Value){.kind = CEL_NUMBER, .number = total.number + term.number} : unknown;
    }
    return total;
}

static Value membership(Reader *reader, Value wanted) {
    Value found = boolean(false);
    if (take(reader, "[")) {
        do
            found = either(found, equality(reader->walk, wanted, expression(reader)), true);
        while (take(reader, ","));
        expect(reader, "]");
        return found;
    }
    Value among = sum(reader);
    if (!node_is(among.node, NODE_LIST)) {
        Value entry = wanted.kind == CEL_STRING ? field_of(reader->walk, among, wanted.text) : unknown;
        return entry.kind == CEL_UNKNOWN ? unknown : boolean(is_known(entry));
    }
    for (size_t i = 0; i < among.node->list.len; i++)
        found = either(found, equality(reader->walk, wanted, item_of(reader->walk, among, i)), true);
    return found;
}

static Value less(Value a, Value b) {
    return a.kind == CEL_NUMBER && b.kind == CEL_NUMBER ? boolean(a.number < b.number) : unknown;
}

static Value relation(Reader *reader) {
    Value left = sum(reader);
    if (take(reader, "=="))
        return equality(reader->walk, left, sum(reader));
    if (take(reader, "!="))
        return negation(equality(reader->walk, left, sum(reader)));
    if (take(reader, "<="))
        return negation(less(sum(reader), left));
    if (take(reader, ">="))
        return negation(less(left, sum(reader)));
    if (take(reader, "<"))
        return less(left, sum(reader));
    if (take(reader, ">"))
        return less(sum(reader), left);
    return take(reader, "in") ? membership(reader, left) : left;
}

static Value conjunction(Reader *reader) {
    Value value = relation(reader);
    while (take(reader, "&&"))
        value = either(value, relation(reader), false);
    return value;
}

static Value expression(Reader *reader) {
    if (++reader->steps > MOST_STEPS || reader->depth == DEEPEST)
        return give_up(reader);
    attempt_steps(STEPS_PER_EXPRESSION);
    reader->depth++;
    Value value = conjunction(reader);
    while (take(reader, "||"))
        value = either(value, conjunction(reader), true);
    if (take(reader, "?")) {
        Value then = expression(reader);
        expect(reader, ":");
        Value otherwise = expression(reader);
        value = value.kind != CEL_BOOL ? unknown : value.number ? then : otherwise;
    }
    reader->depth--;
    return value;
}

void check_expression(SchemaWalk *walk, const SchemaPlace *place, const Node *old, const Constraint *rule) {
    const char *text = schema_text(walk->tables, rule->text);
    Binding before = {NULL, bytes_of("oldSelf"), old ? value_of(walk, old, place->schema) : unknown};
    Binding self = {&before, bytes_of("self"), value_of(walk, place->node, place->schema)};
    attempt_steps(strlen(text));
    Reader reader = {.walk = walk, .at = text, .bindings = &self};
    if (!is_bool(expression(&reader), false) || peek(&reader) || reader.lost)
        return;
    (void)complain_as(walk, old ? CAUSE_IMMUTABLE : CAUSE_VALUE, place,
                      str_format(walk->arena, "make this true of it: %s", text),
                      "breaks a rule of its kind: %s",
                      str_or(schema_text(walk->tables, rule->operand), text));
}
