/* Sprig's functions of lists, maps, defaults and types. Items keep their own marks, so that one
 * unknown value in a map leaves the others known. */
#include "base/attempt.h"
#include "template/format.h"
#include "template/function.h"

static unsigned doubt_of(const TemplateCall *call) {
    return call->run->doubt ? MARK_UNKNOWN : 0;
}

static unsigned doubt_of_truth(TemplateValue value) {
    return value_truth_known(value) ? 0 : MARK_UNKNOWN;
}

static TemplateValue or_default(const TemplateCall *call) {
    TemplateValue given = call->count > 1 ? call->arg[1] : NIL_VALUE;
    if (value_truth_known(given))
        return value_truth(given) ? given : call->arg[0];
    TemplateValue chosen = value_marked(value_truth(given) ? given : call->arg[0], MARK_UNKNOWN);
    chosen.firm = value_truth(call->arg[0]) && value_truth_known(call->arg[0]);
    return chosen;
}

static TemplateValue is_empty(const TemplateCall *call) {
    return value_emptiness(call->arg[0], !value_truth(call->arg[0]));
}

static TemplateValue coalesce(const TemplateCall *call) {
    unsigned marks = 0;
    for (size_t i = 0; i < call->count; i++) {
        marks |= doubt_of_truth(call->arg[i]);
        if (value_truth(call->arg[i]))
            return value_marked(call->arg[i], marks);
    }
    return value_marked(NIL_VALUE, marks);
}

/* any and all, by the truth that settles them. */
static TemplateValue quantified(const TemplateCall *call) {
    bool deciding = call->function->variant, found = false;
    unsigned marks = 0;
    for (size_t i = 0; i < call->count; i++) {
        if (value_truth(call->arg[i]) == deciding && value_truth_known(call->arg[i]))
            return value_bool(deciding);
        found |= value_truth(call->arg[i]) == deciding;
        marks |= doubt_of_truth(call->arg[i]);
    }
    return value_marked(value_bool(found == deciding), marks);
}

static TemplateValue ternary(const TemplateCall *call) {
    return value_marked(call->arg[call->arg[2].truth ? 0 : 1], doubt_of_truth(call->arg[2]));
}

typedef enum { BY_TYPE, BY_TYPE_OR_POINTER, BY_KIND } Naming;

static TemplateValue type_of(const TemplateCall *call) {
    TemplateValue value = call->arg[call->count - 1];
    const char *name = call->function->variant == BY_KIND ? value_kind_name(value) : value_type_name(value);
    /* A string that is partly known is surely a string. */
    unsigned marks =
        value.masked || (value.firm && value.kind == VALUE_STRING) ? 0 : value.marks & MARK_UNKNOWN;
    if (call->count == 1)
        return value_marked(value_string(name), marks);
    bool points =
        call->function->variant == BY_TYPE_OR_POINTER && str_eq(str_after(name, "*"), call->arg[0].text);
    return value_marked(value_bool(points || str_eq(name, call->arg[0].text)),
                        marks | marks_derived(call->arg[0].marks));
}

static TemplateValue deep_equal(const TemplateCall *call) {
    return value_bool(value_equal(call->arg[0], call->arg[1]));
}

static TemplateValue deep_copy(const TemplateCall *call) {
    if (call->arg[0].kind == VALUE_NIL)
        template_fail(call->run, "nil cannot be copied");
    return value_clone(call->arena, call->arg[0]);
}

TemplateValueList call_items(const TemplateCall *call, TemplateValue list) {
    if (list.kind != VALUE_LIST)
        template_fail(call->run, "it needs a list, and has %s", list.kind ? value_type_name(list) : "nil");
    TemplateValueList items = {(TemplateValue *)list.items, list.len, list.len};
    attempt_steps(list.len / 4);
    if (list.marks & (MARK_UNKNOWN | MARK_SECRET)) {
        items.items = arena_copy(call->arena, list.items, list.len * sizeof(TemplateValue));
        vec_each_ref (item, &items)
            *item = value_taken(list, *item);
    }
    return items;
}

/* A list made of the items of one with `marks`. */
static TemplateValue made_from(TemplateValueList items, const TemplateType *type, unsigned marks) {
    return value_marked(value_list(items, type), marks & MARKS_OF_DOUBT);
}

