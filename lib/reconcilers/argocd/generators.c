#include "reconcilers/argocd/generators.h"

#include "base/attempt.h"
#include "model/labels.h"
#include "reconcilers/argocd/merge.h"
#include "reconcilers/argocd/settings.h"
#include "yaml/write.h"

static Arena *arena_of(const Generation *generation) {
    return generation->rendering->arena;
}

static bool is_flat(const Generation *generation) {
    return expander_is_flat(&generation->expander);
}

static void push_row(const Generation *generation, Rows *rows, Row row) {
    attempt_progress(row.parameters->file);
    check_object_count(rows->len + 1);
    vec_push(arena_of(generation), rows, row);
}

bool generator_add_row(Generation *generation, const Node *generator, Row row, Rows *rows) {
    Arena *arena = arena_of(generation);
    const Node *values = node_get(generator, "values");
    if (node_fields(values)->len) {
        Node *expanded = expand_node(&generation->expander, values, row.parameters);
        if (!expanded)
            return false;
        if (is_flat(generation))
            flatten_parameters(arena, row.parameters, "values", expanded);
        else
            node_set(arena, row.parameters, "values", expanded);
    }
    push_row(generation, rows, row);
    return true;
}

bool generator_add_stand_in(Generation *generation, const Node *generator, const char *subject,
                            const char *why, Rows *rows) {
    rendering_remark(generation->rendering, REMARK_UNSEEN, node_location(generator), subject, why);
    Node *parameters = node_new(arena_of(generation), NODE_MAP, node_location(generator));
    parameters->marks = NODE_OPEN;
    return generator_add_row(generation, generator, (Row){parameters, true}, rows);
}

static bool check_selector(const Generation *generation, const Node *selector) {
    vec_each (expression, node_items(node_get(selector, "matchExpressions")))
        if (!words_contain(WORDS("In", "NotIn", "Exists", "DoesNotExist"), node_str(expression, "operator")))
            return fail_at(generation->rendering->err, node_location(expression),
                           "a selector's operator must be In, NotIn, Exists or DoesNotExist");
    return true;
}

static bool add_element(Generation *generation, const Node *element, Rows *rows) {
    Arena *arena = arena_of(generation);
    Error *err = generation->rendering->err;
    if (!node_is(element, NODE_MAP))
        return fail_at(err, node_location(element), "an element must be a map, not %s",
                       node_kind_name(element));
    Node *parameters =
        is_flat(generation) ? node_new(arena, NODE_MAP, node_location(element)) : node_clone(arena, element);
    for (size_t i = 0; is_flat(generation) && i < element->map.len; i++) {
        const Field *field = &element->map.items[i];
        const Fields *strings = str_eq(field->key, "values") && node_is(field->value, NODE_MAP)
                                    ? &field->value->map
                                    : &(Fields){(Field *)field, 1, 1};
        vec_each (one, strings)
            if (!node_is(one.value, NODE_STRING) && !node_is(one.value, NODE_TIMESTAMP))
                return fail_at(err, field_location(&one), "without goTemplate, %s must be a string, not %s",
                               one.key, node_kind_name(one.value));
        flatten_parameters(arena, parameters, field->key, field->value);
    }
    push_row(generation, rows, (Row){parameters, false});
    return true;
}

static bool run_list(Generation *generation, const Node *generator, Rows *rows) {
    Error *err = generation->rendering->err;
    vec_each (element, node_items(node_get(generator, "elements")))
        if (!add_element(generation, element, rows))
            return false;
    const Node *text = node_get(generator, "elementsYaml");
    if (has_unknown(text))
        return generator_add_stand_in(generation, generator, UNSEEN_PROGRAM "elementsYaml",
                                      "its elementsYaml depends on what git does not show", rows);
    const Node *elements = document_read(arena_of(generation), bytes_of(node_str(text, "")),
                                         node_location(text), READ_KUBECTL | READ_LAST_KEY_WINS, err);
    if (!elements)
        return false;
    vec_each (element, node_items(elements)) {
        if (!node_is(element, NODE_MAP))
            return fail_at(err, node_location(text), "elementsYaml must be a list of maps");
        push_row(generation, rows, (Row){element, false});
    }
    return node_is_nil(elements) || node_is(elements, NODE_LIST) ||
           fail_at(err, node_location(text), "elementsYaml must be a list of maps");
}

static Node *cluster_parameters(const Generation *generation, const Node *cluster, Location at) {
    Arena *arena = arena_of(generation);
    Node *parameters = node_new(arena, NODE_MAP, at), *metadata = node_new(arena, NODE_MAP, at);
    for (const char *const *key = WORDS("name", "server", "project"); *key; key++)
        node_set_string(arena, parameters, *key, node_str(cluster, *key));
    node_set_string(arena, parameters, "nameNormalized", normalize_name(arena, node_str(cluster, "name")));
    merge_field(arena, metadata, cluster, "labels", MERGE_ALL);
    merge_field(arena, metadata, cluster, "annotations", MERGE_ALL);
    if (is_flat(generation))
        flatten_parameters(arena, parameters, "metadata", metadata);
    else if (metadata->map.len)
        node_set(arena, parameters, "metadata", metadata);
    return parameters;
}

