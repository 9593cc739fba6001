#include "cel/value.h"

#include <math.h>

#include "cel/functions.h"

enum { MOST_SHOWN = 80, COST_OF_ERROR = 16, FIELDS_PER_COST = 4 };

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

void cel_stop(CelRun *run) {
    longjmp(run->stop, 1);
}

CelValue cel_error(CelRun *run, const char *format, ...) {
    cel_charge(run, COST_OF_ERROR);
    va_list args;
    va_start(args, format);
    const char *message = str_vformat(run->arena, format, args);
    va_end(args);
    return cel_text(CEL_ERROR, bytes_of(message));
}

const char *cel_shown(CelRun *run, CelValue value) {
    if (run->secret)
        return "(hidden)";
    if (value.kind == CEL_STRING)
        return str_format(run->arena, "\"%.*s%s\"", MOST_SHOWN, value.text.data,
                          value.text.len > MOST_SHOWN ? "..." : "");
    return value.kind >= CEL_BOOL && value.kind <= CEL_DOUBLE ? cel_to_string(run, value).text.data
                                                              : cel_type_name(value.kind);
}

const char *cel_type_name(CelKind kind) {
    static const char *const names[CEL_ANY + 1] = {
        [CEL_UNKNOWN] = "unknown",
        [CEL_ERROR] = "error",
        [CEL_NULL] = "null_type",
        [CEL_BOOL] = "bool",
        [CEL_INT] = "int",
        [CEL_UINT] = "uint",
        [CEL_DOUBLE] = "double",
        [CEL_STRING] = "string",
        [CEL_BYTES] = "bytes",
        [CEL_LIST] = "list",
        [CEL_MAP] = "map",
        [CEL_DURATION] = "google.protobuf.Duration",
        [CEL_TIMESTAMP] = "google.protobuf.Timestamp",
        [CEL_OPTIONAL] = "optional_type",
        [CEL_TYPE] = "type",
        [CEL_QUANTITY] = "kubernetes.Quantity",
        [CEL_URL] = "kubernetes.URL",
        [CEL_IP] = "net.IP",
        [CEL_CIDR] = "net.CIDR",
        [CEL_SEMVER] = "kubernetes.Semver",
        [CEL_FORMAT] = "kubernetes.NamedFormat",
    };
    return str_or(names[kind], "dyn");
}

/* Making. */

CelValue cel_substring(CelRun *run, const char *start, size_t len) {
    cel_charge(run, 1 + len / CEL_BYTES_PER_COST);
    return cel_text(CEL_STRING, (Bytes){str_copy_n(run->arena, start, len), len});
}

CelValue cel_some(CelRun *run, CelValue inner) {
    cel_charge_bytes(run, sizeof inner);
    return cel_optional(arena_copy(run->arena, &inner, sizeof inner));
}

void cel_push(CelRun *run, CelValues *values, CelValue value) {
    cel_charge_bytes(run, sizeof value);
    vec_push(run->arena, values, value);
}

void cel_append(CelRun *run, Buf *out, Bytes text) {
    cel_charge(run, 1 + text.len / CEL_BYTES_PER_COST);
    buf_add(out, text.data, text.len);
}

/* Nodes. */

static bool is_unknown(const CelView *view, const char *text) {
    return view->is_unknown && view->is_unknown(view, text);
}

/* JSON carries 2.0 as 2. */
static CelValue number_of(const Node *node) {
    int64_t integer;
    double number;
    if (node_int(node, &integer))
        return cel_int(integer);
    if (!node_number(node, &number))
        return cel_unknown();
    return number == floor(number) && fabs(number) < 0x1p63 ? cel_int((int64_t)number) : cel_double(number);
}

static CelValue written_value(const CelView *view, const Node *node) {
    switch (node->kind) {
    case NODE_NULL:
        return cel_null();
    case NODE_BOOL:
        return cel_bool(node_true(node, ""));
    case NODE_INT:
    case NODE_FLOAT:
        return number_of(node);
    case NODE_LIST:
        return (CelValue){.kind = CEL_LIST, .view = view, .node = node};
    case NODE_MAP:
        return (CelValue){.kind = CEL_MAP, .view = view, .node = node};
    default:
        if (!is_unknown(view, node->text))
            return cel_text(CEL_STRING, (Bytes){node->text, node->text_len});
        /* A value that is nothing but variables may come out empty, and so null. */
        return (CelValue){.kind = CEL_UNKNOWN,
                          .present = !str_starts(node->text, "${") || !str_ends(node->text, "}")};
    }
}

CelValue cel_node(const CelView *view, const Node *node) {
    if (!node)
        return cel_null();
    bool unknown = (node->marks & NODE_UNKNOWN) || (node->kind == NODE_LIST && (node->marks & NODE_OPEN));
    CelValue value = unknown ? cel_unknown() : written_value(view, node);
    if (unknown && !(node->marks & NODE_UNKNOWN) && !view->item)
        value = (CelValue){.kind = CEL_UNKNOWN, .present = node->list.len > 0, .view = view, .node = node};
    value.secret = (node->marks & NODE_SECRET) || (view->is_secret && view->is_secret(view, node));
    if (view->on_read)
        view->on_read(view, node);
    return value;
}