static TemplateValue new_list(const TemplateCall *call) {
    return value_list(
        (TemplateValueList){arena_copy(call->arena, call->arg, call->count * sizeof(TemplateValue)),
                            call->count, 0},
        NULL);
}

static TemplateValue extended(const TemplateCall *call) {
    TemplateValueList old = call_items(call, call->arg[0]);
    bool in_front = call->function->variant;
    TemplateValue *items = NEW_ARRAY(call->arena, TemplateValue, old.len + 1);
    if (old.len)
        memcpy(items + in_front, old.items, old.len * sizeof *items);
    items[in_front ? 0 : old.len] = call->arg[1];
    TemplateValue list = made_from((TemplateValueList){items, old.len + 1, 0}, NULL, call->arg[0].marks);
    list.firm = true;
    return list;
}

static TemplateValue concat(const TemplateCall *call) {
    TemplateValueList all = {0};
    unsigned marks = 0;
    for (size_t i = 0; i < call->count; i++) {
        TemplateValueList items = call_items(call, call->arg[i]);
        vec_append(call->arena, &all, &items);
        marks |= call->arg[i].marks & MARKS_OF_DOUBT ? MARK_OPEN : 0;
    }
    return made_from(all, all.len ? NULL : &go_nil_list, marks);
}

static TemplateValue end_item(const TemplateCall *call) {
    TemplateValueList items = call_items(call, call->arg[0]);
    TemplateValue item = items.len ? items.items[call->function->variant ? items.len - 1 : 0] : NIL_VALUE;
    return value_marked(item, marks_derived(call->arg[0].marks));
}

static TemplateValue all_but_end(const TemplateCall *call) {
    TemplateValueList items = call_items(call, call->arg[0]);
    TemplateValueList rest =
        items.len ? (TemplateValueList){items.items + !call->function->variant, items.len - 1, 0} : items;
    return made_from(rest, items.len ? NULL : &go_nil_list, marks_derived(call->arg[0].marks));
}

static TemplateValue reversed(const TemplateCall *call) {
    TemplateValueList items = call_items(call, call->arg[0]), result = {0};
    for (size_t i = items.len; i--;)
        vec_push(call->arena, &result, items.items[i]);
    return made_from(result, NULL, call->arg[0].marks);
}

static bool is_among(TemplateValue value, const TemplateValue *items, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (value_equal(value, items[i]))
            return true;
    return false;
}

typedef enum { DROP_EMPTY, DROP_REPEATS, DROP_NAMED } Dropping;

/* An unknown item may or may not be one to drop, so it leaves the list open. */
static TemplateValue filtered(const TemplateCall *call) {
    Dropping dropping = (Dropping)call->function->variant;
    TemplateValueList items = call_items(call, call->arg[0]), kept = {0};
    unsigned marks = call->arg[0].marks;
    for (size_t i = 1; i < call->count; i++)
        marks |= marks_derived(value_all_marks(call->arg[i]));
    vec_each (item, &items) {
        if (dropping == DROP_EMPTY ? !value_truth_known(item) : value_all_marks(item) & MARKS_OF_DOUBT)
            marks |= dropping == DROP_REPEATS ? MARK_OPEN : MARK_UNKNOWN;
        if (dropping == DROP_EMPTY     ? value_truth(item)
            : dropping == DROP_REPEATS ? !is_among(item, kept.items, kept.len)
                                       : !is_among(item, call->arg + 1, call->count - 1))
            vec_push(call->arena, &kept, item);
    }
    return made_from(kept, NULL, marks);
}

static TemplateValue has(const TemplateCall *call) {
    TemplateValueList items =
        call->arg[1].kind == VALUE_NIL ? (TemplateValueList){0} : call_items(call, call->arg[1]);
    return value_bool(is_among(call->arg[0], items.items, items.len));
}

static TemplateValue slice(const TemplateCall *call) {
    TemplateValueList items = call_items(call, call->arg[0]);
    if (!items.len)
        return NIL_VALUE;
    int64_t from = call->count > 1 ? value_to_int(call->arena, call->arg[1]) : 0;
    int64_t to = call->count > 2 ? value_to_int(call->arena, call->arg[2]) : (int64_t)items.len;
    if (from < 0 || from > to || to > (int64_t)items.len)
        template_fail(call->run, "the bounds are out of range");
    return value_list((TemplateValueList){items.items + from, (size_t)(to - from), 0}, call->arg[0].type);
}

