/* The method format(), as in '%s has %d'.format([name, count]).
 *
 * Kubernetes has the second version of it, which writes numbers for American readers (1,234.50) and
 * quotes the strings inside a list. CEL's specification describes a later one. */
#include <math.h>

#include "cel/functions.h"

enum { DEFAULT_PRECISION = 6, MOST_PRECISION = 100, COST_OF_NUMBER = 64 };

/* Each of these appends to `out` and returns true, or else returns unknown or an error. */

static CelValue add_value(CelRun *run, Buf *out, CelValue value, bool nested);

static CelValue added(CelRun *run, Buf *out, const char *text) {
    cel_append(run, out, bytes_of(text));
    return cel_bool(true);
}

static CelValue add_list(CelRun *run, Buf *out, CelValue list) {
    CelValue outcome = added(run, out, "[");
    for (size_t i = 0; i < cel_length(list) && cel_is_known(outcome); i++) {
        added(run, out, i ? ", " : "");
        outcome = add_value(run, out, cel_item(run, list, i), true);
    }
    added(run, out, "]");
    return outcome;
}

static CelValue add_map(CelRun *run, Buf *out, CelValue map) {
    CelValues keys = {0};
    Strings entries = {0};
    if (!cel_keys(run, map, &keys))
        return cel_unknown();
    vec_each (key, &keys) {
        Buf entry = buf_new(run->arena);
        add_value(run, &entry, key, true);
        added(run, &entry, ":");
        CelValue outcome = add_value(run, &entry, cel_lookup(run, map, key), true);
        if (!cel_is_known(outcome))
            return outcome;
        vec_push(run->arena, &entries, entry.data);
    }
    strings_sort(&entries);
    added(run, out, "{");
    added(run, out, str_join(run->arena, &entries, ", "));
    return added(run, out, "}");
}

static CelValue add_scalar(CelRun *run, Buf *out, CelValue value, bool nested) {
    CelValue text = cel_to_string(run, value);
    if (text.kind != CEL_STRING)
        return text;
    bool time = value.kind == CEL_DURATION || value.kind == CEL_TIMESTAMP;
    if (nested && value.kind == CEL_DOUBLE && isfinite(value.number))
        return added(run, out, str_format(run->arena, "%f", value.number));
    if (!nested || value.kind == CEL_BOOL || value.kind == CEL_INT || value.kind == CEL_UINT) {
        cel_append(run, out, text.text);
        return cel_bool(true);
    }
    added(run, out,
          value.kind == CEL_BYTES      ? "b"
          : !time                      ? ""
          : value.kind == CEL_DURATION ? "duration("
                                       : "timestamp(");
    cel_append_quoted(run, out, text.text);
    return added(run, out, time ? ")" : "");
}

static CelValue add_value(CelRun *run, Buf *out, CelValue value, bool nested) {
    cel_enter(run);
    switch (value.kind) {
    case CEL_UNKNOWN:
        return cel_leave(run, cel_unknown());
    case CEL_NULL:
        return cel_leave(run, added(run, out, "null"));
    case CEL_TYPE:
        return cel_leave(run, added(run, out, cel_type_name(value.integer)));
    case CEL_LIST:
        return cel_leave(run, add_list(run, out, value));
    case CEL_MAP:
        return cel_leave(run, add_map(run, out, value));
    default:
        return cel_leave(run, add_scalar(run, out, value, nested));
    }
}

static CelValue add_integer(CelRun *run, Buf *out, CelValue value, char verb) {
    const char *digits = verb == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    unsigned base = verb == 'b' ? 2 : verb == 'o' ? 8 : verb == 'd' ? 10 : 16;
    bool negative = value.kind == CEL_INT && value.integer < 0;
    uint64_t rest = value.kind == CEL_BOOL ? value.truth : negative ? 0 - value.natural : value.natural;
    char text[sizeof "-" + 64] = "", *at = text + sizeof text - 1;
    do
        *--at = digits[rest % base];
    while (rest /= base);
    if (negative)
        *--at = '-';
    return added(run, out, at);
}

