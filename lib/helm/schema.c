/* values.schema.json: JSON Schema, drafts 4 to 2020-12.
 *
 * Values fit a schema, misfit it, or may do either: where they are unknown, where a reference leaves
 * the chart, or where a keyword is not checked here. Only a misfit fails a render. A complaint names
 * the place in the values and never the value, which may be secret. */
#include <math.h>

#include "base/attempt.h"
#include "base/json.h"
#include "base/regex.h"
#include "helm/contents.h"
#include "template/convert.h"
#include "template/format.h"

/* Deeper than this, references are taken to go round in a circle. */
enum { DEEPEST = 500, STEPS_PER_KEYWORD = 4 };

/* In this order, so that "all of" is the least and "any of" the greatest. */
typedef enum { MISFITS, MAY_FIT, FITS } Fit;

/* The way down to a value, from below. */
typedef struct Trail {
    const struct Trail *up;
    const char *key; /* NULL for an item */
    size_t index;
} Trail;

typedef struct {
    Arena *arena;
    HelmContents *contents;
    HelmRendering *rendering;
    json_t *resource;  /* what "#" refers to */
    bool old_draft;    /* up to 7: beside $ref, other keywords do not count */
    int depth, trying; /* within anyOf and its like, a misfit is no complaint */
    const char *complaint;
} Checker;

static Fit check(Checker *checker, json_t *schema, TemplateValue value, const Trail *trail);

static Fit both(Fit a, Fit b) {
    return a < b ? a : b;
}

static const char *trail_text(Arena *arena, const Trail *trail) {
    if (!trail)
        return "";
    return trail->key
               ? str_format(arena, "%s%s%s", trail_text(arena, trail->up), trail->up ? "." : "", trail->key)
               : str_format(arena, "%s[%zu]", trail_text(arena, trail->up), trail->index);
}

static Fit demand(Checker *checker, bool holds, const Trail *trail, const char *fault, const char *detail) {
    if (!holds && !checker->trying && !checker->complaint)
        checker->complaint =
            str_format(checker->arena, "%s %s%s", str_or(trail_text(checker->arena, trail), "the top level"),
                       fault, detail);
    return holds ? FITS : MISFITS;
}

static Fit try(Checker *checker, json_t *schema, TemplateValue value, const Trail *trail) {
    checker->trying++;
    Fit fit = check(checker, schema, value, trail);
    checker->trying--;
    return fit;
}

static bool is_of_type(TemplateValue value, const char *type) {
    static const char *const names[] = {"null", "boolean", "number", "number", "string", "array", "object"};
    return str_eq(type, names[value.kind]) ||
           (str_eq(type, "integer") && value.kind == VALUE_FLOAT && value.number == floor(value.number));
}

static Fit check_type(Checker *checker, json_t *types, TemplateValue value, const Trail *trail) {
    bool fits = is_of_type(value, json_string_value(types));
    for (size_t i = 0; i < json_array_size(types); i++)
        fits |= is_of_type(value, json_string_value(json_array_get(types, i)));
    return demand(checker, fits, trail, "is not of the type ",
                  str_or(json_string_value(types), "that is asked for"));
}

static Fit check_choices(Checker *checker, json_t *choices, bool single, TemplateValue value,
                         const Trail *trail) {
    if (value_all_marks(value) & MARKS_OF_DOUBT)
        return MAY_FIT;
    bool found = false;
    for (size_t i = 0; !found && i < (single ? 1 : json_array_size(choices)); i++)
        found =
            value_equal(value, value_of_json(checker->arena, single ? choices : json_array_get(choices, i)));
    return demand(checker, found, trail, "is none of the values that are allowed", "");
}

static Fit matches(Checker *checker, const char *pattern, const char *text) {
    HelmContents *contents = checker->contents;
    Error err = error_in(checker->arena);
    if (!pattern)
        return MAY_FIT;
    if (!map_has(&contents->patterns, pattern))
        map_put(contents->arena, &contents->patterns, pattern,
                regex_compile(contents->arena, pattern, (Location){contents->schema_file.entry->origin, 0},
                              &err));
    const Regex *regex = map_get(&contents->patterns, pattern);
    return !regex ? MAY_FIT : regex_matches(regex, text) ? FITS : MISFITS;
}

