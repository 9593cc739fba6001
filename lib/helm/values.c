/* Which subcharts are on, and the values that each chart sees.
 *
 * Values are laid under one another, not over: a key that the user's values lack is filled from the
 * chart's, and then from the subchart's. A null of the user's removes the default under it. */
#include "base/attempt.h"
#include "base/limits.h"
#include "base/semver.h"
#include "helm/contents.h"
#include "template/convert.h"
#include "yaml/write.h"

void helm_values_merge(Arena *arena, Node *values, const Node *over) {
    /* What `over` may hold besides would replace what is there. */
    vec_each (field, &values->map)
        if (over->marks & (NODE_OPEN | NODE_UNKNOWN) && !node_field(over, field.key))
            field.value->marks |= NODE_UNKNOWN;
    values->marks |= over->marks & (NODE_OPEN | NODE_UNKNOWN) ? NODE_OPEN : 0;
    vec_each (field, node_fields(over)) {
        Node *held = node_get(values, field.key), given = *field.value;
        given.marks |= over->marks & (NODE_UNKNOWN | NODE_SECRET);
        if (node_is(held, NODE_MAP) && given.kind == NODE_MAP) {
            helm_values_merge(arena, held, &given);
            continue;
        }
        Node *copy = node_clone(arena, &given);
        if (copy->kind == NODE_MAP && !held && values->marks & NODE_OPEN) {
            copy->map = (Fields){0};
            copy->marks |= NODE_OPEN;
            helm_values_merge(arena, copy, &given);
        }
        field.value = copy;
        if (held)
            *node_field(values, field.key) = field;
        else
            vec_push(arena, &values->map, field);
    }
}

bool helm_values_add(Arena *arena, Node *values, Bytes text, const char *file, Error *err) {
    Documents documents;
    if (!documents_read(arena, text, (Location){file, 1}, READ_KUBECTL | READ_LAST_KEY_WINS, &documents, err))
        return false;
    vec_each (root, &documents.roots) {
        if (root->kind == NODE_NULL)
            continue;
        if (root->kind != NODE_MAP)
            return fail_at(err, node_location(root), "values have to be a map, and these are %s",
                           node_kind_name(root));
        if (values->map.len || values->marks)
            helm_values_merge(arena, values, root);
        else
            *values = *root;
    }
    return true;
}

typedef struct {
    Arena *arena;
    HelmRendering *rendering;
    int64_t parts;
    Error *err;
} Arranging;

static void drop_nulls(TemplateDict *dict) {
    size_t kept = 0;
    vec_each (entry, dict) {
        if (entry.value.kind == VALUE_MAP)
            drop_nulls(entry.value.dict);
        if (entry.value.kind != VALUE_NIL || entry.value.marks & MARK_UNKNOWN)
            dict->items[kept++] = entry;
    }
    dict->len = kept;
}

/* Adds the entry that `into` lacked. An open map may have had its own. */
static void add_default(Arena *arena, TemplateValue into, TemplateDictKey key, TemplateValue value) {
    dict_put(arena, into.dict, key, value_marked(value, into.dict->marks & MARK_OPEN ? MARK_UNKNOWN : 0));
}

/* An unknown null stays, since it may be anything. */
static bool is_null(TemplateValue value) {
    return value.kind == VALUE_NIL && !(value.marks & MARK_UNKNOWN);
}

/* Moves the marks of a map to its entries, so that defaults which join them are not taken for secret. */
static void spread_secrecy(TemplateValue *map) {
    if (!(map->marks & MARK_SECRET))
        return;
    map->marks &= ~MARK_SECRET;
    vec_each_ref (entry, map->dict)
        entry->value = value_marked(entry->value, MARK_SECRET);
}

