/* Operators, conversions and optionals. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "cel/functions.h"
#include "yaml/scalar.h"

enum { COST_OF_DOUBLE_TEXT = 64 };

/* Arithmetic. */

static CelValue integer_arithmetic(CelRun *run, int sign, CelValue a, CelValue b) {
    bool is_unsigned = a.kind == CEL_UINT;
    __int128 x = is_unsigned ? (__int128)a.natural : a.integer,
             y = is_unsigned ? (__int128)b.natural : b.integer;
    if ((sign == '/' || sign == '%') && !y)
        return cel_error(run, "division by zero");
    __int128 result = 0;
    bool overflow = false;
    switch (sign) {
    case '*':
        overflow = __builtin_mul_overflow(x, y, &result);
        break;
    case '/':
        result = x / y;
        break;
    case '%':
        overflow = x == INT64_MIN && y == -1;
        result = x % y;
        break;
    default:
        result = sign == '+' ? x + y : x - y;
    }
    if (overflow || (is_unsigned ? result != (uint64_t)result : result != (int64_t)result))
        return cel_error(run, "integer overflow");
    return (CelValue){.kind = a.kind, .natural = (uint64_t)result};
}

static CelValue calculate(CelRun *run, int sign, CelValue a, CelValue b) {
    if (a.kind != CEL_DOUBLE)
        return integer_arithmetic(run, sign, a, b);
    double x = a.number, y = b.number;
    return cel_double(sign == '+' ? x + y : sign == '-' ? x - y : sign == '*' ? x * y : x / y);
}

CelValue cel_add(CelRun *run, CelValue a, CelValue b) {
    return calculate(run, '+', a, b);
}

static CelValue arithmetic(const CelCall *call) {
    return calculate(call->run, call->variant, call->args[0], call->args[1]);
}

static CelValue negate(const CelCall *call) {
    CelValue value = call->args[0];
    if (value.kind == CEL_DOUBLE)
        return cel_double(-value.number);
    return integer_arithmetic(call->run, '-', (CelValue){.kind = value.kind}, value);
}

static CelValue concatenate(const CelCall *call) {
    Buf out = buf_new(call->run->arena);
    cel_append(call->run, &out, call->args[0].text);
    cel_append(call->run, &out, call->args[1].text);
    return cel_text(call->args[0].kind, buf_bytes(&out));
}

/* Relations. */

static CelValue invert(const CelCall *call) {
    return cel_bool(!call->args[0].truth);
}

static CelValue equals(const CelCall *call) {
    CelValue same = cel_equal(call->run, call->args[0], call->args[1]);
    return same.kind == CEL_BOOL ? cel_bool(same.truth == call->variant) : same;
}

/* The variant of an order's row is the outcomes that make it true. */
enum { LESS = 1 << 0, SAME = 1 << 1, GREATER = 1 << 2 };

static CelValue ordered(const CelCall *call) {
    CelValue order = cel_compare(call->run, call->args[0], call->args[1]);
    return order.kind == CEL_INT ? cel_bool(call->variant & 1 << (order.integer + 1)) : order;
}

static CelValue is_in(const CelCall *call) {
    CelValue wanted = call->args[0], among = call->args[1];
    return among.kind == CEL_LIST ? cel_contains(call->run, among, wanted)
                                  : cel_found(cel_lookup(call->run, among, wanted));
}

static CelValue size_of(CelRun *run, CelValue value) {
    CelValues keys = {0};
    if (value.kind == CEL_LIST)
        return cel_int((int64_t)cel_length(value));
    if (value.kind == CEL_MAP)
        return cel_keys(run, value, &keys) ? cel_int((int64_t)keys.len) : cel_unknown();
    return cel_int(value.kind == CEL_BYTES ? (int64_t)value.text.len : cel_characters(run, value.text));
}

static CelValue size(const CelCall *call) {
    return size_of(call->run, call->args[0]);
}

/* Conversions. */

static CelValue inconvertible(CelRun *run, CelValue value, CelKind kind) {
    return cel_error(run, "cannot convert %s to %s", cel_shown(run, value), cel_type_name(kind));
}