/* The subschema that has this $id or $anchor. */
static json_t *find_named(json_t *schema, const char *name, int depth) {
    const char *key, *anchor = json_string_value(json_object_get(schema, "$anchor"));
    attempt_steps(STEPS_PER_KEYWORD);
    if (str_eq(json_string_value(json_object_get(schema, "$id")), name) ||
        (anchor && str_eq(anchor, str_after(name, "#"))))
        return schema;
    json_t *inner, *found = NULL;
    for (size_t i = 0; !found && i < json_array_size(schema); i++)
        found = find_named(json_array_get(schema, i), name, depth + 1);
    json_object_foreach(schema, key, inner) if (!found && depth < DEEPEST) found =
        find_named(inner, name, depth + 1);
    return found;
}

static json_t *follow_pointer(Arena *arena, json_t *at, const char *pointer) {
    Strings keys = str_split(arena, pointer, '/');
    for (size_t i = 1; i < keys.len; i++) {
        const char *key = keys.items[i];
        int64_t index;
        if (strchr(key, '~'))
            key = str_replace(arena, str_replace(arena, key, "~1", "/"), "~0", "~");
        at = json_is_array(at) && str_to_int(key, &index) ? json_array_get(at, (size_t)index)
                                                          : json_object_get(at, key);
    }
    return at;
}

static Fit check_reference(Checker *checker, const char *reference, TemplateValue value, const Trail *trail) {
    const char *fragment = strchrnul(reference, '#');
    json_t *outer = checker->resource, *resource = outer;
    if (fragment > reference) {
        const char *document = str_copy_n(checker->arena, reference, (size_t)(fragment - reference));
        attempt_steps(checker->rendering->unfollowed.len);
        if (strings_contain(&checker->rendering->unfollowed, document))
            return MAY_FIT;
        if (!(resource = find_named(checker->contents->schema, document, 0))) {
            vec_push(checker->arena, &checker->rendering->unfollowed, document);
            return MAY_FIT;
        }
    }
    json_t *target = *fragment && fragment[1] && fragment[1] != '/'
                         ? find_named(resource, fragment, 0)
                         : follow_pointer(checker->arena, resource, fragment);
    checker->resource = resource;
    Fit fit = target ? check(checker, target, value, trail) : MAY_FIT;
    checker->resource = outer;
    return fit;
}

/* anyOf and oneOf. */
static Fit check_alternatives(Checker *checker, json_t *choices, bool only_one, TemplateValue value,
                              const Trail *trail) {
    size_t counts[FITS + 1] = {0};
    for (size_t i = 0; i < json_array_size(choices) && (only_one || !counts[FITS]); i++)
        counts[try(checker, json_array_get(choices, i), value, trail)]++;
    if (counts[FITS] > 1)
        return demand(checker, false, trail, "fits more than one of the forms that are allowed", "");
    if (counts[MAY_FIT] && (only_one || !counts[FITS]))
        return MAY_FIT;
    return demand(checker, counts[FITS], trail, "fits none of the forms that are allowed", "");
}

static Fit check_condition(Checker *checker, json_t *schema, TemplateValue value, const Trail *trail) {
    Fit condition = try(checker, json_object_get(schema, "if"), value, trail);
    json_t *branch = json_object_get(schema, condition == FITS ? "then" : "else");
    return condition == MAY_FIT ? MAY_FIT : check(checker, branch, value, trail);
}

static Fit check_required(Checker *checker, json_t *names, TemplateValue map, const Trail *trail) {
    Fit fit = FITS;
    for (size_t i = 0; fit && i < json_array_size(names); i++) {
        const char *name = str_or(json_string_value(json_array_get(names, i)), "");
        attempt_steps(1);
        if (!dict_find(map.dict, dict_key(bytes_of(name))))
            fit =
                map.dict->marks & MARK_OPEN ? MAY_FIT : demand(checker, false, trail, "lacks the key ", name);
    }
    return fit;
}

static Fit check_dependencies(Checker *checker, json_t *all, TemplateValue map, const Trail *trail) {
    Fit fit = FITS;
    const char *key;
    json_t *needs;
    attempt_steps(json_object_size(all));
    json_object_foreach(all, key, needs) if (dict_find(map.dict, dict_key(bytes_of(key)))) fit =
        both(fit, json_is_array(needs) ? check_required(checker, needs, map, trail)
                                       : check(checker, needs, map, trail));
    return fit;
}