static void fill(Arena *arena, TemplateValue *into, TemplateValue from, bool keeps_nulls) {
    spread_secrecy(into);
    vec_each (entry, from.dict) {
        TemplateValue *held = dict_find(into->dict, entry.key), under = value_taken(from, entry.value);
        attempt_steps(1);
        if (!held)
            add_default(arena, *into, entry.key, under);
        else if (is_null(*held) && !keeps_nulls && under.kind != VALUE_NIL)
            dict_remove(into->dict, entry.key);
        else if (held->kind == VALUE_MAP && under.kind == VALUE_MAP)
            fill(arena, held, under, keeps_nulls);
    }
    into->dict->marks |= value_marks(from) & MARKS_OF_DOUBT ? MARK_OPEN : 0;
}

static bool has_part(const HelmPart *part, const char *name) {
    attempt_steps(part->parts.len);
    vec_each (child, &part->parts)
        if (str_eq(child->name, name))
            return true;
    return false;
}

/* The nulls that are meant for a subchart are kept until its own defaults are laid under them. */
static void fill_from_chart(Arena *arena, const HelmPart *part, TemplateValue *into, bool keeps_nulls) {
    TemplateValue defaults = value_clone(arena, part->defaults);
    spread_secrecy(into);
    vec_each (entry, defaults.dict) {
        TemplateValue *held = dict_find(into->dict, entry.key), under = value_taken(defaults, entry.value);
        bool keeps = keeps_nulls || (held && under.kind == VALUE_MAP && has_part(part, entry.key.text));
        if (under.kind == VALUE_MAP && !keeps)
            drop_nulls(under.dict);
        if (!held && (keeps || !is_null(under)))
            add_default(arena, *into, entry.key, under);
        else if (held && is_null(*held) && !keeps_nulls)
            dict_remove(into->dict, entry.key);
        else if (held && held->kind == VALUE_MAP && under.kind == VALUE_MAP)
            fill(arena, held, under, keeps);
    }
}

/* The map under `key`, which is made if the key is absent; NULL if something else is there. */
static TemplateValue *table_at(Arena *arena, TemplateValue map, const char *key) {
    TemplateValue *found = dict_find(map.dict, dict_key(bytes_of(key)));
    if (!found || (found->kind != VALUE_MAP && found->marks & MARK_UNKNOWN)) {
        TemplateValue made = value_new_map(arena, NULL);
        made.dict->marks = found || map.dict->marks & MARK_OPEN ? MARK_OPEN : 0;
        value_put(arena, map, key, made);
        found = dict_find(map.dict, dict_key(bytes_of(key)));
    }
    return found->kind == VALUE_MAP ? found : NULL;
}

static void pass_globals(Arena *arena, TemplateValue parent, TemplateValue child) {
    TemplateValue given = value_get(parent, "global");
    bool is_set = dict_find(parent.dict, dict_key(bytes_of("global")));
    TemplateValue *own = given.kind == VALUE_MAP || !is_set || given.marks & MARK_UNKNOWN
                             ? table_at(arena, child, "global")
                             : NULL;
    if (own && value_marks(given) & MARKS_OF_DOUBT) {
        own->dict->marks |= MARK_OPEN;
        vec_each_ref (entry, own->dict)
            entry->value = value_marked(entry->value, MARK_UNKNOWN);
    }
    if (!own || given.kind != VALUE_MAP)
        return;
    vec_each (entry, given.dict) {
        TemplateValue value = value_taken(given, entry.value), *held = dict_find(own->dict, entry.key);
        if (held && (held->kind == VALUE_MAP) != (value.kind == VALUE_MAP))
            continue;
        if (value.kind == VALUE_MAP) {
            const TemplateDict *shared = value.dict;
            value.dict = arena_copy(arena, &(TemplateDict){.marks = shared->marks}, sizeof(TemplateDict));
            vec_append(arena, value.dict, shared);
            if (held)
                fill(arena, &value, *held, true);
        }
        dict_put(arena, own->dict, entry.key, value);
    }
}

