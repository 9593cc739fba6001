/* Kubernetes' libraries for quantities, semantic versions, named formats and the authorizer. */
#include <ctype.h>

#include "base/semver.h"
#include "cel/functions.h"
#include "syntax/format.h"
#include "syntax/quantity.h"

#define BILLION 1000000000

enum { COST_OF_PARSING = 16 };

/* Quantities. One that is too large or too long to be held exactly is unknown. */

static CelValue quantity_value(CelRun *run, Quantity quantity) {
    cel_charge_bytes(run, sizeof quantity);
    if (!quantity.exact)
        return cel_unknown();
    return (CelValue){.kind = CEL_QUANTITY, .parsed = arena_copy(run->arena, &quantity, sizeof quantity)};
}

static Quantity quantity_in(CelValue value) {
    if (value.kind == CEL_QUANTITY)
        return *(const Quantity *)value.parsed;
    return (Quantity){(double)value.integer, true, (QuantityNanos)value.integer * BILLION, true};
}

/* The variant is the kind of result: the quantity, or whether there is one. */
static CelValue read_quantity(const CelCall *call) {
    Quantity quantity;
    cel_charge(call->run, COST_OF_PARSING + call->args[0].text.len);
    bool valid = quantity_parse(call->args[0].text, &quantity);
    if (call->variant == CEL_BOOL)
        return cel_bool(valid);
    return valid ? quantity_value(call->run, quantity)
                 : cel_error(call->run, "%s is no quantity", cel_shown(call->run, call->args[0]));
}

static CelValue quantity_sign(const CelCall *call) {
    QuantityNanos nanos = quantity_in(call->args[0]).nanos;
    return cel_int((nanos > 0) - (nanos < 0));
}

static CelValue quantity_float(const CelCall *call) {
    return cel_double(quantity_in(call->args[0]).approximate);
}

/* The variant is the kind of result: the integer, or whether there is one. */
static CelValue quantity_integer(const CelCall *call) {
    Quantity quantity = quantity_in(call->args[0]);
    QuantityNanos whole = quantity.nanos / BILLION;
    bool fits = quantity.integral && whole == (int64_t)whole;
    if (call->variant == CEL_BOOL)
        return cel_bool(fits);
    return fits ? cel_int((int64_t)whole) : cel_error(call->run, "the quantity is no integer");
}

/* The variant is 1 to add and -1 to subtract. */
static CelValue quantity_sum(const CelCall *call) {
    Quantity a = quantity_in(call->args[0]), b = quantity_in(call->args[1]);
    __int128 nanos;
    bool exact = call->variant > 0 ? !__builtin_add_overflow(a.nanos, b.nanos, &nanos)
                                   : !__builtin_sub_overflow(a.nanos, b.nanos, &nanos);
    bool integral = !b.nanos ? a.integral : !a.nanos ? b.integral : a.integral && b.integral;
    return quantity_value(call->run, (Quantity){(double)nanos / BILLION, exact, nanos, integral});
}

/* Versions. */

/* Drops a "v" and leading zeros, and adds the parts that are missing: v1.02 is 1.2.0. */
static const char *normalized(Arena *arena, const char *text) {
    Buf out = buf_new(arena);
    text += *text == 'v';
    for (int part = 0; part < 3; part++) {
        while (*text == '0' && isdigit((unsigned char)text[1]))
            text++;
        size_t len = part < 2 ? strcspn(text, ".") : strlen(text);
        buf_printf(&out, "%s%.*s", part ? "." : "", (int)len, text);
        text = text[len] ? text + len + 1 : "0";
    }
    return out.data;
}

/* The variant is the kind of result: the version, or whether there is one. */
static CelValue read_version(const CelCall *call) {
    Arena *arena = call->run->arena;
    CelValue string = call->args[0];
    cel_charge(call->run, COST_OF_PARSING + string.text.len);
    Semver *version = NEW(arena, Semver);
    const char *text =
        call->count == 2 && call->args[1].truth ? normalized(arena, string.text.data) : string.text.data;
    bool valid = cel_lacks_nul(string) && semver_parse_strict(arena, text, version);
    if (call->variant == CEL_BOOL)
        return cel_bool(valid);
    return valid ? (CelValue){.kind = CEL_SEMVER, .parsed = version}
                 : cel_error(call->run, "%s is no semantic version", cel_shown(call->run, string));
}

static CelValue version_part(const CelCall *call) {
    return cel_int((int64_t)((const Semver *)call->args[0].parsed)->parts[call->variant]);
}

int cel_compare_parsed(CelRun *run, CelValue a, CelValue b) {
    if (a.kind == CEL_QUANTITY)
        return (quantity_in(a).nanos > quantity_in(b).nanos) - (quantity_in(a).nanos < quantity_in(b).nanos);
    const Semver *left = a.parsed, *right = b.parsed;
    cel_charge_bytes(run, strlen(left->prerelease) + strlen(right->prerelease));
    return semver_compare(left, right);
}