static bool has_unknown_keys(CelValue map) {
    if (map.node->marks & NODE_OPEN)
        return true;
    if (map.view->is_unknown)
        vec_each_ref (field, &map.node->map)
            if (is_unknown(map.view, field->key))
                return true;
    return false;
}

/* Lists and maps. */

static CelValue read_entry(CelRun *run, CelValue container, CelValue entry) {
    entry.secret |= container.secret;
    if (container.view && entry.kind == CEL_STRING)
        cel_charge(run, entry.text.len / (8 * (size_t)CEL_BYTES_PER_COST));
    return cel_read(run, entry);
}

CelValue cel_item(CelRun *run, CelValue list, size_t index) {
    cel_charge(run, 1);
    if (!list.view)
        return read_entry(run, list, list.items[index]);
    return read_entry(run, list,
                      list.view->item ? list.view->item(run->arena, list, index)
                                      : cel_node(list.view, list.node->list.items[index]));
}

CelValue cel_lookup(CelRun *run, CelValue map, CelValue key) {
    if (!map.view) {
        for (size_t i = 0; i < map.count; i++)
            if (cel_is(cel_equal(run, cel_read(run, map.items[2 * i]), key), true))
                return read_entry(run, map, map.items[2 * i + 1]);
        return cel_absent();
    }
    if (key.kind != CEL_STRING || !cel_lacks_nul(key))
        return cel_absent();
    cel_charge(run, map.node->map.len / FIELDS_PER_COST + key.text.len / CEL_BYTES_PER_COST);
    if (map.view->field) {
        CelValue value = map.view->field(run->arena, map, key.text.data);
        bool may_be_set = value.kind == CEL_ABSENT && (map.node->marks & NODE_OPEN);
        return may_be_set ? cel_unknown() : read_entry(run, map, value);
    }
    const Node *node = node_get(map.node, key.text.data);
    if (node)
        return read_entry(run, map, cel_node(map.view, node));
    return has_unknown_keys(map) ? cel_unknown() : cel_absent();
}

bool cel_keys(CelRun *run, CelValue map, CelValues *keys) {
    if (!map.view) {
        for (size_t i = 0; i < map.count; i++)
            cel_push(run, keys, cel_read(run, map.items[2 * i]));
        return true;
    }
    Strings names = {0};
    bool exact = !map.view->keys || map.view->keys(run->arena, map, &names);
    exact &= !(map.node->marks & NODE_OPEN);
    vec_each_ref (field, &map.node->map) {
        /* An unknown value may come out as null, and take its key with it. */
        exact &= !(field->value->marks & NODE_UNKNOWN);
        if (!map.view->keys)
            vec_push(run->arena, &names, field->key);
    }
    vec_each (name, &names) {
        cel_charge(run, 1 + strlen(name) / CEL_BYTES_PER_COST);
        if (is_unknown(map.view, name))
            exact = false;
        else
            cel_push(run, keys, cel_string(name));
    }
    return exact;
}

CelValue cel_found(CelValue entry) {
    return entry.kind == CEL_UNKNOWN && !entry.present ? entry : cel_bool(entry.kind != CEL_ABSENT);
}

/* Logic, equality and order. */

CelValue cel_either(CelRun *run, CelValue a, CelValue b, bool decisive) {
    if (cel_is(a, decisive) || cel_is(b, decisive))
        return cel_bool(decisive);
    if (a.kind == CEL_UNKNOWN || b.kind == CEL_UNKNOWN)
        return cel_unknown();
    CelValue odd = a.kind == CEL_BOOL ? b : a;
    if (odd.kind == CEL_BOOL || odd.kind == CEL_ERROR)
        return odd;
    return cel_error(run, "a condition must be a bool, not %s", cel_type_name(odd.kind));
}

static bool is_number(CelValue value) {
    return value.kind >= CEL_INT && value.kind <= CEL_DOUBLE;
}

static double as_double(CelValue value) {
    if (value.kind == CEL_DOUBLE)
        return value.number;
    return value.kind == CEL_INT ? (double)value.integer : (double)value.natural;
}

static bool is_nan(CelValue value) {
    return value.kind == CEL_DOUBLE && isnan(value.number);
}

static int compare_numbers(CelValue a, CelValue b) {
    if (a.kind == CEL_DOUBLE || b.kind == CEL_DOUBLE)
        return ORDER(as_double(a), as_double(b));
    bool a_negative = a.kind == CEL_INT && a.integer < 0, b_negative = b.kind == CEL_INT && b.integer < 0;
    return a_negative != b_negative ? b_negative - a_negative : ORDER(a.natural, b.natural);
}

static int compare_texts(CelRun *run, Bytes a, Bytes b) {
    size_t common = a.len < b.len ? a.len : b.len;
    cel_charge_bytes(run, common);
    int order = memcmp(a.data, b.data, common);
    return order ? ORDER(order, 0) : ORDER(a.len, b.len);
}