static bool coalesce(Arranging *arranging, const HelmPart *part, TemplateValue *values, bool keeps_nulls) {
    fill_from_chart(arranging->arena, part, values, keeps_nulls);
    vec_each (child, &part->parts) {
        TemplateValue *own = table_at(arranging->arena, *values, child->name);
        if (!own)
            return fail_at(arranging->err, NOWHERE, "the values of the subchart %s have to be a map",
                           child->name);
        pass_globals(arranging->arena, *values, *own);
        if (!coalesce(arranging, child, own, keeps_nulls))
            return false;
    }
    return true;
}

static TemplateValue value_at(Arena *arena, TemplateValue values, const char *path) {
    Strings keys = str_split(arena, path, '.');
    vec_each (key, &keys)
        values = value_get(values, key);
    return values;
}

static HelmPart *new_part(Arranging *arranging, const HelmChart *chart, const char *name) {
    if (++arranging->parts > limits.includes)
        abandon(ERROR_LIMIT, "aliases make more than %lld subcharts (limits.includes)",
                (long long)limits.includes);
    HelmPart *part = NEW(arranging->arena, HelmPart);
    *part = (HelmPart){.chart = chart,
                       .name = name,
                       .defaults = value_of_node(arranging->arena, chart->values, NUMBERS_AS_FLOATS)};
    vec_each (subchart, &chart->subcharts)
        vec_push(arranging->arena, &part->parts, new_part(arranging, subchart, subchart->name));
    vec_each_ref (dependency, &chart->dependencies)
        vec_push(arranging->arena, &part->requirements,
                 (HelmRequirement){dependency, dependency->name, false, false});
    return part;
}

static bool fulfils(Arena *arena, const HelmChart *chart, const HelmDependency *dependency) {
    Semver version;
    bool inside;
    attempt_steps(1);
    return str_eq(chart->name, dependency->name) && semver_parse(arena, chart->version, &version) &&
           semver_within(arena, dependency->version, &version, &inside) && inside;
}

/* A subchart that no dependency names, in a version that fits, stays under its own name. */
static void apply_aliases(Arranging *arranging, HelmPart *part) {
    __typeof__(part->parts) present = part->parts;
    part->parts = (__typeof__(part->parts)){0};
    vec_each (child, &present) {
        bool named = false;
        vec_each (requirement, &part->requirements)
            named |= fulfils(arranging->arena, child->chart, requirement.written);
        if (!named)
            vec_push(arranging->arena, &part->parts, child);
    }
    vec_each_ref (requirement, &part->requirements) {
        requirement->name = str_or(requirement->written->alias, requirement->written->name);
        vec_each (child, &present) {
            if (fulfils(arranging->arena, child->chart, requirement->written)) {
                vec_push(arranging->arena, &part->parts,
                         new_part(arranging, child->chart, requirement->name));
                break;
            }
        }
    }
}

/* The first condition that leads to a boolean decides; failing that, any tag that is on. */
static void decide(Arena *arena, HelmRequirement *requirement, TemplateValue values, const char *prefix) {
    Strings conditions = str_split(arena, str_trim(arena, requirement->written->condition), ',');
    vec_each (condition, &conditions) {
        TemplateValue value =
            *condition ? value_at(arena, values, str_concat(arena, WORDS(prefix, condition))) : NIL_VALUE;
        requirement->in_doubt |= value.marks & MARK_UNKNOWN;
        requirement->enabled = value.kind == VALUE_BOOL && value.truth;
        if (value.kind == VALUE_BOOL)
            return;
    }
    bool any_off = false;
    vec_each (tag, node_items(node_get(requirement->written->entry, "tags"))) {
        TemplateValue value = value_get(value_get(values, "tags"), node_str(tag, ""));
        requirement->in_doubt |= value.marks & MARK_UNKNOWN;
        requirement->enabled |= value.kind == VALUE_BOOL && value.truth;
        any_off |= value.kind == VALUE_BOOL && !value.truth;
    }
    requirement->enabled |= !any_off;
}

static void name_parts(Arena *arena, HelmPart *part) {
    vec_each (child, &part->parts) {
        child->path = str_concat(arena, WORDS(part->path, "/charts/", child->name));
        child->in_doubt |= part->in_doubt;
    }
}