/* The variant is the order that makes it true, or 0 for the order itself. */
static CelValue compare(const CelCall *call) {
    int order = cel_compare_parsed(call->run, call->args[0], call->args[1]);
    return call->variant ? cel_bool(order == call->variant) : cel_int(order);
}

/* Named formats. A format's value is its position in this table. */

static const struct {
    const char *name;
    Format format;
    bool prefix; /* a name is made of it by adding characters, so it may end in '-' */
} formats[] = {
    {"dns1123Label", FORMAT_DNS_LABEL, false},
    {"dns1123Subdomain", FORMAT_DNS_SUBDOMAIN, false},
    {"dns1035Label", FORMAT_DNS_1035_LABEL, false},
    {"dns1123LabelPrefix", FORMAT_DNS_LABEL, true},
    {"dns1123SubdomainPrefix", FORMAT_DNS_SUBDOMAIN, true},
    {"dns1035LabelPrefix", FORMAT_DNS_1035_LABEL, true},
    {"qualifiedName", FORMAT_QUALIFIED_NAME, false},
    {"labelValue", FORMAT_LABEL_VALUE, false},
    {"uri", FORMAT_URI, false},
    {"uuid", FORMAT_UUID, false},
    {"byte", FORMAT_BASE64, false},
    {"date", FORMAT_DATE, false},
    {"datetime", FORMAT_DATE_TIME, false},
};

static CelValue format_at(const CelCall *call) {
    return (CelValue){.kind = CEL_FORMAT, .integer = call->variant};
}

static CelValue format_named(const CelCall *call) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (str_eq(formats[i].name, call->args[0].text.data))
            return cel_some(call->run, (CelValue){.kind = CEL_FORMAT, .integer = (int64_t)i});
    return cel_optional(NULL);
}

/* format_fits is lenient with some formats, since it must refuse nothing valid. Here both answers count. */
static bool has_format(CelRun *run, CelValue string, Format format) {
    const char *text = string.text.data;
    CelValue ignored;
    if (!cel_lacks_nul(string) || !format_fits(format, text))
        return false;
    switch (format) {
    case FORMAT_URI:
        return cel_is_url(run, string);
    case FORMAT_BASE64:
        return *text && !strpbrk(text, "\r\n");
    case FORMAT_DATE:
        return cel_read_timestamp(str_format(run->arena, "%sT00:00:00Z", text), &ignored);
    case FORMAT_DATE_TIME:
        return cel_read_timestamp(str_replace(run->arena, str_replace(run->arena, text, "t", "T"), "z", "Z"),
                                  &ignored);
    default:
        return true;
    }
}

/* No value if the string has the format, and otherwise a list of what is wrong, in custody's words. */
static CelValue validate(const CelCall *call) {
    CelRun *run = call->run;
    CelValue string = call->args[1];
    Format format = formats[call->args[0].integer].format;
    cel_charge(run, COST_OF_PARSING + string.text.len);
    /* Kubernetes puts a letter in the place of the dash and of the character before it. */
    if (formats[call->args[0].integer].prefix && string.text.len > 1 && str_ends(string.text.data, "-"))
        string = cel_string(str_format(run->arena, "%.*sa", (int)string.text.len - 2, string.text.data));
    if (has_format(run, string, format))
        return cel_optional(NULL);
    CelValues faults = {0};
    cel_push(run, &faults, cel_string(str_format(run->arena, "must be %s", format_name(format))));
    return cel_some(run, cel_list(faults.items, faults.len));
}

/* The authorizer is always unknown, so its rows only let expressions compile. */
#define AUTHORIZER(name, result, ...)                                                                        \
    { name, CEL_METHOD, {IS_AUTHORIZER, __VA_ARGS__}, result, NULL, 0 }

