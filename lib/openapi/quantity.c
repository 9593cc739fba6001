#include "openapi/quantity.h"

#include <ctype.h>
#include <math.h>

static const struct {
    char suffix[3];
    double factor;
} units[] = {
    {"n", 1e-9},    {"u", 1e-6},    {"m", 1e-3},    {"", 1},        {"k", 1e3},     {"M", 1e6},
    {"G", 1e9},     {"T", 1e12},    {"P", 1e15},    {"E", 1e18},    {"Ki", 0x1p10}, {"Mi", 0x1p20},
    {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"Pi", 0x1p50}, {"Ei", 0x1p60},
};

static bool factor_of(const char *suffix, size_t len, double *factor) {
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strlen(units[i].suffix) == len && memcmp(units[i].suffix, suffix, len) == 0) {
            *factor = units[i].factor;
            return true;
        }
    }
    if (len < 2 || tolower((unsigned char)suffix[0]) != 'e' || isspace((unsigned char)suffix[1]))
        return false;
    char *end;
    *factor = pow(10, (double)strtol(suffix + 1, &end, 10));
    return end == suffix + len;
}

/* As in Kubernetes, the digits may be left out: "Mi" is zero. */
static bool parse(const char *text, double *value) {
    text += strspn(text, " ");
    size_t len = strlen(text);
    while (len && text[len - 1] == ' ')
        len--;
    const char *at = text + (*text == '+' || *text == '-');
    double digits = 0, divisor = 1, factor;
    while (isdigit((unsigned char)*at))
        digits = digits * 10 + (*at++ - '0');
    if (*at == '.') {
        for (at++; isdigit((unsigned char)*at); divisor *= 10)
            digits = digits * 10 + (*at++ - '0');
    }
    if (!len || !factor_of(at, len - (at - text), &factor))
        return false;
    *value = (*text == '-' ? -digits : digits) / divisor * factor;
    return true;
}

bool quantity_of(const Node *node, double *value) {
    return node_is(node, NODE_STRING) ? parse(node->text, value) : node_number(node, value);
}

int quantity_compare(double a, double b) {
    double rounding = 1e-15 * fmax(fabs(a), fabs(b));
    return (a > b + rounding) - (a < b - rounding);
}
