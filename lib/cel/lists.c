/* The functions on lists and sets. */
#include "cel/functions.h"

static CelValues items_of(CelRun *run, CelValue list) {
    CelValues items = {0};
    for (size_t i = 0; i < cel_length(list); i++)
        cel_push(run, &items, cel_item(run, list, i));
    return items;
}

static CelValue list_of(CelValues items) {
    return cel_list(items.items, items.len);
}

/* Concatenation. */

/* Whether two entries of a keyed list have the same keys. */
static CelValue same_keys(CelRun *run, CelValue a, CelValue b, const Strings *keys) {
    CelValue same = a.kind == CEL_MAP && b.kind == CEL_MAP ? cel_bool(true) : cel_unknown();
    for (size_t i = 0; i < keys->len && cel_is(same, true); i++) {
        CelValue key = cel_string(keys->items[i]), left = cel_lookup(run, a, key),
                 right = cel_lookup(run, b, key);
        same =
            left.kind == CEL_ABSENT || right.kind == CEL_ABSENT ? cel_unknown() : cel_equal(run, left, right);
    }
    return same;
}

/* Puts `item` in the place of its equal, or of the entry with its keys, or else at the end. False if that
 * place is unknown. */
static bool merge(CelRun *run, CelValues *items, CelValue item, const Strings *keys) {
    vec_each_ref (other, items) {
        CelValue same = keys->len ? same_keys(run, *other, item, keys) : cel_equal(run, *other, item);
        if (keys->len && cel_is(same, true))
            *other = item;
        if (!cel_is(same, false))
            return same.kind == CEL_BOOL;
    }
    cel_push(run, items, item);
    return true;
}

static CelValue concatenate(const CelCall *call) {
    CelRun *run = call->run;
    CelValue left = call->args[0], right = call->args[1];
    Strings keys = {0};
    if (left.list_type == CEL_LIST_KEYED && (!left.view || !left.view->list_keys))
        return cel_unknown();
    if (left.list_type == CEL_LIST_KEYED)
        keys = left.view->list_keys(run->arena, left);
    CelValues items = items_of(run, left);
    for (size_t i = 0; i < cel_length(right); i++) {
        if (left.list_type == CEL_LIST_ATOMIC)
            cel_push(run, &items, cel_item(run, right, i));
        else if (!merge(run, &items, cel_item(run, right, i), &keys))
            return cel_unknown();
    }
    CelValue result = list_of(items);
    result.list_type = left.list_type;
    return result;
}

static CelValue distinct(const CelCall *call) {
    CelValues items = {0};
    for (size_t i = 0; i < cel_length(call->args[0]); i++)
        if (!merge(call->run, &items, cel_item(call->run, call->args[0], i), &(Strings){0}))
            return cel_unknown();
    return list_of(items);
}

/* Rearranging. */

static CelValue slice(const CelCall *call) {
    uint64_t start = call->args[1].natural, end = call->args[2].natural;
    if (start > end || end > cel_length(call->args[0]))
        return cel_error(call->run, "the slice is out of range");
    CelValues items = {0};
    for (uint64_t i = start; i < end; i++)
        cel_push(call->run, &items, cel_item(call->run, call->args[0], i));
    return list_of(items);
}

static CelValue reverse(const CelCall *call) {
    CelValues items = {0};
    for (size_t i = cel_length(call->args[0]); i-- > 0;)
        cel_push(call->run, &items, cel_item(call->run, call->args[0], i));
    return list_of(items);
}

/* Returns the list so far, or unknown if an entry may or may not be a list. */
static CelValue add_flattened(CelRun *run, CelValues *items, CelValue list, int64_t levels) {
    cel_enter(run);
    for (size_t i = 0; i < cel_length(list); i++) {
        CelValue item = cel_item(run, list, i);
        if (!levels || (item.kind != CEL_LIST && item.kind != CEL_UNKNOWN))
            cel_push(run, items, item);
        else if (item.kind == CEL_UNKNOWN || add_flattened(run, items, item, levels - 1).kind == CEL_UNKNOWN)
            return cel_leave(run, cel_unknown());
    }
    return cel_leave(run, list_of(*items));
}

static CelValue flatten(const CelCall *call) {
    int64_t levels = call->count == 2 ? call->args[1].integer : 1;
    if (levels < 0)
        return cel_error(call->run, "flatten() takes no negative depth");
    return add_flattened(call->run, &(CelValues){0}, call->args[0], levels);
}