const CelOverload cel_kubernetes_library[] = {
    {"quantity", CEL_FUNCTION, {IS_STRING}, IS_QUANTITY, read_quantity, CEL_QUANTITY},
    {"isQuantity", CEL_FUNCTION, {IS_STRING}, IS_BOOL, read_quantity, CEL_BOOL},
    {"sign", CEL_FUNCTION, {IS_QUANTITY}, IS_INT, quantity_sign, 0},
    {"asApproximateFloat", CEL_METHOD, {IS_QUANTITY}, IS_DOUBLE, quantity_float, 0},
    {"asInteger", CEL_METHOD, {IS_QUANTITY}, IS_INT, quantity_integer, CEL_INT},
    {"isInteger", CEL_METHOD, {IS_QUANTITY}, IS_BOOL, quantity_integer, CEL_BOOL},
    {"add", CEL_METHOD, {IS_QUANTITY, IS_QUANTITY | IS_INT}, IS_QUANTITY, quantity_sum, 1},
    {"sub", CEL_METHOD, {IS_QUANTITY, IS_QUANTITY | IS_INT}, IS_QUANTITY, quantity_sum, -1},
    {"isGreaterThan", CEL_METHOD, {IS_QUANTITY, IS_QUANTITY}, IS_BOOL, compare, 1},
    {"isLessThan", CEL_METHOD, {IS_QUANTITY, IS_QUANTITY}, IS_BOOL, compare, -1},
    {"compareTo", CEL_METHOD, {IS_QUANTITY, IS_QUANTITY}, IS_INT, compare, 0},

    {"semver", CEL_FUNCTION, {IS_STRING}, IS_SEMVER, read_version, CEL_SEMVER},
    {"semver", CEL_FUNCTION, {IS_STRING, IS_BOOL}, IS_SEMVER, read_version, CEL_SEMVER},
    {"isSemver", CEL_FUNCTION, {IS_STRING}, IS_BOOL, read_version, CEL_BOOL},
    {"isSemver", CEL_FUNCTION, {IS_STRING, IS_BOOL}, IS_BOOL, read_version, CEL_BOOL},
    {"major", CEL_METHOD, {IS_SEMVER}, IS_INT, version_part, 0},
    {"minor", CEL_METHOD, {IS_SEMVER}, IS_INT, version_part, 1},
    {"patch", CEL_METHOD, {IS_SEMVER}, IS_INT, version_part, 2},
    {"isGreaterThan", CEL_METHOD, {IS_SEMVER, IS_SEMVER}, IS_BOOL, compare, 1},
    {"isLessThan", CEL_METHOD, {IS_SEMVER, IS_SEMVER}, IS_BOOL, compare, -1},
    {"compareTo", CEL_METHOD, {IS_SEMVER, IS_SEMVER}, IS_INT, compare, 0},

    {"format.dns1123Label", CEL_FUNCTION, {0}, IS_FORMAT, format_at, 0},
    {"format.dns1123Subdomain", CEL_FUNCTION, {0}, IS_FORMAT, format_at, 1},
    {"format.dns1035Label", CEL_FUNCTION, {0}, IS_FORMAT, format_at, 2},
    {"format.dns1123LabelPrefix", CEL_FUNCTION, {0}, IS_FORMAT, format_at, 3},
    {"format.dns1123SubdomainPrefix", CEL_FUNCTION, {0}, IS_FORMAT, format_at, 4},
    {"format.dns1035LabelPrefix", CEL_FUNCTION, {0}, IS_FORMAT, format_at, 5},
    {"format.qualifiedName", CEL_FUNCTION, {0}, IS_FORMAT, format_at, 6},
    {"format.labelValue", CEL_FUNCTION, {0}, IS_FORMAT, format_at, 7},
    {"format.uri", CEL_FUNCTION, {0}, IS_FORMAT, format_at, 8},
    {"format.uuid", CEL_FUNCTION, {0}, IS_FORMAT, format_at, 9},
    {"format.byte", CEL_FUNCTION, {0}, IS_FORMAT, format_at, 10},
    {"format.date", CEL_FUNCTION, {0}, IS_FORMAT, format_at, 11},
    {"format.datetime", CEL_FUNCTION, {0}, IS_FORMAT, format_at, 12},
    {"format.named", CEL_FUNCTION, {IS_STRING}, IS_OPTIONAL, format_named, 0},
    {"validate", CEL_METHOD, {IS_FORMAT, IS_STRING}, IS_OPTIONAL, validate, 0},

    AUTHORIZER("path", IS_AUTHORIZER, IS_STRING),
    AUTHORIZER("group", IS_AUTHORIZER, IS_STRING),
    AUTHORIZER("serviceAccount", IS_AUTHORIZER, IS_STRING, IS_STRING),
    AUTHORIZER("resource", IS_AUTHORIZER, IS_STRING),
    AUTHORIZER("subresource", IS_AUTHORIZER, IS_STRING),
    AUTHORIZER("namespace", IS_AUTHORIZER, IS_STRING),
    AUTHORIZER("name", IS_AUTHORIZER, IS_STRING),
    AUTHORIZER("fieldSelector", IS_AUTHORIZER, IS_STRING),
    AUTHORIZER("labelSelector", IS_AUTHORIZER, IS_STRING),
    AUTHORIZER("check", IS_AUTHORIZER, IS_STRING),
    AUTHORIZER("allowed", IS_BOOL, 0),
    AUTHORIZER("errored", IS_BOOL, 0),
    AUTHORIZER("reason", IS_STRING, 0),
    AUTHORIZER("error", IS_STRING, 0),
    {0},
};