static TemplateValue chunk(const TemplateCall *call) {
    static const TemplateType list_of_lists = {.name = "[][]interface {}"};
    TemplateValueList items = call_items(call, call->arg[1]), chunks = {0};
    /* Sprig works out the number of chunks first, and fails only if that is not 0. */
    if (call->arg[0].integer < 0 && items.len > 1 && items.len - 1 <= 0 - (uint64_t)call->arg[0].integer)
        return value_list(chunks, &list_of_lists);
    if (call->arg[0].integer < 1)
        template_fail(call->run, "the size is not positive");
    for (size_t at = 0, size = (size_t)call->arg[0].integer; at < items.len; at += size)
        vec_push(call->arena, &chunks,
                 value_list(
                     (TemplateValueList){items.items + at, items.len - at < size ? items.len - at : size, 0},
                     NULL));
    return value_list(chunks, &list_of_lists);
}

/* An unknown key may be any key. */
static void put(const TemplateCall *call, TemplateDict *dict, TemplateValue key, TemplateValue value) {
    if (key.marks & MARKS_OF_DOUBT)
        dict_unsettle(dict, NULL);
    dict->marks |= key.marks & MARK_SECRET;
    dict_put(call->arena, dict, dict_key(value_bytes(key)), value_marked(value, marks_derived(key.marks)));
}

static TemplateValue new_dict(const TemplateCall *call) {
    TemplateValue map = value_new_map(call->arena, NULL);
    map.dict->cap = (call->count + 1) / 2;
    map.dict->items = NEW_ARRAY(call->arena, TemplateDictEntry, map.dict->cap);
    for (size_t i = 0; i < call->count; i += 2)
        put(call, map.dict, format_string(call->arena, call->arg[i]),
            i + 1 < call->count ? call->arg[i + 1] : value_string(""));
    return map;
}

/* As a parameter of a function gives it back, which is never a named type. */
static TemplateValue plain_map(TemplateValue map) {
    map.type = value_is_unmade(map) ? map.type : NULL;
    return map;
}

/* `otherwise` if the key is absent. */
static TemplateValue look_up(TemplateValue map, TemplateValue key, TemplateValue otherwise) {
    const TemplateValue *found = dict_find(map.dict, dict_key(value_bytes(key)));
    return value_marked(found ? value_taken(map, *found)
                              : value_marked(otherwise, marks_derived(value_marks(map))),
                        marks_derived(key.marks));
}

static TemplateValue get(const TemplateCall *call) {
    return look_up(call->arg[0], call->arg[1], value_string(""));
}

static TemplateValue has_key(const TemplateCall *call) {
    const TemplateValue *found = dict_find(call->arg[0].dict, dict_key(value_bytes(call->arg[1])));
    unsigned marks =
        found ? (call->arg[0].marks | (found->firm || found->masked ? 0 : found->marks)) & MARK_UNKNOWN
              : value_marks(call->arg[0]);
    return value_marked(value_bool(found), marks_derived(marks | call->arg[1].marks) & MARK_UNKNOWN);
}

static TemplateValue set(const TemplateCall *call) {
    if (value_is_unmade(call->arg[0]))
        template_fail(call->run, "assignment to entry in nil map");
    put(call, call->arg[0].dict, call->arg[1],
        value_marked(call->arg[2], doubt_of(call) | (call->arg[0].marks & MARK_UNKNOWN)));
    return plain_map(call->arg[0]);
}

static TemplateValue unset(const TemplateCall *call) {
    TemplateDict *dict = call->arg[0].dict;
    TemplateDictKey key = dict_key(value_bytes(call->arg[1]));
    if (call->arg[1].marks & MARKS_OF_DOUBT)
        dict_unsettle(dict, NULL);
    if (doubt_of(call) && dict_find(dict, key))
        dict->marks |= MARK_OPEN;
    dict_remove(dict, key);
    return plain_map(call->arg[0]);
}

static TemplateValue pluck(const TemplateCall *call) {
    TemplateValueList found = {0};
    unsigned marks = marks_derived(call->arg[0].marks);
    for (size_t i = 1; i < call->count; i++) {
        if (dict_find(call->arg[i].dict, dict_key(value_bytes(call->arg[0]))))
            vec_push(call->arena, &found, look_up(call->arg[i], call->arg[0], NIL_VALUE));
        else
            marks |= marks_derived(value_marks(call->arg[i]));
    }
    return made_from(found, NULL, marks);
}