static Fit check_entries(Checker *checker, json_t *schema, TemplateValue map, const Trail *trail) {
    json_t *named = json_object_get(schema, "properties"),
           *patterns = json_object_get(schema, "patternProperties"),
           *others = json_object_get(schema, "additionalProperties"),
           *names = json_object_get(schema, "propertyNames"), *inner;
    Fit fit = map.dict->marks & MARK_OPEN ? MAY_FIT : FITS;
    for (size_t i = 0; fit && (named || patterns || others || names) && i < map.dict->len; i++) {
        TemplateDictEntry entry = map.dict->items[i];
        Trail here = {trail, entry.key.text, 0};
        json_t *own = json_object_get(named, entry.key.text);
        Fit covered = own ? FITS : MISFITS;
        const char *pattern;
        fit = both(fit, both(check(checker, own, entry.value, &here),
                             check(checker, names, dict_key_value(entry.key), &here)));
        json_object_foreach(patterns, pattern, inner) {
            Fit match = matches(checker, pattern, entry.key.text);
            covered = match > covered ? match : covered;
            fit = both(fit, match == FITS ? check(checker, inner, entry.value, &here)
                            : match       ? MAY_FIT
                                          : FITS);
        }
        if (!covered)
            fit = both(fit, check(checker, others, entry.value, &here));
    }
    return fit;
}

static Fit check_items(Checker *checker, json_t *schema, TemplateValue list, const Trail *trail) {
    json_t *rest = json_object_get(schema, "items"),
           *first = checker->old_draft ? NULL : json_object_get(schema, "prefixItems");
    if (json_is_array(rest)) {
        first = rest;
        rest = json_object_get(schema, "additionalItems");
    }
    Fit fit = FITS;
    for (size_t i = 0; fit && (first || rest) && i < list.len; i++)
        fit = both(fit, check(checker, i < json_array_size(first) ? json_array_get(first, i) : rest,
                              list.items[i], &(Trail){trail, NULL, i}));
    return fit;
}

static Fit check_unique(Checker *checker, TemplateValue list, const Trail *trail) {
    if (value_all_marks(list) & MARKS_OF_DOUBT)
        return MAY_FIT;
    for (size_t i = 0; i < list.len; i++)
        for (size_t j = 0; j < i; j++)
            if (value_equal(list.items[i], list.items[j]))
                return demand(checker, false, trail, "holds an item twice", "");
    return FITS;
}

static Fit check_contains(Checker *checker, json_t *schema, TemplateValue list, const Trail *trail) {
    Fit best =
        json_object_get(schema, "minContains") || json_object_get(schema, "maxContains") ? MAY_FIT : MISFITS;
    for (size_t i = 0; !best && i < list.len; i++)
        best = try(checker, json_object_get(schema, "contains"), list.items[i], trail);
    return best ? best : demand(checker, false, trail, "lacks an item that it has to contain", "");
}

/* What a keyword such as minLength measures; NAN if it does not apply to the value. */
static double measure(const char *keyword, TemplateValue value) {
    const char *what = keyword + strlen("min");
    if (str_eq(what, "Length") && value.kind == VALUE_STRING) {
        size_t runes = 0;
        uint32_t rune;
        attempt_steps(value.len / 8);
        for (size_t at = 0; at < value.len; runes++)
            at += rune_at(value_bytes(value), at, &rune);
        return (double)runes;
    }
    if (value.kind == VALUE_FLOAT)
        return str_ends(keyword, "imum") ? value.number : NAN;
    bool counts = value.kind == VALUE_LIST ? str_eq(what, "Items")
                                           : value.kind == VALUE_MAP && str_eq(what, "Properties");
    return counts && !(value_marks(value) & MARK_OPEN) ? (double)value_len(value) : NAN;
}

static Fit check_bound(Checker *checker, const char *keyword, json_t *bound, TemplateValue value,
                       const Trail *trail) {
    double size = measure(keyword, value), limit = json_number_value(bound);
    if (!json_is_number(bound))
        return MAY_FIT;
    bool passes = strstr(keyword, "in") ? size < limit : size > limit;
    return demand(checker, !passes && !(*keyword == 'e' && size == limit), trail, "is beyond its ", keyword);
}