/* Argo CD's own cluster needs no Secret, and then has no labels to be selected by. Where git shows no
 * Secret at all, it may yet have one. */
static bool add_local_cluster(Generation *generation, const Node *generator, Rows *rows) {
    Arena *arena = arena_of(generation);
    const Node *selector = node_get(generator, "selector");
    if (node_fields(node_get(selector, "matchLabels"))->len ||
        node_items(node_get(selector, "matchExpressions"))->len)
        return true;
    vec_each (cluster, generation->clusters)
        if (str_eq(node_str(cluster, "server"), LOCAL_CLUSTER_SERVER))
            return true;
    Node *local = node_new(arena, NODE_MAP, node_location(generator));
    node_set_string(arena, local, "name", LOCAL_CLUSTER_NAME);
    node_set_string(arena, local, "server", LOCAL_CLUSTER_SERVER);
    Node *parameters = cluster_parameters(generation, local, node_location(generator));
    parameters->marks = generation->clusters->len ? 0 : NODE_OPEN;
    return generator_add_row(generation, generator, (Row){parameters, false}, rows);
}

static Row as_flat_list(const Generation *generation, const Node *generator, const Rows *rows) {
    Arena *arena = arena_of(generation);
    Row all = {node_new(arena, NODE_MAP, node_location(generator)), false};
    Node *list = node_new(arena, NODE_LIST, node_location(generator));
    vec_each (row, rows) {
        node_append(arena, list, row.parameters);
        all.stands_in |= row.stands_in;
    }
    node_set(arena, all.parameters, "clusters", list);
    return all;
}

static bool run_clusters(Generation *generation, const Node *generator, Rows *rows) {
    const Node *selector = node_get(generator, "selector");
    bool hidden = generation->clusters->len == 0 || has_unknown(selector);
    Rows found = {0};
    if (!check_selector(generation, selector) || !add_local_cluster(generation, generator, &found))
        return false;
    vec_each (cluster, generation->clusters) {
        hidden |= cluster->marks & NODE_UNKNOWN;
        if (!(cluster->marks & NODE_UNKNOWN) && labels_match(selector, node_get(cluster, "labels")) &&
            !generator_add_row(
                generation, generator,
                (Row){cluster_parameters(generation, cluster, node_location(generator)), false}, &found))
            return false;
    }
    if (hidden &&
        !generator_add_stand_in(generation, generator, UNSEEN_CLUSTERS,
                                "git does not show the clusters that it generates Applications for", &found))
        return false;
    if (node_true(generator, "flatList"))
        push_row(generation, rows, as_flat_list(generation, generator, &found));
    else
        vec_append(arena_of(generation), rows, &found);
    return true;
}

/* A row with the parameters of both, in which those of `over` win. */
static Row joined(const Generation *generation, Row under, Row over) {
    Row row = {node_clone(arena_of(generation), under.parameters), under.stands_in || over.stands_in};
    merge_maps(arena_of(generation), row.parameters, over.parameters, MERGE_ALL);
    return row;
}

static bool check_agreement(const Generation *generation, const Node *generator, Row first, Row second) {
    vec_each (field, node_fields(first.parameters)) {
        const Node *other = node_get(second.parameters, field.key);
        if (other && !has_unknown(other) && !has_unknown(field.value) && !node_equal(other, field.value))
            return fail_at(generation->rendering->err, node_location(generator),
                           "both generators of the matrix give the parameter %s, with different values",
                           field.key);
    }
    return true;
}

/* The second generator is a template over each row of the first. */
static bool run_matrix(Generation *generation, const Node *generator, Rows *rows) {
    const Nodes *both = node_items(node_get(generator, "generators"));
    if (both->len != 2)
        return fail_at(generation->rendering->err, node_location(generator),
                       "a matrix needs exactly two generators, not %zu", both->len);
    Rows firsts = {0};
    if (!generator_run(generation, both->items[0], &firsts))
        return false;
    vec_each (first, &firsts) {
        bool is_empty = first.parameters->map.len == 0 && !first.stands_in;
        const Node *entry =
            is_empty ? both->items[1] : expand_node(&generation->expander, both->items[1], first.parameters);
        Rows seconds = {0};
        if (!entry || !generator_run(generation, entry, &seconds))
            return false;
        vec_each (second, &seconds) {
            if (is_flat(generation) && !check_agreement(generation, generator, first, second))
                return false;
            push_row(generation, rows, joined(generation, second, first));
        }
    }
    return true;
}

