#include <math.h>

#include "base/attempt.h"
#include "base/buf.h"
#include "openapi/invariants.h"
#include "openapi/rules.h"
#include "openapi/structure.h"
#include "openapi/unknown.h"
#include "syntax/format.h"
#include "syntax/quantity.h"

enum { STEPS_PER_NUMBER = 8 };

static SchemaPlace named_field(const SchemaWalk *walk, const SchemaPlace *place, uint32_t name) {
    return place_of_key(walk, place, schema_text(walk->tables, name));
}

/* A variable may turn out to be empty. */
static bool is_surely_set(const SchemaWalk *walk, const SchemaPlace *place) {
    return !is_zero(walk, place) && !is_opaque(walk, place->node);
}

static void check_required(SchemaWalk *walk, const SchemaPlace *place, const Constraint *constraint) {
    SchemaPlace field = named_field(walk, place, constraint->text);
    bool kept_null = field.node && !walk->native;
    if (is_unset(walk, &field) && !kept_null && !check_default(walk, &field, field.schema))
        complain_missing(walk, &field);
}

static void check_forbidden(SchemaWalk *walk, const SchemaPlace *place, const Constraint *constraint) {
    SchemaPlace field = named_field(walk, place, constraint->text);
    if (is_surely_set(walk, &field))
        complain(walk, &field, str_format(walk->arena, "remove %s", field.key), "may not be set");
}

static void check_at_least_one(SchemaWalk *walk, const SchemaPlace *place, const Constraint *constraint) {
    each_member (member, walk->tables, constraint->members) {
        SchemaPlace field = named_field(walk, place, member->name);
        if (!is_unset(walk, &field))
            return;
    }
    /* An unknown field is reported itself, and may be an alternative from a newer release. */
    vec_each (field, &place->node->map) {
        if (place->schema && !schema_field(walk->tables, place->schema, field.key))
            return;
    }
    complain(walk, place, "set one of them", "needs %s", member_names(walk, constraint->members));
}

static void check_at_most_one(SchemaWalk *walk, const SchemaPlace *place, const Constraint *constraint) {
    const char *first = NULL;
    vec_each_ref (field, &place->node->map) {
        SchemaPlace child = place_of_field(walk, place, field);
        if (!schema_member(walk->tables, constraint->members, field->key) || !is_surely_set(walk, &child))
            continue;
        if (first)
            complain(walk, &child, "remove one of the two", "may not be set together with %s", first);
        else
            first = field->key;
    }
}

static bool is_listed(const SchemaWalk *walk, const Node *node, Span members) {
    double number;
    if (node->kind == NODE_BOOL)
        return schema_member(walk->tables, members, node_true(node, "") ? "true" : "false");
    if (!node_number(node, &number))
        return schema_member(walk->tables, members, node->text);
    each_member (member, walk->tables, members) {
        attempt_steps(STEPS_PER_NUMBER);
        if (strtod(schema_text(walk->tables, member->name), NULL) == number)
            return true;
    }
    return false;
}

static void check_enum(SchemaWalk *walk, const SchemaPlace *place, const Constraint *constraint) {
    if (!node_text(place->node) || is_listed(walk, place->node, constraint->members))
        return;
    const char *meant = walk->trying ? NULL : nearest_member(walk, constraint->members, place->node->text);
    SchemaProblem *problem = complain_as(
        walk, CAUSE_VALUE, place,
        str_format(walk->arena, "set it to %s", meant ? meant : member_names(walk, constraint->members)),
        "must be %s, not %s", member_names(walk, constraint->members), shown(walk, place->node));
    if (problem && !meant && walk->age == SCHEMA_IS_OLDER)
        problem->doubt = walk->age_doubt;
    else if (problem && !meant && place->schema && (place->schema->flags & SCHEMA_EXTENSIBLE))
        problem->doubt = "It is valid if the cluster's CustomResourceDefinition was patched to allow it.";
}

/* How `value` breaks the bound, or NULL. */
static const char *broken_bound(const Constraint *constraint, double value) {
    double bound = constraint->number;
    switch (constraint->kind) {
    case CONSTRAINT_MINIMUM:
    case CONSTRAINT_MIN_SIZE:
        return value < bound ? "at least" : NULL;
    case CONSTRAINT_MAXIMUM:
    case CONSTRAINT_MAX_SIZE:
        return value > bound ? "at most" : NULL;
    case CONSTRAINT_ABOVE:
        return value <= bound ? "more than" : NULL;
    case CONSTRAINT_BELOW:
        return value >= bound ? "less than" : NULL;
    default:
        return bound > 0 && fabs(remainder(value, bound)) > 1e-9 * fabs(value) ? "a multiple of" : NULL;
    }
}

static void check_number(SchemaWalk *walk, const SchemaPlace *place, const Constraint *constraint) {
    double value;
    bool quantity = place->schema && place->schema->type == TYPE_QUANTITY;
    if (!(quantity ? quantity_of(place->node, &value) : node_number(place->node, &value)))
        return;
    const char *wanted = broken_bound(constraint, value);
    if (wanted)
        complain(walk, place, str_format(walk->arena, "make it %s %.15g", wanted, constraint->number),
                 "must be %s %.15g, not %s", wanted, constraint->number, shown(walk, place->node));
}