static bool is_decimal(CelRun *run, CelValue string, bool with_sign) {
    const char *text = string.text.data;
    size_t sign = with_sign && (*text == '+' || *text == '-');
    cel_charge_bytes(run, string.text.len);
    return string.text.len > sign && sign + strspn(text + sign, "0123456789") == string.text.len;
}

static CelValue to_int(const CelCall *call) {
    CelValue value = call->args[0];
    if (value.kind == CEL_INT || (value.kind == CEL_UINT && value.natural <= INT64_MAX))
        return cel_int(value.integer);
    if (value.kind == CEL_DOUBLE && fabs(value.number) < 0x1p63)
        return cel_int((int64_t)value.number);
    if (value.kind == CEL_TIMESTAMP)
        return cel_int(value.time.seconds);
    if (value.kind == CEL_STRING && is_decimal(call->run, value, true)) {
        errno = 0;
        int64_t integer = strtoll(value.text.data, NULL, 10);
        if (!errno)
            return cel_int(integer);
    }
    return inconvertible(call->run, value, CEL_INT);
}

static CelValue to_uint(const CelCall *call) {
    CelValue value = call->args[0];
    if (value.kind == CEL_UINT || (value.kind == CEL_INT && value.integer >= 0))
        return cel_uint(value.natural);
    if (value.kind == CEL_DOUBLE && value.number >= 0 && value.number < 0x1p64)
        return cel_uint((uint64_t)value.number);
    if (value.kind == CEL_STRING && is_decimal(call->run, value, false)) {
        errno = 0;
        uint64_t natural = strtoull(value.text.data, NULL, 10);
        if (!errno)
            return cel_uint(natural);
    }
    return inconvertible(call->run, value, CEL_UINT);
}

static CelValue to_double(const CelCall *call) {
    CelValue value = call->args[0];
    if (value.kind == CEL_INT || value.kind == CEL_UINT)
        return cel_double(value.kind == CEL_INT ? (double)value.integer : (double)value.natural);
    if (value.kind == CEL_DOUBLE)
        return value;
    cel_charge_bytes(call->run, value.text.len);
    const char *text = value.text.data;
    char *end;
    errno = 0;
    double number = strtod(text, &end);
    bool hex_without_exponent = strpbrk(text, "xX") && !strpbrk(text, "pP");
    if (end == text || end != text + value.text.len || isspace((unsigned char)*text) ||
        hex_without_exponent || (errno && isinf(number)))
        return inconvertible(call->run, value, CEL_DOUBLE);
    return cel_double(number);
}

static CelValue to_bool(const CelCall *call) {
    CelValue value = call->args[0];
    if (value.kind == CEL_BOOL)
        return value;
    cel_charge_bytes(call->run, value.text.len);
    bool truth =
        cel_lacks_nul(value) && words_contain(WORDS("1", "t", "T", "true", "TRUE", "True"), value.text.data);
    if (!truth && (!cel_lacks_nul(value) ||
                   !words_contain(WORDS("0", "f", "F", "false", "FALSE", "False"), value.text.data)))
        return inconvertible(call->run, value, CEL_BOOL);
    return cel_bool(truth);
}

static const char *double_text(CelRun *run, double number) {
    cel_charge(run, COST_OF_DOUBLE_TEXT);
    if (!isfinite(number))
        return isnan(number) ? "NaN" : number > 0 ? "+Inf" : "-Inf";
    return scalar_format_float(run->arena, number, -4, 5);
}