/* keys and values. Go gives them in no fixed order; this is that of the keys. */
static TemplateValue entries(const TemplateCall *call) {
    bool keys = call->function->variant;
    TemplateValueList list = {0};
    unsigned marks = 0;
    for (size_t i = 0; i < call->count; i++) {
        marks |= value_marks(call->arg[i]);
        vec_each (entry, call->arg[i].dict)
            vec_push(call->arena, &list,
                     value_taken(call->arg[i], keys ? dict_key_value(entry.key) : entry.value));
    }
    return made_from(list, keys ? &go_strings : NULL, marks);
}

/* pick and omit. */
static TemplateValue selected(const TemplateCall *call) {
    TemplateValue from = call->arg[0], map = value_new_map(call->arena, NULL);
    bool picks = call->function->variant;
    unsigned marks = from.marks;
    map.dict->marks = from.dict->marks;
    if (!picks)
        vec_append(call->arena, map.dict, from.dict);
    for (size_t i = 1; i < call->count; i++) {
        TemplateDictKey key = dict_key(value_bytes(call->arg[i]));
        const TemplateValue *found = picks ? dict_find(from.dict, key) : NULL;
        marks |= marks_derived(call->arg[i].marks);
        if (found)
            dict_put(call->arena, map.dict, key, *found);
        else
            dict_remove(map.dict, key);
    }
    return value_marked(map, marks);
}

static TemplateValue dig(const TemplateCall *call) {
    TemplateValue value = call->arg[call->count - 1];
    for (size_t i = 0; i + 2 < call->count; i++)
        if (!value_is_string(call->arg[i]))
            template_fail(call->run, "a key is %s, not a string", value_type_name(call->arg[i]));
    for (size_t i = 0; i + 2 < call->count; i++) {
        if (value.kind != VALUE_MAP && value.marks & MARK_UNKNOWN)
            return value_marked(call->arg[call->count - 2], marks_derived(value.marks));
        if (value.kind != VALUE_MAP || plain_map(value).type != value.type)
            template_fail(call->run, "it needs a map[string]interface {}, and has %s",
                          value_type_name(value));
        bool found = dict_find(value.dict, dict_key(value_bytes(call->arg[i])));
        value = look_up(value, call->arg[i], call->arg[call->count - 2]);
        if (!found)
            break;
    }
    return value;
}

/* As the library mergo: maps merge at every level, and what is empty, even false and 0, gives way.
 * `marks` are added to all that is written. */
static void merge_into(const TemplateCall *call, TemplateDict *into, TemplateValue from, unsigned marks,
                       int depth) {
    bool overwrites = call->function->variant;
    value_visit(depth);
    if (value_marks(from) & MARKS_OF_DOUBT && into != from.dict) {
        into->marks |= MARK_OPEN;
        attempt_steps(into->len);
        vec_each_ref (entry, into)
            if (entry->value.kind == VALUE_MAP &&
                (!overwrites || from.marks & MARK_UNKNOWN || !dict_find(from.dict, entry->key)))
                entry->value.dict->marks |= MARK_OPEN;
        vec_each_ref (entry, into)
            if ((overwrites || !value_truth(entry->value)) && !dict_find(from.dict, entry->key))
                entry->value = value_marked(entry->value, MARK_UNKNOWN);
    }
    into->marks |= from.dict->marks & MARK_SECRET;
    for (size_t i = 0; i < from.dict->len; i++) {
        TemplateDictKey key = from.dict->items[i].key;
        TemplateValue given = value_taken(from, from.dict->items[i].value), *found = dict_find(into, key);
        TemplateValue held =
            found ? *found : value_marked(NIL_VALUE, into->marks & MARK_OPEN ? MARK_UNKNOWN : 0);
        attempt_steps(1);
        if (given.kind == VALUE_MAP && held.kind == VALUE_MAP && !value_is_unmade(held)) {
            if (held.dict != given.dict)
                merge_into(call, held.dict, given, marks, depth + 1);
            if (held.dict->len)
                continue;
        }
        if (given.kind == VALUE_NIL ? overwrites : overwrites || !value_truth(held))
            dict_put(call->arena, into, key,
                     value_marked(given, marks | (overwrites ? 0 : doubt_of_truth(held))));
        else if (given.marks & MARK_UNKNOWN && !value_truth(held))
            dict_unsettle(into, &key);
    }
}