static void drop_disabled(Arranging *arranging, HelmPart *part) {
    size_t kept = 0;
    vec_each (requirement, &part->requirements) {
        attempt_steps(part->parts.len);
        for (size_t i = part->parts.len; i--;) {
            HelmPart *child = part->parts.items[i];
            if (!str_eq(child->name, requirement.name))
                continue;
            child->in_doubt |= requirement.in_doubt;
            if (requirement.in_doubt && !requirement.enabled)
                vec_push(arranging->arena, &arranging->rendering->incomplete, (HelmGap){child->path, NULL});
            if (!requirement.enabled)
                vec_remove(&part->parts, i);
        }
        if (requirement.enabled)
            part->requirements.items[kept++] = requirement;
    }
    part->requirements.len = kept;
}

/* Helm goes no deeper than a chart that lists no dependencies: all below that is on. */
static bool choose_parts(Arranging *arranging, HelmPart *part, TemplateValue values, const char *prefix,
                         bool chooses) {
    Arena *arena = arranging->arena;
    if ((chooses &= part->requirements.len > 0)) {
        apply_aliases(arranging, part);
        values = value_clone(arena, values);
        if (!coalesce(arranging, part, &values, false))
            return false;
        vec_each_ref (requirement, &part->requirements)
            decide(arena, requirement, values, prefix);
    }
    name_parts(arena, part);
    if (chooses)
        drop_disabled(arranging, part);
    vec_each (child, &part->parts)
        if (!choose_parts(arranging, child, values, str_concat(arena, WORDS(prefix, child->name, ".")),
                          chooses))
            return false;
    return true;
}

static void import(Arena *arena, TemplateValue *imported, TemplateValue values, const char *name,
                   const Node *entry) {
    const char *child = entry->kind == NODE_MAP ? node_str(entry, "child")
                                                : str_concat(arena, WORDS("exports.", node_str(entry, "")));
    const char *parent = entry->kind == NODE_MAP ? node_str(entry, "parent") : ".";
    TemplateValue table = value_at(arena, values, str_concat(arena, WORDS(name, ".", child)));
    if (table.kind != VALUE_MAP)
        return;
    Strings keys = str_eq(parent, ".") ? (Strings){0} : str_split(arena, parent, '.');
    for (size_t i = keys.len; i--;) {
        TemplateValue outer = value_new_map(arena, NULL);
        value_put(arena, outer, keys.items[i], table);
        table = outer;
    }
    fill(arena, imported, value_clone(arena, table), true);
}

/* What is imported comes from the defaults alone, and gives way to the chart's own. */
static bool import_values(Arranging *arranging, HelmPart *part) {
    vec_each (child, &part->parts)
        if (!import_values(arranging, child))
            return false;
    if (!part->requirements.len)
        return true;
    TemplateValue values = value_new_map(arranging->arena, NULL),
                  imported = value_new_map(arranging->arena, NULL);
    if (!coalesce(arranging, part, &values, true))
        return false;
    vec_each (requirement, &part->requirements)
        vec_each (entry, node_items(node_get(requirement.written->entry, "import-values")))
            import(arranging->arena, &imported, values, requirement.name, entry);
    part->defaults = imported.dict->len ? value_clone(arranging->arena, values) : values;
    fill(arranging->arena, &part->defaults, imported, true);
    return true;
}

HelmPart *helm_arrange(Arena *arena, const HelmChart *chart, const Node *given, TemplateValue *values,
                       HelmRendering *rendering, Error *err) {
    Arranging arranging = {.arena = arena, .rendering = rendering, .err = err};
    HelmPart *root = new_part(&arranging, chart, chart->name);
    root->path = chart->name;
    *values = value_of_node(arena, given, NUMBERS_AS_FLOATS);
    if (values->kind != VALUE_MAP)
        *values = value_marked(value_new_map(arena, NULL), values->marks);
    return choose_parts(&arranging, root, *values, "", true) && import_values(&arranging, root) &&
                   coalesce(&arranging, root, values, false)
               ? root
               : NULL;
}