static void check_size(SchemaWalk *walk, const SchemaPlace *place, const Constraint *constraint) {
    size_t size;
    bool may_grow =
        constraint->kind == CONSTRAINT_MIN_SIZE && schema_has_defaults(walk->tables, place->schema);
    if (may_grow || !value_size(place->node, &size))
        return;
    const char *wanted = broken_bound(constraint, (double)size);
    bool one = constraint->number == 1;
    const char *unit =
        is_string(place->node) ? (one ? "character" : "characters") : (one ? "entry" : "entries");
    if (wanted)
        complain(walk, place, (double)size > constraint->number ? "shorten it" : "fill it in",
                 "must have %s %.15g %s", wanted, constraint->number, unit);
}

static void check_pattern(SchemaWalk *walk, const SchemaPlace *place, const Constraint *constraint) {
    const char *pattern = schema_text(walk->tables, constraint->text);
    const Regex *regex = walk_pattern(walk, pattern);
    if (!regex)
        walk->undecided++;
    else if (!regex_matches(regex, place->node->text))
        complain(walk, place, str_format(walk->arena, "write a value that matches %s", pattern),
                 "may not be %s", shown(walk, place->node));
}

void check_format(SchemaWalk *walk, const SchemaPlace *place, Format format) {
    if (!node_is(place->node, NODE_STRING) || is_opaque(walk, place->node) ||
        format_fits(format, place->node->text))
        return;
    if (walk->secret || format == FORMAT_BASE64)
        complain(walk, place, format_advice(format), "is not %s", format_name(format));
    else
        complain(walk, place, format_advice(format), "is not %s: %s", format_name(format),
                 shown(walk, place->node));
}

static void check_key_format(SchemaWalk *walk, const SchemaPlace *place, Format format) {
    vec_each_ref (field, &place->node->map) {
        if (format_fits(format, field->key) || text_is_opaque(walk, field->key))
            continue;
        SchemaPlace keys = *place;
        keys.at = place_of_field(walk, place, field).at;
        /* A stray line of an env file becomes a key. */
        const char *key = walk->secret ? "" : str_format(walk->arena, ": \"%s\"", field->key);
        complain(walk, &keys, format_advice(format), "has a key that is not %s%s", format_name(format), key);
    }
}

/* False if the entry has no key that git knows. */
static bool entry_key(const SchemaWalk *walk, const SchemaPlace *entry, Span fields, EntryKey *key) {
    *key = (EntryKey){.index = entry->index, .parts = {fields.count ? NULL : node_text(entry->node)}};
    bool known = key->parts[0] && !is_opaque(walk, entry->node);
    size_t count = 0;
    each_member (member, walk->tables, fields) {
        Node storage;
        SchemaPlace field = named_field(walk, entry, member->name);
        if (is_opaque(walk, field.node) || count == KEY_PARTS)
            return false;
        known |= !is_unset(walk, &field);
        const Node *value =
            is_unset(walk, &field) ? schema_default(walk->tables, field.schema, &storage) : field.node;
        key->parts[count++] = str_or(node_text(value), "");
    }
    return known;
}

static const char *key_phrase(const SchemaWalk *walk, const EntryKey *key, Span fields) {
    Buf out = buf_new(walk->arena);
    for (size_t i = 0; i < KEY_PARTS && key->parts[i]; i++) {
        const char *name =
            fields.count ? schema_text(walk->tables, walk->tables->members[fields.first + i].name) : "value";
        buf_printf(&out, "%s%s \"%s\"", i ? " and " : "", name, key->parts[i]);
    }
    return out.data;
}

static void check_unique(SchemaWalk *walk, const SchemaPlace *place, const Constraint *constraint) {
    Scratch *scratch = walk->scratch;
    keys_clear(scratch);
    for (size_t i = 0; place->node->list.len > 1 && i < place->node->list.len; i++) {
        EntryKey key;
        SchemaPlace entry = place_of_item(walk, place, i);
        if (entry_key(walk, &entry, constraint->members, &key))
            vec_push(scratch->arena, &scratch->keys, key);
    }
    keys_sort(scratch);
    for (size_t i = 1; i < scratch->keys.len; i++) {
        const EntryKey *key = &scratch->keys.items[i];
        if (!keys_equal(key - 1, key))
            continue;
        SchemaPlace entry = place_of_item(walk, place, key->index);
        complain(walk, &entry, "remove or change one of the two", "repeats the %s of an earlier entry",
                 key_phrase(walk, key, constraint->members));
    }
}