CelValue cel_to_string(CelRun *run, CelValue value) {
    cel_charge_bytes(run, sizeof value);
    switch (value.kind) {
    case CEL_BOOL:
        return cel_string(value.truth ? "true" : "false");
    case CEL_INT:
        return cel_string(str_format(run->arena, "%" PRId64, value.integer));
    case CEL_UINT:
        return cel_string(str_format(run->arena, "%" PRIu64, value.natural));
    case CEL_DOUBLE:
        return cel_string(double_text(run, value.number));
    case CEL_STRING:
        return value;
    case CEL_BYTES:
        cel_charge_bytes(run, value.text.len);
        return utf8_valid(value.text) ? cel_text(CEL_STRING, value.text)
                                      : cel_error(run, "the bytes are not UTF-8");
    case CEL_DURATION:
    case CEL_TIMESTAMP:
        return cel_string(cel_time_text(run->arena, value));
    case CEL_IP:
    case CEL_CIDR:
        return cel_string(cel_address_text(run->arena, value));
    default:
        return cel_error(run, "cannot convert %s to string", cel_type_name(value.kind));
    }
}

static CelValue to_string(const CelCall *call) {
    return cel_to_string(call->run, call->args[0]);
}

static CelValue to_bytes(const CelCall *call) {
    return cel_text(CEL_BYTES, call->args[0].text);
}

static CelValue identity(const CelCall *call) {
    return call->args[0];
}

static CelValue type_of(const CelCall *call) {
    return (CelValue){.kind = CEL_TYPE, .integer = call->args[0].kind};
}

/* Optionals. */

static CelValue optional_of(const CelCall *call) {
    return call->count ? cel_some(call->run, call->args[0]) : cel_optional(NULL);
}

static CelValue optional_of_non_zero(const CelCall *call) {
    CelValue value = call->args[0], zero = {.kind = value.kind};
    CelKinds kind = 1U << value.kind;
    if (kind & (IS_STRING | IS_BYTES | IS_LIST | IS_MAP))
        zero = cel_equal(call->run, size_of(call->run, value), cel_int(0));
    else if (kind & (IS_NULL | IS_BOOL | IS_NUMBER | IS_DURATION))
        zero = cel_equal(call->run, value, zero);
    else
        zero = cel_bool(value.kind == CEL_TIMESTAMP && value.time.seconds == CEL_FIRST_SECOND &&
                        !value.time.nanos);
    return zero.kind != CEL_BOOL ? zero : zero.truth ? cel_optional(NULL) : cel_some(call->run, value);
}

static CelValue has_value(const CelCall *call) {
    return cel_bool(call->args[0].inner);
}

static CelValue value_of(const CelCall *call) {
    const CelValue *inner = call->args[0].inner;
    return inner ? cel_read(call->run, *inner) : cel_error(call->run, "the optional has no value");
}

enum { IS_SIZED = IS_STRING | IS_BYTES | IS_LIST | IS_MAP };

