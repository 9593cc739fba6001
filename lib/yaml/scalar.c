#include "yaml/scalar.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

#include "base/buf.h"
#include "yaml/timestamp.h"

#define DIGITS "0123456789"

/* More digits than this fit no integer, and nearly no float. */
enum { LONGEST_NUMBER = 400 };

typedef struct {
    bool negative;
    uint64_t magnitude;
} Integer;

static bool without_underscores(const char *text, char bare[LONGEST_NUMBER]) {
    size_t len = 0;
    for (; *text && len < LONGEST_NUMBER - 1; text++)
        if (*text != '_')
            bare[len++] = *text;
    bare[len] = '\0';
    return !*text;
}

/* Go's integer literals, from the least int64 to the greatest uint64. */
static bool read_integer(const char *text, Integer *integer) {
    char bare[LONGEST_NUMBER];
    if (!without_underscores(text, bare))
        return false;
    bool has_sign = *bare == '-' || *bare == '+';
    const char *at = bare + has_sign;
    unsigned base = 10;
    if (at[0] == '0' && at[1]) {
        int letter = tolower((unsigned char)at[1]);
        base = letter == 'x' ? 16 : letter == 'b' ? 2 : 8;
        at += letter == 'x' || letter == 'b' || letter == 'o' ? 2 : 1;
    }
    *integer = (Integer){*bare == '-', 0};
    if (!*at)
        return false;
    for (; *at; at++) {
        int c = tolower((unsigned char)*at);
        unsigned digit = isdigit(c) ? c - '0' : isxdigit(c) ? c - 'a' + 10 : 16;
        if (digit >= base || __builtin_mul_overflow(integer->magnitude, base, &integer->magnitude) ||
            __builtin_add_overflow(integer->magnitude, digit, &integer->magnitude))
            return false;
    }
    return !has_sign || integer->magnitude <= (uint64_t)INT64_MAX + integer->negative;
}

static bool read_float(const char *text, double *value) {
    const char *unsigned_text = text + (*text == '-' || *text == '+');
    if (str_index(unsigned_text, WORDS(".inf", ".Inf", ".INF")) >= 0) {
        *value = *text == '-' ? -INFINITY : INFINITY;
        return true;
    }
    if (str_index(text, WORDS(".nan", ".NaN", ".NAN")) >= 0) {
        *value = NAN;
        return true;
    }
    char bare[LONGEST_NUMBER], *end;
    if (!without_underscores(text, bare) || bare[strspn(bare, DIGITS "+-.eE")])
        return false;
    *value = strtod(bare, &end);
    return end > bare && !*end && isfinite(*value);
}

static NodeKind word_kind(const char *text, Dialect dialect) {
    if (strnlen(text, 6) > 5)
        return NODE_STRING;
    if (str_index(text, WORDS("", "~", "null", "Null", "NULL")) >= 0)
        return NODE_NULL;
    if (str_index(text, WORDS("true", "false", "True", "False", "TRUE", "FALSE")) >= 0)
        return NODE_BOOL;
    return dialect == DIALECT_KUBECTL && scalar_old_boolean(text) ? NODE_BOOL : NODE_STRING;
}

const char *scalar_old_boolean(const char *text) {
    if (!strchr("yYnNoO", *text) || strnlen(text, 4) > 3)
        return NULL;
    if (str_index(text, WORDS("y", "Y", "yes", "Yes", "YES", "on", "On", "ON")) >= 0)
        return "true";
    return str_index(text, WORDS("n", "N", "no", "No", "NO", "off", "Off", "OFF")) >= 0 ? "false" : NULL;
}

NodeKind scalar_kind(const char *text, Dialect dialect) {
    if (strchr("~nNtTfFyYoO", *text))
        return word_kind(text, dialect);
    if (!strchr(DIGITS "+-.", *text))
        return NODE_STRING;
    Integer integer;
    double number;
    if (read_integer(text, &integer))
        return NODE_INT;
    if (read_float(text, &number))
        return NODE_FLOAT;
    return timestamp_valid(text) ? NODE_TIMESTAMP : NODE_STRING;
}

bool node_int(const Node *node, int64_t *value) {
    Integer integer;
    if (!node_is(node, NODE_INT) || !read_integer(node->text, &integer) ||
        (!integer.negative && integer.magnitude > INT64_MAX))
        return false;
    *value = (int64_t)(integer.negative ? 0 - integer.magnitude : integer.magnitude);
    return true;
}

bool node_number(const Node *node, double *value) {
    Integer integer;
    if (!node_is(node, NODE_INT) && !node_is(node, NODE_FLOAT))
        return false;
    if (!read_integer(node->text, &integer))
        return read_float(node->text, value);
    *value = integer.negative ? -(double)integer.magnitude : (double)integer.magnitude;
    return true;
}

const char *scalar_format_float(Arena *arena, double value, int least_exponent, int greatest_exponent) {
    char text[32];
    int precision = 0;
    do
        snprintf(text, sizeof text, "%.*e", precision++, value);
    while (precision < 17 && strtod(text, NULL) != value);
    const char *e = strchr(text, 'e');
    int exponent = e ? (int)strtol(e + 1, NULL, 10) : 0;
    if (!e || exponent < least_exponent || exponent > greatest_exponent)
        return str_copy(arena, text);

    Buf out = buf_new(arena);
    buf_add_str(&out, *text == '-' ? "-" : "");
    if (exponent < 0) {
        buf_add_str(&out, "0.");
        buf_repeat(&out, '0', (size_t)(-exponent - 1));
    }
    int written = 0;
    for (const char *c = text; c < e; c++) {
        if (!isdigit((unsigned char)*c))
            continue;
        if (exponent >= 0 && written == exponent + 1)
            buf_add_char(&out, '.');
        buf_add_char(&out, *c);
        written++;
    }
    buf_repeat(&out, '0', written <= exponent ? (size_t)(exponent + 1 - written) : 0);
    return out.data;
}

const char *scalar_canonical(Arena *arena, const Node *scalar) {
    Integer integer;
    double number;
    if (scalar->kind == NODE_NULL)
        return "null";
    if (scalar->kind == NODE_BOOL)
        return node_true(scalar, "") ? "true" : "false";
    if (scalar->kind == NODE_TIMESTAMP)
        return timestamp_canonical(arena, scalar->text);
    if (scalar->kind == NODE_INT && scalar->text[0] != '0' && !scalar->text[strspn(scalar->text, DIGITS)])
        return scalar->text;
    if (scalar->kind == NODE_INT && read_integer(scalar->text, &integer))
        return str_format(arena, "%s%llu", integer.negative && integer.magnitude ? "-" : "",
                          (unsigned long long)integer.magnitude);
    if (node_number(scalar, &number) && isfinite(number))
        return str_replace(arena, scalar_format_float(arena, number, -6, 20), "e-0", "e-");
    return scalar->text;
}