CelValue cel_compare(CelRun *run, CelValue a, CelValue b) {
    cel_charge(run, 1);
    if (a.kind == CEL_UNKNOWN || b.kind == CEL_UNKNOWN)
        return cel_unknown();
    if (is_nan(a) || is_nan(b))
        return cel_error(run, "NaN has no order");
    if (is_number(a) && is_number(b))
        return cel_int(compare_numbers(a, b));
    switch (a.kind == b.kind ? a.kind : CEL_ANY) {
    case CEL_BOOL:
        return cel_int(ORDER(a.truth, b.truth));
    case CEL_STRING:
    case CEL_BYTES:
        return cel_int(compare_texts(run, a.text, b.text));
    case CEL_DURATION:
        return cel_int(ORDER(a.integer, b.integer));
    case CEL_TIMESTAMP:
        return cel_int(a.time.seconds != b.time.seconds ? ORDER(a.time.seconds, b.time.seconds)
                                                        : ORDER(a.time.nanos, b.time.nanos));
    default:
        return cel_error(run, "%s and %s have no order", cel_type_name(a.kind), cel_type_name(b.kind));
    }
}

CelValue cel_contains(CelRun *run, CelValue list, CelValue wanted) {
    CelValue found = cel_bool(false);
    for (size_t i = 0; i < cel_length(list) && !cel_is(found, true); i++)
        found = cel_either(run, found, cel_equal(run, cel_item(run, list, i), wanted), true);
    return found;
}

/* As in Kubernetes, the type of the left list decides whether order counts. */
static CelValue equal_lists(CelRun *run, CelValue a, CelValue b) {
    CelValue same = cel_bool(cel_length(a) == cel_length(b));
    for (size_t i = 0; i < cel_length(a) && !cel_is(same, false); i++) {
        CelValue item = cel_item(run, a, i), match = cel_equal(run, item, cel_item(run, b, i));
        if (a.list_type != CEL_LIST_ATOMIC && !cel_is(match, true))
            match = cel_contains(run, b, item);
        same = cel_either(run, same, match, false);
    }
    return same;
}

static CelValue equal_entries(CelRun *run, CelValue a, CelValue b) {
    if (a.kind != CEL_ABSENT && b.kind != CEL_ABSENT)
        return cel_equal(run, a, b);
    CelValue found = cel_found(a.kind == CEL_ABSENT ? b : a);
    return found.kind == CEL_BOOL ? cel_bool(!found.truth) : found;
}

static CelValue equal_maps(CelRun *run, CelValue a, CelValue b) {
    CelValues keys = {0};
    bool exact = cel_keys(run, a, &keys);
    size_t of_a = keys.len;
    exact &= cel_keys(run, b, &keys);
    if (exact && keys.len != 2 * of_a)
        return cel_bool(false);
    CelValue same = exact ? cel_bool(true) : cel_unknown();
    for (size_t i = 0; i < (exact ? of_a : keys.len) && !cel_is(same, false); i++) {
        CelValue key = keys.items[i];
        same = cel_either(run, same, equal_entries(run, cel_lookup(run, a, key), cel_lookup(run, b, key)),
                          false);
    }
    return same;
}

static CelValue equal_of_one_kind(CelRun *run, CelValue a, CelValue b) {
    switch (a.kind) {
    case CEL_NULL:
        return cel_bool(true);
    case CEL_STRING:
    case CEL_BYTES:
        return cel_bool(a.text.len == b.text.len && compare_texts(run, a.text, b.text) == 0);
    case CEL_LIST:
        return equal_lists(run, a, b);
    case CEL_MAP:
        return equal_maps(run, a, b);
    case CEL_OPTIONAL:
        if (!a.inner || !b.inner)
            return cel_bool(a.inner == b.inner);
        return cel_equal(run, cel_read(run, *a.inner), cel_read(run, *b.inner));
    case CEL_TYPE:
    case CEL_FORMAT:
        return cel_bool(a.integer == b.integer);
    case CEL_IP:
    case CEL_CIDR:
        return cel_bool(memcmp(&a.address, &b.address, sizeof a.address) == 0);
    case CEL_URL:
        return cel_bool(cel_same_url(run, a, b));
    case CEL_QUANTITY:
    case CEL_SEMVER:
        return cel_bool(cel_compare_parsed(run, a, b) == 0);
    default:
        return cel_bool(cel_compare(run, a, b).integer == 0);
    }
}

CelValue cel_equal(CelRun *run, CelValue a, CelValue b) {
    cel_enter(run);
    if (!cel_is_known(a) || !cel_is_known(b))
        return cel_leave(run, cel_unknown());
    if (is_number(a) && is_number(b))
        return cel_leave(run, cel_bool(!is_nan(a) && !is_nan(b) && compare_numbers(a, b) == 0));
    return cel_leave(run, a.kind == b.kind ? equal_of_one_kind(run, a, b) : cel_bool(false));
}