static TemplateValue merge(const TemplateCall *call) {
    TemplateValue into = call->arg[0];
    for (size_t i = 1; i < call->count; i++) {
        if (value_is_unmade(into) && !value_is_unmade(call->arg[i]))
            into = value_marked(value_new_map(call->arena, NULL), into.marks);
        merge_into(call, into.dict, call->arg[i], doubt_of(call), 0);
    }
    return plain_map(into);
}

/* Each also has a name that starts with "must", which in Go fails by another road. */
#define TWICE(name, must, ...)                                                                               \
    {name, __VA_ARGS__}, {                                                                                   \
        "must" must, __VA_ARGS__                                                                             \
    }

const TemplateFunction collection_functions[] = {
    {"default", "aa*", or_default, FLOW_OWN, 0},
    {"empty", "a", is_empty, FLOW_OWN, 0},
    {"coalesce", "a*", coalesce, FLOW_OWN, 0},
    {"any", "a*", quantified, FLOW_OWN, true},
    {"all", "a*", quantified, FLOW_OWN, false},
    {"ternary", "aab", ternary, FLOW_OWN, 0},
    {"typeOf", "a", type_of, FLOW_OWN, BY_TYPE},
    {"typeIs", "sa", type_of, FLOW_OWN, BY_TYPE},
    {"typeIsLike", "sa", type_of, FLOW_OWN, BY_TYPE_OR_POINTER},
    {"kindOf", "a", type_of, FLOW_OWN, BY_KIND},
    {"kindIs", "sa", type_of, FLOW_OWN, BY_KIND},
    {"deepEqual", "aa", deep_equal, FLOW_ALL, 0},
    {"list", "a*", new_list, FLOW_OWN, 0},
    {"tuple", "a*", new_list, FLOW_OWN, 0},
    {"concat", "a*", concat, FLOW_OWN, 0},
    {"dict", "a*", new_dict, FLOW_OWN, 0},
    {"get", "ms", get, FLOW_OWN, 0},
    {"hasKey", "ms", has_key, FLOW_OWN, 0},
    {"set", "msa", set, FLOW_CHANGES, 0},
    {"unset", "ms", unset, FLOW_CHANGES, 0},
    {"pluck", "sm*", pluck, FLOW_OWN, 0},
    {"keys", "m*", entries, FLOW_OWN, true},
    {"values", "m", entries, FLOW_OWN, false},
    {"pick", "ms*", selected, FLOW_OWN, true},
    {"omit", "ms*", selected, FLOW_OWN, false},
    {"dig", "aaaa*", dig, FLOW_OWN, 0},
    TWICE("deepCopy", "DeepCopy", "a", deep_copy, FLOW_OWN, 0),
    TWICE("append", "Append", "aa", extended, FLOW_OWN, false),
    TWICE("push", "Push", "aa", extended, FLOW_OWN, false),
    TWICE("prepend", "Prepend", "aa", extended, FLOW_OWN, true),
    TWICE("first", "First", "a", end_item, FLOW_OWN, false),
    TWICE("last", "Last", "a", end_item, FLOW_OWN, true),
    TWICE("rest", "Rest", "a", all_but_end, FLOW_OWN, false),
    TWICE("initial", "Initial", "a", all_but_end, FLOW_OWN, true),
    TWICE("reverse", "Reverse", "a", reversed, FLOW_OWN, 0),
    TWICE("compact", "Compact", "a", filtered, FLOW_OWN, DROP_EMPTY),
    TWICE("uniq", "Uniq", "a", filtered, FLOW_OWN, DROP_REPEATS),
    TWICE("without", "Without", "aa*", filtered, FLOW_OWN, DROP_NAMED),
    TWICE("has", "Has", "aa", has, FLOW_ALL, 0),
    TWICE("slice", "Slice", "aa*", slice, FLOW_ALL, 0),
    TWICE("chunk", "Chunk", "ia", chunk, FLOW_ALL, 0),
    TWICE("merge", "Merge", "mm*", merge, FLOW_CHANGES, false),
    TWICE("mergeOverwrite", "MergeOverwrite", "mm*", merge, FLOW_CHANGES, true),
    {0},
};