/* The fields that each branch requires, which is how most CRDs tell them apart. */
static const char *branch_fix(const SchemaWalk *walk, const Constraint *constraint) {
    Strings names = {0};
    each_member (member, walk->tables, constraint->members) {
        each_constraint (inner, walk->tables, schema_get(walk->tables, member->schema)) {
            if (inner->kind == CONSTRAINT_REQUIRED)
                strings_add(walk->arena, &names, schema_text(walk->tables, inner->text));
        }
    }
    if (!names.len)
        return "compare it with the CustomResourceDefinition's schema";
    return str_format(walk->arena,
                      "compare it with the CustomResourceDefinition's schema, which decides by %s",
                      str_join(walk->arena, &names, ", "));
}

static void check_branches(SchemaWalk *walk, const SchemaPlace *place, const Constraint *constraint) {
    size_t sure = 0, possible = 0;
    each_member (member, walk->tables, constraint->members) {
        SchemaWalk trial = walk_trial(walk);
        check_value(&trial, place, schema_get(walk->tables, member->schema));
        possible += !trial.failures;
        sure += !trial.failures && !trial.undecided;
    }
    walk->undecided += possible != sure;
    if (constraint->kind == CONSTRAINT_NONE_OF && sure)
        complain(walk, place, branch_fix(walk, constraint), "has a form that its schema forbids");
    else if (constraint->kind != CONSTRAINT_NONE_OF && !possible)
        complain(walk, place, branch_fix(walk, constraint), "has none of the forms that its schema allows");
    else if (constraint->kind == CONSTRAINT_ONE_OF && sure > 1)
        complain(walk, place, branch_fix(walk, constraint),
                 "mixes forms of which its schema allows only one");
}

static void check_condition(SchemaWalk *walk, const SchemaPlace *place, const Constraint *constraint) {
    Node storage;
    SchemaPlace field = named_field(walk, place, constraint->text);
    if (is_opaque(walk, field.node))
        return;
    if (is_unset(walk, &field))
        field.node = schema_default(walk->tables, field.schema, &storage);
    bool met = !is_zero(walk, &field);
    if (met && constraint->members.count)
        met = schema_member(walk->tables, constraint->members, node_str(field.node, ""));
    if (met != (constraint->kind == CONSTRAINT_WHEN))
        return;
    const Constraint *outer = walk->condition;
    walk->condition = constraint;
    check_value(walk, place, schema_get(walk->tables, constraint->operand));
    walk->condition = outer;
}

static void check_map_constraint(SchemaWalk *walk, const SchemaPlace *place, const Constraint *constraint) {
    switch (constraint->kind) {
    case CONSTRAINT_REQUIRED:
        check_required(walk, place, constraint);
        break;
    case CONSTRAINT_FORBIDDEN:
        check_forbidden(walk, place, constraint);
        break;
    case CONSTRAINT_AT_LEAST_ONE:
        check_at_least_one(walk, place, constraint);
        break;
    case CONSTRAINT_AT_MOST_ONE:
        check_at_most_one(walk, place, constraint);
        break;
    case CONSTRAINT_KEY_FORMAT:
        check_key_format(walk, place, constraint->operand);
        break;
    case CONSTRAINT_WHEN:
    case CONSTRAINT_UNLESS:
        check_condition(walk, place, constraint);
        break;
    default:
        break;
    }
}

static void check_constraint(SchemaWalk *walk, const SchemaPlace *place, const Constraint *constraint) {
    switch (constraint->kind) {
    case CONSTRAINT_ENUM:
        check_enum(walk, place, constraint);
        break;
    case CONSTRAINT_MINIMUM ... CONSTRAINT_MULTIPLE_OF:
        check_number(walk, place, constraint);
        break;
    case CONSTRAINT_MIN_SIZE:
    case CONSTRAINT_MAX_SIZE:
        check_size(walk, place, constraint);
        break;
    case CONSTRAINT_PATTERN:
        if (node_is(place->node, NODE_STRING))
            check_pattern(walk, place, constraint);
        break;
    case CONSTRAINT_FORMAT:
        check_format(walk, place, constraint->operand);
        break;
    case CONSTRAINT_UNIQUE:
        if (node_is(place->node, NODE_LIST))
            check_unique(walk, place, constraint);
        break;
    case CONSTRAINT_ALL_OF:
        each_member (member, walk->tables, constraint->members)
            check_value(walk, place, schema_get(walk->tables, member->schema));
        break;
    case CONSTRAINT_ANY_OF ... CONSTRAINT_NONE_OF:
        check_branches(walk, place, constraint);
        break;
    case CONSTRAINT_INVARIANT:
        check_invariant(walk, place, constraint->operand);
        break;
    case CONSTRAINT_EXPRESSION:
    case CONSTRAINT_OPTIONAL_TRANSITION:
        check_rule(walk, place, constraint);
        break;
    default:
        if (node_is(place->node, NODE_MAP))
            check_map_constraint(walk, place, constraint);
    }
}

void check_constraints(SchemaWalk *walk, const SchemaPlace *place, const Schema *applied) {
    each_constraint (constraint, walk->tables, applied) {
        attempt_steps(1);
        check_constraint(walk, place, constraint);
    }
}