static CelValue range(const CelCall *call) {
    CelValues items = {0};
    for (int64_t i = 0; i < call->args[0].integer; i++)
        cel_push(call->run, &items, cel_int(i));
    return list_of(items);
}

/* Order. */

typedef struct {
    CelValue key;
    size_t index;
} CelSortEntry;

/* The sort is paid for in advance, so this does not jump out of qsort_r. */
static int compare_entries(const void *left, const void *right, void *arena) {
    const CelSortEntry *a = left, *b = right;
    CelRun unlimited;
    unlimited.arena = arena;
    unlimited.cost = 0;
    int order = (int)cel_compare(&unlimited, a->key, b->key).integer;
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

CelValue cel_sort(CelRun *run, CelValue list, CelValue keys) {
    size_t count = cel_length(list), rounds = 64 - __builtin_clzll(count | 1);
    cel_charge_bytes(run, count * sizeof(CelSortEntry));
    CelSortEntry *entries = NEW_ARRAY(run->arena, CelSortEntry, count + 1);
    for (size_t i = 0; i < count; i++) {
        CelValue key = cel_item(run, keys, i);
        entries[i] = (CelSortEntry){key, i};
        size_t before = run->cost;
        CelValue order = cel_compare(run, key, key);
        if (order.kind != CEL_INT)
            return order;
        if (key.kind != entries[0].key.kind)
            return cel_error(run, "values of different types cannot be sorted");
        cel_charge(run, (run->cost - before) * rounds);
    }
    qsort_r(entries, count, sizeof *entries, compare_entries, run->arena);
    CelValues items = {0};
    for (size_t i = 0; i < count; i++)
        cel_push(run, &items, cel_item(run, list, entries[i].index));
    return list_of(items);
}

static CelValue sort(const CelCall *call) {
    return cel_sort(call->run, call->args[0], call->args[0]);
}

static CelValue is_sorted(const CelCall *call) {
    CelValue list = call->args[0], sorted = cel_bool(true);
    for (size_t i = 1; i < cel_length(list) && !cel_is(sorted, false); i++) {
        CelValue order =
            cel_compare(call->run, cel_item(call->run, list, i - 1), cel_item(call->run, list, i));
        sorted = cel_either(call->run, sorted, order.kind == CEL_INT ? cel_bool(order.integer <= 0) : order,
                            false);
    }
    return sorted;
}

/* The variant is -1 for the least entry and 1 for the greatest. */
static CelValue extreme(const CelCall *call) {
    CelValue list = call->args[0];
    if (!cel_length(list))
        return cel_error(call->run, "an empty list has no %s", call->variant < 0 ? "min" : "max");
    CelValue best = cel_item(call->run, list, 0);
    for (size_t i = 0; i < cel_length(list); i++) {
        CelValue item = cel_item(call->run, list, i), order = cel_compare(call->run, item, best);
        if (order.kind != CEL_INT)
            return order;
        if (order.integer == call->variant)
            best = item;
    }
    return best;
}

static CelValue sum(const CelCall *call) {
    CelValue total = cel_int(0);
    for (size_t i = 0; i < cel_length(call->args[0]) && cel_is_known(total); i++) {
        CelValue item = cel_item(call->run, call->args[0], i);
        if (item.kind == CEL_UNKNOWN)
            return cel_unknown();
        if (!((IS_NUMBER | IS_DURATION) & 1U << item.kind) || (i && item.kind != total.kind))
            return cel_error(call->run, "sum() takes numbers of one type, or durations");
        total = i ? cel_add(call->run, total, item) : item;
    }
    return total;
}

/* Searching. */

enum { FROM_START, FROM_END };

static CelValue index_of(const CelCall *call) {
    size_t count = cel_length(call->args[0]);
    for (size_t i = 0; i < count; i++) {
        size_t index = call->variant == FROM_END ? count - 1 - i : i;
        CelValue same = cel_equal(call->run, cel_item(call->run, call->args[0], index), call->args[1]);
        if (!cel_is(same, false))
            return same.kind == CEL_BOOL ? cel_int((int64_t)index) : same;
    }
    return cel_int(-1);
}

static CelValue includes(const CelCall *call) {
    return (call->args[0].kind == CEL_LIST ? cel_contains : cel_equal)(call->run, call->args[0],
                                                                       call->args[1]);
}

/* Whether `list` holds any entry of `others`, or else all of them. */
static CelValue holds(CelRun *run, CelValue list, CelValue others, bool any) {
    CelValue result = cel_bool(!any);
    for (size_t i = 0; i < cel_length(others) && !cel_is(result, any); i++)
        result = cel_either(run, result, cel_contains(run, list, cel_item(run, others, i)), any);
    return result;
}

static CelValue set_holds(const CelCall *call) {
    return holds(call->run, call->args[0], call->args[1], call->variant);
}

static CelValue set_equivalent(const CelCall *call) {
    return cel_either(call->run, holds(call->run, call->args[0], call->args[1], false),
                      holds(call->run, call->args[1], call->args[0], false), false);
}

/* Optionals. */

static CelValue outermost(const CelCall *call) {
    size_t count = cel_length(call->args[0]);
    if (!count)
        return cel_optional(NULL);
    return cel_some(call->run, cel_item(call->run, call->args[0], call->variant == FROM_END ? count - 1 : 0));
}

static CelValue unwrap(const CelCall *call) {
    CelValues items = {0};
    for (size_t i = 0; i < cel_length(call->args[0]); i++) {
        CelValue item = cel_item(call->run, call->args[0], i);
        if (item.kind == CEL_UNKNOWN)
            return cel_unknown();
        if (item.kind != CEL_OPTIONAL)
            return cel_error(call->run, "expected an optional, not %s", cel_type_name(item.kind));
        if (item.inner)
            cel_push(call->run, &items, *item.inner);
    }
    return list_of(items);
}

const CelOverload cel_list_library[] = {
    {"+", CEL_FUNCTION, {IS_LIST, IS_LIST}, IS_LIST, concatenate, 0},
    {"distinct", CEL_METHOD, {IS_LIST}, IS_LIST, distinct, 0},
    {"slice", CEL_METHOD, {IS_LIST, IS_INT, IS_INT}, IS_LIST, slice, 0},
    {"reverse", CEL_METHOD, {IS_LIST}, IS_LIST, reverse, 0},
    {"flatten", CEL_METHOD, {IS_LIST}, IS_LIST, flatten, 0},
    {"flatten", CEL_METHOD, {IS_LIST, IS_INT}, IS_LIST, flatten, 0},
    {"lists.range", CEL_FUNCTION, {IS_INT}, IS_LIST, range, 0},
    {"sort", CEL_METHOD, {IS_LIST}, IS_LIST, sort, 0},
    {"isSorted", CEL_METHOD, {IS_LIST}, IS_BOOL, is_sorted, 0},
    {"min", CEL_METHOD, {IS_LIST}, IS_ORDERED, extreme, -1},
    {"max", CEL_METHOD, {IS_LIST}, IS_ORDERED, extreme, 1},
    {"sum", CEL_METHOD, {IS_LIST}, IS_NUMBER | IS_DURATION, sum, 0},
    {"indexOf", CEL_METHOD, {IS_LIST, IS_ANY}, IS_INT, index_of, FROM_START},
    {"lastIndexOf", CEL_METHOD, {IS_LIST, IS_ANY}, IS_INT, index_of, FROM_END},
    {"includes", CEL_METHOD, {IS_ANY, IS_ANY}, IS_BOOL, includes, 0},
    {"sets.contains", CEL_FUNCTION, {IS_LIST, IS_LIST}, IS_BOOL, set_holds, false},
    {"sets.intersects", CEL_FUNCTION, {IS_LIST, IS_LIST}, IS_BOOL, set_holds, true},
    {"sets.equivalent", CEL_FUNCTION, {IS_LIST, IS_LIST}, IS_BOOL, set_equivalent, 0},
    {"first", CEL_METHOD, {IS_LIST}, IS_OPTIONAL, outermost, FROM_START},
    {"last", CEL_METHOD, {IS_LIST}, IS_OPTIONAL, outermost, FROM_END},
    {"unwrapOpt", CEL_METHOD, {IS_LIST}, IS_LIST, unwrap, 0},
    {"optional.unwrap", CEL_FUNCTION, {IS_LIST}, IS_LIST, unwrap, 0},
    {0},
};