static Fit check_keyword(Checker *checker, json_t *schema, const char *keyword, json_t *operand,
                         TemplateValue value, const Trail *trail) {
    Fit fit = FITS;
    if (str_eq(keyword, "type"))
        return check_type(checker, operand, value, trail);
    if (str_eq(keyword, "enum") || str_eq(keyword, "const"))
        return check_choices(checker, operand, *keyword == 'c', value, trail);
    if (str_eq(keyword, "anyOf") || str_eq(keyword, "oneOf"))
        return check_alternatives(checker, operand, *keyword == 'o', value, trail);
    if (str_eq(keyword, "if"))
        return check_condition(checker, schema, value, trail);
    if (str_eq(keyword, "not"))
        return (fit = try(checker, operand, value, trail)) == MAY_FIT
                   ? fit
                   : demand(checker, !fit, trail, "has a form that is forbidden", "");
    if (str_eq(keyword, "pattern") && value.kind == VALUE_STRING)
        return (fit = matches(checker, json_string_value(operand), value.text))
                   ? fit
                   : demand(checker, false, trail, "does not match ", json_string_value(operand));
    if (str_eq(keyword, "required") && value.kind == VALUE_MAP)
        return check_required(checker, operand, value, trail);
    if (value.kind == VALUE_MAP &&
        (str_eq(keyword, "dependencies") || (!checker->old_draft && str_starts(keyword, "dependent"))))
        return check_dependencies(checker, operand, value, trail);
    if (str_eq(keyword, "uniqueItems") && value.kind == VALUE_LIST && json_is_true(operand))
        return check_unique(checker, value, trail);
    if (str_eq(keyword, "contains") && value.kind == VALUE_LIST)
        return check_contains(checker, schema, value, trail);
    if (str_starts(keyword, "min") || str_starts(keyword, "max") || str_starts(keyword, "exclusiveM"))
        return check_bound(checker, keyword, operand, value, trail);
    if (str_eq(keyword, "multipleOf") && value.kind == VALUE_FLOAT) {
        double step = json_number_value(operand);
        return step < 1 || step != floor(step)
                   ? MAY_FIT
                   : demand(checker, fmod(value.number, step) == 0, trail, "is no multiple of its step", "");
    }
    for (size_t i = 0; str_eq(keyword, "allOf") && fit && i < json_array_size(operand); i++)
        fit = both(fit, check(checker, json_array_get(operand, i), value, trail));
    bool unchecked = str_starts(keyword, "unevaluated") || str_eq(keyword, "$dynamicRef") ||
                     str_eq(keyword, "$recursiveRef") ||
                     (str_eq(keyword, "format") && value.kind == VALUE_STRING);
    return unchecked ? MAY_FIT : fit;
}

static Fit check_keywords(Checker *checker, json_t *schema, TemplateValue value, const Trail *trail) {
    const char *keyword, *reference = json_string_value(json_object_get(schema, "$ref"));
    Fit fit = reference ? check_reference(checker, reference, value, trail) : FITS;
    if (reference && checker->old_draft)
        return fit;
    json_t *operand;
    json_object_foreach(schema, keyword, operand) if (fit) fit =
        both(fit, check_keyword(checker, schema, keyword, operand, value, trail));
    if (fit && value.kind >= VALUE_LIST)
        fit =
            both(fit, (value.kind == VALUE_MAP ? check_entries : check_items)(checker, schema, value, trail));
    return fit;
}

/* A NULL schema allows everything. */
static Fit check(Checker *checker, json_t *schema, TemplateValue value, const Trail *trail) {
    attempt_steps(STEPS_PER_KEYWORD * (1 + json_object_size(schema)));
    if (!schema)
        return FITS;
    if (value.marks & MARKS_OF_DOUBT || checker->depth == DEEPEST)
        return MAY_FIT;
    if (!json_is_object(schema))
        return demand(checker, !json_is_false(schema), trail, "is not allowed", "");
    json_t *resource = checker->resource;
    const char *id = json_string_value(json_object_get(schema, "$id"));
    if (id && *id && *id != '#')
        checker->resource = schema;
    checker->depth++;
    Fit fit = check_keywords(checker, schema, value, trail);
    checker->depth--;
    checker->resource = resource;
    return fit;
}

static bool check_chart(Arena *arena, const HelmPart *part, TemplateValue values, HelmRendering *rendering,
                        Error *err) {
    HelmContents *contents = part->chart->contents;
    Location at = {contents->schema_file.entry->origin, 0};
    attempt_progress(at.file);
    if (!helm_read_schema(contents, err))
        return false;
    const char *draft = str_or(json_string_value(json_object_get(contents->schema, "$schema")), "");
    Checker checker = {.arena = arena,
                       .contents = contents,
                       .rendering = rendering,
                       .resource = contents->schema,
                       .old_draft = strstr(draft, "draft-0")};
    return check(&checker, contents->schema, values, NULL) != MISFITS ||
           fail_at(err, at, "the values of %s do not fit its schema: %s", part->name, checker.complaint);
}

bool helm_check_schemas(Arena *arena, const HelmPart *part, TemplateValue values, HelmRendering *rendering,
                        Error *err) {
    if (part->chart->contents->schema_file.text.len && !part->in_doubt &&
        !check_chart(arena, part, values, rendering, err))
        return false;
    vec_each (child, &part->parts) {
        helm_share_schema(part->chart->contents, child->chart->contents);
        if (!helm_check_schemas(arena, child, value_get(values, child->name), rendering, err))
            return false;
    }
    return true;
}