static CelValue add_hex(CelRun *run, Buf *out, Bytes text, char verb) {
    cel_charge(run, text.len);
    for (size_t i = 0; i < text.len; i++)
        buf_printf(out, verb == 'X' ? "%02X" : "%02x", (unsigned char)text.data[i]);
    return cel_bool(true);
}

static CelValue add_fixed(CelRun *run, Buf *out, double number, int precision) {
    const char *text = str_format(run->arena, "%.*f", precision, fabs(number));
    size_t whole = strcspn(text, ".");
    added(run, out, number < 0 ? "-" : "");
    for (size_t i = 0; i < whole; i++)
        cel_append(run, out,
                   bytes_of((char[]){text[i], i + 1 < whole && (whole - i) % 3 == 1 ? ',' : '\0', '\0'}));
    return added(run, out, text + whole);
}

/* 1.052033×10⁰³. The precision goes unused. */
static CelValue add_scientific(CelRun *run, Buf *out, double number) {
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    const char *text = str_format(run->arena, "%e", number), *exponent = strchr(text, 'e');
    cel_append(run, out, (Bytes){text, exponent - text});
    added(run, out, exponent[1] == '-' ? "×10⁻" : "×10");
    for (const char *digit = exponent + 2; *digit; digit++)
        added(run, out, raised[*digit - '0']);
    return cel_bool(true);
}

static CelValue add_double(CelRun *run, Buf *out, double number, char verb, int precision) {
    cel_charge(run, COST_OF_NUMBER);
    if (!isfinite(number))
        return added(run, out, isnan(number) ? "NaN" : number > 0 ? "∞" : "-∞");
    return verb == 'f' ? add_fixed(run, out, number, precision) : add_scientific(run, out, number);
}

static CelValue add_clause(CelRun *run, Buf *out, CelValue value, char verb, int precision) {
    CelKinds kind = 1U << value.kind;
    if (verb == 's' || value.kind == CEL_UNKNOWN)
        return add_value(run, out, value, false);
    if (((kind & (IS_INT | IS_UINT)) && strchr("bodxX", verb)) || (kind == IS_BOOL && verb == 'b'))
        return add_integer(run, out, value, verb);
    if ((kind & (IS_STRING | IS_BYTES)) && strchr("xX", verb))
        return add_hex(run, out, value.text, verb);
    if (kind == IS_STRING && strchr("ef", verb) &&
        str_index(value.text.data, WORDS("NaN", "Infinity", "-Infinity")) >= 0)
        return add_double(run, out, strtod(value.text.data, NULL), verb, precision);
    if (kind == IS_DOUBLE && strchr("ef", verb))
        return add_double(run, out, value.number, verb, precision);
    return cel_error(run, "a clause of the format does not take %s", cel_type_name(value.kind));
}

CelValue cel_format(const CelCall *call) {
    CelRun *run = call->run;
    const char *at = call->args[0].text.data, *end = at + call->args[0].text.len;
    Buf out = buf_new(run->arena);
    size_t used = 0;
    for (const char *percent; (percent = memchr(at, '%', end - at)); at++) {
        cel_append(run, &out, (Bytes){at, percent - at});
        at = percent + 1;
        if (*at == '%') {
            added(run, &out, "%");
            continue;
        }
        long precision = DEFAULT_PRECISION;
        if (*at == '.' && strspn(at + 1, "0123456789")) {
            precision = strtol(at + 1, NULL, 10);
            at += 1 + strspn(at + 1, "0123456789");
            cel_charge_bytes(run, at - percent);
        }
        if (!*at || !strchr("sdfeboxX", *at) || precision > MOST_PRECISION)
            return cel_error(run, "the format has a malformed clause");
        if (used == cel_length(call->args[1]))
            return cel_error(run, "the format has more clauses than arguments");
        CelValue outcome = add_clause(run, &out, cel_item(run, call->args[1], used++), *at, (int)precision);
        if (!cel_is_known(outcome))
            return outcome;
    }
    cel_append(run, &out, (Bytes){at, end - at});
    return cel_text(CEL_STRING, buf_bytes(&out));
}