static const char *merge_key_of(Arena *arena, const Node *generator, Row row) {
    Buf key = buf_new(arena);
    vec_each (name, node_items(node_get(generator, "mergeKeys"))) {
        const Node *value = node_get(row.parameters, node_str(name, ""));
        buf_printf(&key, "%s%s=", key.len ? ", " : "", node_str(name, ""));
        if (value)
            node_write_json(&key, value);
    }
    return key.data;
}

/* Of Row, by merge key. Those that stand in have none. */
static bool index_rows(const Generation *generation, const Node *generator, const Rows *rows, Map *by_key) {
    Arena *arena = arena_of(generation);
    vec_each_ref (row, rows) {
        const char *key = merge_key_of(arena, generator, *row);
        if (!row->stands_in && !map_add(arena, by_key, key, row))
            return fail_at(generation->rendering->err, node_location(row->parameters),
                           "a generator of the merge gives two results with %s", key);
    }
    return true;
}

/* A row that stands in may be any row's match. */
static bool merge_overrides(Generation *generation, const Node *generator, const Node *entry, Rows *base) {
    Rows overrides = {0}, merged = {0};
    Map by_key = {0};
    if (!generator_run(generation, entry, &overrides) ||
        !index_rows(generation, generator, &overrides, &by_key))
        return false;
    bool any_hidden = by_key.len < overrides.len;
    vec_each (row, base) {
        const Row *match =
            row.stands_in ? NULL : map_get(&by_key, merge_key_of(arena_of(generation), generator, row));
        Row result = match ? joined(generation, row, *match) : row;
        result.stands_in |= any_hidden && !match;
        push_row(generation, &merged, result);
        vec_each (override, &overrides)
            if (row.stands_in || (override.stands_in && !match))
                push_row(generation, &merged, joined(generation, row, override));
    }
    *base = merged;
    return true;
}

static bool run_merge(Generation *generation, const Node *generator, Rows *rows) {
    const Nodes *entries = node_items(node_get(generator, "generators"));
    if (entries->len < 2 || node_items(node_get(generator, "mergeKeys"))->len == 0)
        return fail_at(generation->rendering->err, node_location(generator),
                       "a merge needs mergeKeys, and two generators or more");
    Rows base = {0};
    if (!generator_run(generation, entries->items[0], &base) ||
        !index_rows(generation, generator, &base, &(Map){0}))
        return false;
    for (size_t i = 1; i < entries->len; i++)
        if (!merge_overrides(generation, generator, entries->items[i], &base))
            return false;
    vec_append(arena_of(generation), rows, &base);
    return true;
}

static const struct {
    const char *name;
    bool (*run)(Generation *generation, const Node *generator, Rows *rows);
    const char *asks; /* for one that custody cannot run */
} generators[] = {
    {"list", run_list, NULL},         {"clusters", run_clusters, NULL},
    {"git", git_generator_run, NULL}, {"matrix", run_matrix, NULL},
    {"merge", run_merge, NULL},       {"scmProvider", NULL, "a forge"},
    {"pullRequest", NULL, "a forge"}, {"clusterDecisionResource", NULL, "the cluster"},
    {"plugin", NULL, "a plugin"},
};

const Field *generator_in(const Node *entry) {
    vec_each_ref (field, node_fields(entry))
        if (!str_eq(field->key, "selector") && !node_is_nil(field->value))
            return field;
    return NULL;
}

static bool run_named(Generation *generation, const Field *field, Rows *rows) {
    Arena *arena = arena_of(generation);
    const char *asks = "something that custody does not know";
    for (size_t i = 0; i < COUNT_OF(generators); i++) {
        if (str_eq(field->key, generators[i].name) && generators[i].run)
            return generators[i].run(generation, field->value, rows);
        if (str_eq(field->key, generators[i].name))
            asks = generators[i].asks;
    }
    return generator_add_stand_in(generation, field->value,
                                  str_concat(arena, WORDS(UNSEEN_PROGRAM, field->key)),
                                  str_format(arena, "its %s generator asks %s", field->key, asks), rows);
}

bool generator_run(Generation *generation, const Node *entry, Rows *rows) {
    Arena *arena = arena_of(generation);
    const Node *selector = node_get(entry, "selector");
    const Field *generator = generator_in(entry);
    Rows all = {0};
    if (!generator)
        return fail_at(generation->rendering->err, node_location(entry), "the entry names no generator");
    if (!check_selector(generation, selector) || !run_named(generation, generator, &all))
        return false;
    vec_each (row, &all) {
        Node *flat = node_new(arena, NODE_MAP, NOWHERE);
        if (selector)
            flatten_parameters(arena, flat, "", row.parameters);
        bool selected = labels_match(selector, flat);
        row.stands_in |= has_unknown(selector) || (!selected && (row.parameters->marks & NODE_OPEN));
        if (selected || row.stands_in)
            push_row(generation, rows, row);
    }
    return true;
}
