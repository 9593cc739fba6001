#include "syntax/quantity.h"

#include <ctype.h>
#include <math.h>

enum { NANO = 9, EXACT_DIGITS = 27, LARGEST_EXPONENT = 100000 };

/* The value is digits * 10^(tens - decimals) * 2^twos. */
typedef struct {
    double digits;
    QuantityNanos exact_digits;
    long whole, decimals; /* how many digits stand before the point, leading zeros aside, and after it */
    long tens;
    int twos;
} QuantityParts;

static const struct {
    char suffix[3];
    int tens, twos;
} units[] = {
    {"n", -9, 0},  {"u", -6, 0},  {"m", -3, 0},  {"", 0, 0},    {"k", 3, 0},   {"M", 6, 0},
    {"G", 9, 0},   {"T", 12, 0},  {"P", 15, 0},  {"E", 18, 0},  {"Ki", 0, 10}, {"Mi", 0, 20},
    {"Gi", 0, 30}, {"Ti", 0, 40}, {"Pi", 0, 50}, {"Ei", 0, 60},
};

static bool read_suffix(const char *suffix, size_t len, QuantityParts *parts) {
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strlen(units[i].suffix) == len && memcmp(units[i].suffix, suffix, len) == 0) {
            parts->tens = units[i].tens;
            parts->twos = units[i].twos;
            return true;
        }
    }
    if (len < 2 || tolower((unsigned char)suffix[0]) != 'e' || isspace((unsigned char)suffix[1]))
        return false;
    char *end;
    parts->tens = (long)fmax(-LARGEST_EXPONENT, fmin(LARGEST_EXPONENT, (double)strtol(suffix + 1, &end, 10)));
    return end == suffix + len;
}

static const char *read_digits(const char *at, QuantityParts *parts, long *count) {
    for (; isdigit((unsigned char)*at); at++) {
        ++*count;
        parts->digits = parts->digits * 10 + (*at - '0');
        if (parts->whole + parts->decimals <= EXACT_DIGITS)
            parts->exact_digits = parts->exact_digits * 10 + (*at - '0');
    }
    return at;
}

/* False if they do not fit. Kubernetes cuts a binary quantity down to the largest integer. */
static bool count_nanos(const QuantityParts *parts, QuantityNanos *nanos) {
    __int128 count, most = (__int128)INT64_MAX * 1000000000;
    if (parts->whole + parts->decimals > EXACT_DIGITS ||
        __builtin_mul_overflow(parts->exact_digits, (__int128)1 << parts->twos, &count))
        return false;
    long shift = parts->tens - parts->decimals + NANO;
    for (; shift > 0 && count; shift--)
        if (__builtin_mul_overflow(count, 10, &count))
            return false;
    for (; shift < 0 && count > 1; shift++)
        count = count / 10 + (count % 10 != 0);
    *nanos = parts->twos && count > most ? most : count;
    return true;
}

/* Kubernetes guesses from the number of digits whether 64 bits will do. */
static bool is_integral(const QuantityParts *parts) {
    long whole = parts->whole ? parts->whole : 1;
    if (parts->twos)
        return !parts->decimals && whole + parts->twos * 3 / 10 <= 14;
    return whole + parts->decimals <= 18 && parts->tens >= parts->decimals;
}

/* As in Kubernetes, the digits may be left out: "Mi" is zero. */
bool quantity_parse(Bytes text, Quantity *quantity) {
    if (!text.len)
        return false;
    QuantityParts parts = {0};
    int sign = *text.data == '-' ? -1 : 1;
    const char *at = text.data + (*text.data == '+' || *text.data == '-');
    at = read_digits(at + strspn(at, "0"), &parts, &parts.whole);
    if (*at == '.')
        at = read_digits(at + 1, &parts, &parts.decimals);
    if (!read_suffix(at, text.len - (at - text.data), &parts))
        return false;
    double size = parts.digits ? parts.digits * pow(10, (double)(parts.tens - parts.decimals)) : 0;
    *quantity = (Quantity){.approximate = sign * ldexp(size, parts.twos), .integral = is_integral(&parts)};
    quantity->exact = count_nanos(&parts, &quantity->nanos);
    quantity->nanos *= sign;
    return true;
}

bool quantity_of(const Node *node, double *value) {
    if (!node_is(node, NODE_STRING))
        return node_number(node, value);
    Bytes text = bytes_of(node->text + strspn(node->text, " "));
    while (text.len && text.data[text.len - 1] == ' ')
        text.len--;
    Quantity quantity;
    if (!quantity_parse(text, &quantity))
        return false;
    *value = quantity.approximate;
    return true;
}

/* Kubernetes keeps some odd spellings as they are, and rounds some quantities up to thousandths. */
const char *quantity_canonical(Arena *arena, const char *text) {
    enum {
        MILLI = 2,
        ONE = 3,
        LAST_DECIMAL = 9,
        LAST_BINARY = 15,
        NANOS_PER_MILLI = 1000000
    }; /* in `units` */
    Quantity quantity;
    const char *point = strchr(text, '.');
    if (!isdigit((unsigned char)*text) || strpbrk(text, "eE") ||
        (point && strspn(point + 1, "0123456789") % 3 == 0) || !quantity_parse(bytes_of(text), &quantity) ||
        !quantity.exact || quantity.nanos % NANOS_PER_MILLI || quantity.nanos / NANOS_PER_MILLI > INT64_MAX)
        return NULL;
    int64_t count = (int64_t)(quantity.nanos / NANOS_PER_MILLI);
    int unit = count ? MILLI : ONE;
    if (str_ends(text, "i") && count % 1000 == 0 && count / 1000 >= 1024) {
        for (count /= 1000, unit = LAST_DECIMAL; count % 1024 == 0 && unit < LAST_BINARY; unit++)
            count /= 1024;
        unit = unit == LAST_DECIMAL ? ONE : unit;
    } else {
        for (; count && count % 1000 == 0 && unit < LAST_DECIMAL; unit++)
            count /= 1000;
    }
    return str_format(arena, "%lld%s", (long long)count, units[unit].suffix);
}

int quantity_compare(double a, double b) {
    double rounding = 1e-15 * fmax(fabs(a), fabs(b));
    return (a > b + rounding) - (a < b - rounding);
}