const CelOverload cel_standard_library[] = {
    {"==", CEL_FUNCTION, {IS_ANY, IS_ANY}, IS_BOOL, equals, true},
    {"!=", CEL_FUNCTION, {IS_ANY, IS_ANY}, IS_BOOL, equals, false},
    {"<", CEL_FUNCTION, {IS_ORDERED, IS_ORDERED}, IS_BOOL, ordered, LESS},
    {"<=", CEL_FUNCTION, {IS_ORDERED, IS_ORDERED}, IS_BOOL, ordered, LESS | SAME},
    {">", CEL_FUNCTION, {IS_ORDERED, IS_ORDERED}, IS_BOOL, ordered, GREATER},
    {">=", CEL_FUNCTION, {IS_ORDERED, IS_ORDERED}, IS_BOOL, ordered, GREATER | SAME},
    {"in", CEL_FUNCTION, {IS_ANY, IS_LIST | IS_MAP}, IS_BOOL, is_in, 0},
    {"!", CEL_FUNCTION, {IS_BOOL}, IS_BOOL, invert, 0},

    {"+", CEL_FUNCTION, {IS_INT, IS_INT}, IS_INT, arithmetic, '+'},
    {"+", CEL_FUNCTION, {IS_UINT, IS_UINT}, IS_UINT, arithmetic, '+'},
    {"+", CEL_FUNCTION, {IS_DOUBLE, IS_DOUBLE}, IS_DOUBLE, arithmetic, '+'},
    {"+", CEL_FUNCTION, {IS_DURATION, IS_DURATION}, IS_DURATION, arithmetic, '+'},
    {"+", CEL_FUNCTION, {IS_STRING, IS_STRING}, IS_STRING, concatenate, 0},
    {"+", CEL_FUNCTION, {IS_BYTES, IS_BYTES}, IS_BYTES, concatenate, 0},
    {"-", CEL_FUNCTION, {IS_INT, IS_INT}, IS_INT, arithmetic, '-'},
    {"-", CEL_FUNCTION, {IS_UINT, IS_UINT}, IS_UINT, arithmetic, '-'},
    {"-", CEL_FUNCTION, {IS_DOUBLE, IS_DOUBLE}, IS_DOUBLE, arithmetic, '-'},
    {"-", CEL_FUNCTION, {IS_DURATION, IS_DURATION}, IS_DURATION, arithmetic, '-'},
    {"-", CEL_FUNCTION, {IS_INT}, IS_INT, negate, 0},
    {"-", CEL_FUNCTION, {IS_DOUBLE}, IS_DOUBLE, negate, 0},
    {"*", CEL_FUNCTION, {IS_INT, IS_INT}, IS_INT, arithmetic, '*'},
    {"*", CEL_FUNCTION, {IS_UINT, IS_UINT}, IS_UINT, arithmetic, '*'},
    {"*", CEL_FUNCTION, {IS_DOUBLE, IS_DOUBLE}, IS_DOUBLE, arithmetic, '*'},
    {"/", CEL_FUNCTION, {IS_INT, IS_INT}, IS_INT, arithmetic, '/'},
    {"/", CEL_FUNCTION, {IS_UINT, IS_UINT}, IS_UINT, arithmetic, '/'},
    {"/", CEL_FUNCTION, {IS_DOUBLE, IS_DOUBLE}, IS_DOUBLE, arithmetic, '/'},
    {"%", CEL_FUNCTION, {IS_INT, IS_INT}, IS_INT, arithmetic, '%'},
    {"%", CEL_FUNCTION, {IS_UINT, IS_UINT}, IS_UINT, arithmetic, '%'},

    {"size", CEL_FUNCTION, {IS_SIZED}, IS_INT, size, 0},
    {"size", CEL_METHOD, {IS_SIZED}, IS_INT, size, 0},
    {"int", CEL_FUNCTION, {IS_NUMBER | IS_STRING | IS_TIMESTAMP}, IS_INT, to_int, 0},
    {"uint", CEL_FUNCTION, {IS_NUMBER | IS_STRING}, IS_UINT, to_uint, 0},
    {"double", CEL_FUNCTION, {IS_NUMBER | IS_STRING}, IS_DOUBLE, to_double, 0},
    {"bool", CEL_FUNCTION, {IS_BOOL | IS_STRING}, IS_BOOL, to_bool, 0},
    {"string", CEL_FUNCTION, {IS_ORDERED | IS_IP | IS_CIDR}, IS_STRING, to_string, 0},
    {"bytes", CEL_FUNCTION, {IS_STRING | IS_BYTES}, IS_BYTES, to_bytes, 0},
    {"duration", CEL_FUNCTION, {IS_DURATION}, IS_DURATION, identity, 0},
    {"timestamp", CEL_FUNCTION, {IS_TIMESTAMP}, IS_TIMESTAMP, identity, 0},
    {"dyn", CEL_FUNCTION, {IS_ANY}, IS_ANY, identity, 0},
    {"type", CEL_FUNCTION, {IS_ANY}, IS_TYPE, type_of, 0},

    {"optional.none", CEL_FUNCTION, {0}, IS_OPTIONAL, optional_of, 0},
    {"optional.of", CEL_FUNCTION, {IS_ANY}, IS_OPTIONAL, optional_of, 0},
    {"optional.ofNonZeroValue", CEL_FUNCTION, {IS_ANY}, IS_OPTIONAL, optional_of_non_zero, 0},
    {"hasValue", CEL_METHOD, {IS_OPTIONAL}, IS_BOOL, has_value, 0},
    {"value", CEL_METHOD, {IS_OPTIONAL}, IS_ANY, value_of, 0},
    {0},
};
