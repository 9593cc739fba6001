/* Sprig's arithmetic. Integers wrap around, and addf and its like work in decimal, so that 0.1 and
 * 0.2 make 0.3. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <openssl/bn.h>

#include "base/attempt.h"
#include "cel/cel.h"
#include "template/format.h"
#include "template/function.h"
#include "yaml/scalar.h"

enum { DIGITS_OF_QUOTIENT = 16, STEPS_PER_DIGIT = 8 };

bool go_read_int(const char *text, int64_t *integer) {
    const char *digits = text + (*text == '-' || *text == '+');
    if (!isdigit((unsigned char)*digits) || strstr(digits, "__") || str_ends(digits, "_"))
        return false;
    return node_int(&(Node){.kind = NODE_INT, .text = text}, integer);
}

/* What amd64 makes of a float that no integer holds. */
static int64_t truncated(double number) {
    return number >= -0x1p63 && number < 0x1p63 ? (int64_t)number : INT64_MIN;
}

int64_t value_to_int(Arena *arena, TemplateValue value) {
    int64_t integer = 0;
    if (value_is_string(value)) {
        const char *dot = strrchr(value.text, '.');
        bool whole = dot && dot[1] && !dot[1 + strspn(dot + 1, "0")];
        return go_read_int(whole ? str_copy_n(arena, value.text, (size_t)(dot - value.text)) : value.text,
                           &integer)
                   ? integer
                   : 0;
    }
    return value.kind == VALUE_INT     ? value.integer
           : value.kind == VALUE_FLOAT ? truncated(value.number)
                                       : value.kind == VALUE_BOOL && value.truth;
}

double value_to_float(TemplateValue value) {
    if (value_is_string(value)) {
        char *end;
        double number = strtod(value.text, &end);
        bool overflows = isinf(number) && !strpbrk(value.text, "iI");
        bool plain_hex = strpbrk(value.text, "xX") && !strpbrk(value.text, "pP");
        return end != value.text + value.len || isspace((unsigned char)*value.text) || overflows || plain_hex
                   ? 0
                   : number;
    }
    return value.kind == VALUE_FLOAT ? value.number
           : value.kind == VALUE_INT ? (double)value.integer
                                     : value.kind == VALUE_BOOL && value.truth;
}

static TemplateValue to_int(const TemplateCall *call) {
    int64_t integer = value_to_int(call->arena, call->arg[0]);
    return call->function->variant ? value_int64(integer) : value_int(integer);
}

static TemplateValue to_float(const TemplateCall *call) {
    return value_float(value_to_float(call->arg[0]));
}

/* atoi and toDecimal, by the base that they read. */
static TemplateValue in_base(const TemplateCall *call) {
    const char *text = format_string(call->arena, call->arg[0]).text;
    char *end;
    errno = 0;
    int base = call->function->variant;
    int64_t integer = strtoll(text, &end, base);
    if (*end || isspace((unsigned char)*text) || (errno && base == 8))
        integer = 0;
    return base == 8 ? value_int64(integer) : value_int(integer);
}

static int64_t operate(const TemplateCall *call, int64_t a, int64_t b) {
    int operation = call->function->variant;
    if ((operation == '/' || operation == '%') && !b)
        template_fail(call->run, "integer divide by zero");
    switch (operation) {
    case '+':
        return (int64_t)((uint64_t)a + (uint64_t)b);
    case '-':
        return (int64_t)((uint64_t)a - (uint64_t)b);
    case '*':
        return (int64_t)((uint64_t)a * (uint64_t)b);
    case '/':
        return b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b;
    case '%':
        return b == -1 ? 0 : a % b;
    default:
        return (operation == '<') == (a < b) ? a : b;
    }
}

static TemplateValue integers(const TemplateCall *call) {
    int64_t result = call->count ? value_to_int(call->arena, call->arg[0]) : 0;
    for (size_t i = 1; i < call->count; i++)
        result = operate(call, result, value_to_int(call->arena, call->arg[i]));
    return value_int64(result);
}

static TemplateValue add_one(const TemplateCall *call) {
    return value_int64(operate(call, value_to_int(call->arena, call->arg[0]), 1));
}

/* digits * 10^exponent */
typedef struct {
    BIGNUM *digits;
    int exponent;
} Decimal;

static void succeeds(bool done) {
    if (!done)
        abandon(ERROR_SYSTEM, "out of memory");
}

static void release_numbers(void *numbers) {
    BN_CTX_free(numbers);
}

static Decimal decimal_of(const TemplateCall *call, BN_CTX *numbers, double number) {
    if (!isfinite(number))
        template_fail(call->run, "the number is not finite");
    const char *text = str_replace(call->arena, scalar_format_float(call->arena, number, 0, -1), ".", "");
    const char *e = strchr(text, 'e');
    Decimal decimal = {BN_CTX_get(numbers),
                       (int)strtol(e + 1, NULL, 10) - (int)(e - text) + 1 + (*text == '-')};
    succeeds(decimal.digits && BN_dec2bn(&decimal.digits, text));
    return decimal;
}

static void lower_exponent(Decimal *decimal, int exponent) {
    for (; decimal->exponent > exponent; decimal->exponent--) {
        attempt_steps(1 + (size_t)BN_num_bytes(decimal->digits) / STEPS_PER_DIGIT);
        succeeds(BN_mul_word(decimal->digits, 10));
    }
}

/* Rounds half away from zero: (2a + b) / 2b, in whole numbers. */
static void divide(const TemplateCall *call, BN_CTX *numbers, Decimal *a, Decimal b) {
    if (BN_is_zero(b.digits))
        template_fail(call->run, "decimal division by 0");
    bool negative = BN_is_negative(a->digits) != BN_is_negative(b.digits);
    BN_set_negative(a->digits, 0);
    BN_set_negative(b.digits, 0);
    a->exponent += DIGITS_OF_QUOTIENT;
    lower_exponent(a, b.exponent);
    lower_exponent(&b, a->exponent);
    succeeds(BN_lshift1(a->digits, a->digits) && BN_add(a->digits, a->digits, b.digits) &&
             BN_lshift1(b.digits, b.digits) && BN_div(a->digits, NULL, a->digits, b.digits, numbers));
    BN_set_negative(a->digits, negative);
    a->exponent = -DIGITS_OF_QUOTIENT;
}

static void combine(const TemplateCall *call, BN_CTX *numbers, Decimal *a, Decimal b) {
    int operation = call->function->variant;
    attempt_steps((size_t)BN_num_bytes(a->digits) * STEPS_PER_DIGIT);
    if (operation == '/') {
        divide(call, numbers, a, b);
    } else if (operation == '*') {
        succeeds(BN_mul(a->digits, a->digits, b.digits, numbers));
        a->exponent += b.exponent;
    } else {
        lower_exponent(a, b.exponent);
        lower_exponent(&b, a->exponent);
        succeeds((operation == '+' ? BN_add : BN_sub)(a->digits, a->digits, b.digits));
    }
}

static TemplateValue decimals(const TemplateCall *call) {
    Arena *scratch = arena_new(call->arena, "template's arithmetic");
    BN_CTX *numbers = BN_CTX_new();
    succeeds(numbers);
    arena_defer(scratch, release_numbers, numbers);
    BN_CTX_start(numbers);
    Decimal result = decimal_of(call, numbers, call->count ? value_to_float(call->arg[0]) : 0);
    for (size_t i = 1; i < call->count; i++)
        combine(call, numbers, &result, decimal_of(call, numbers, value_to_float(call->arg[i])));
    if (str_eq(call->function->name, "add1f"))
        combine(call, numbers, &result, decimal_of(call, numbers, 1));
    char *digits = BN_bn2dec(result.digits);
    succeeds(digits);
    arena_defer(scratch, free, digits);
    double number = strtod(str_format(scratch, "%se%d", digits, result.exponent), NULL);
    arena_free(scratch);
    return value_float(number);
}

static TemplateValue extreme(const TemplateCall *call) {
    double result = value_to_float(call->arg[0]);
    for (size_t i = 1; i < call->count; i++) {
        double next = value_to_float(call->arg[i]);
        result = isnan(next) || isnan(result)     ? NAN
                 : call->function->variant == '<' ? fmin(result, next)
                                                  : fmax(result, next);
    }
    return value_float(result);
}

static TemplateValue whole(const TemplateCall *call) {
    return value_float((call->function->variant == '<' ? floor : ceil)(value_to_float(call->arg[0])));
}

static TemplateValue rounded(const TemplateCall *call) {
    double scale = pow(10, (double)call->arg[1].integer), scaled = scale * value_to_float(call->arg[0]),
           ignored;
    bool up = modf(scaled, &ignored) >= (call->count > 2 ? call->arg[2].number : 0.5);
    return value_float((up ? ceil(scaled) : floor(scaled)) / scale);
}

static TemplateValue steps(const TemplateCall *call, int64_t from, int64_t to, int64_t step) {
    TemplateValueList list = {0};
    if (step && from != to && (from < to) == (step > 0)) {
        uint64_t span = from < to ? (uint64_t)to - (uint64_t)from : (uint64_t)from - (uint64_t)to;
        list.len = (span - 1) / (step > 0 ? (uint64_t)step : 0 - (uint64_t)step) + 1;
        list.items = NEW_ARRAY(call->arena, TemplateValue, list.len);
    }
    for (size_t i = 0; i < list.len; i++)
        list.items[i] = value_int((int64_t)((uint64_t)from + i * (uint64_t)step));
    return value_list(list, &go_ints);
}

static TemplateValue until(const TemplateCall *call) {
    return steps(call, 0, call->arg[0].integer, call->arg[0].integer < 0 ? -1 : 1);
}

static TemplateValue until_step(const TemplateCall *call) {
    return steps(call, call->arg[0].integer, call->arg[1].integer, call->arg[2].integer);
}

static TemplateValue sequence(const TemplateCall *call) {
    if (call->count < 1 || call->count > 3)
        return value_string("");
    int64_t from = call->count > 1 ? call->arg[0].integer : 1, to = call->arg[call->count - 1].integer;
    int64_t direction = to < from ? -1 : 1;
    TemplateValue list = steps(call, from, (int64_t)((uint64_t)to + (uint64_t)direction),
                               call->count == 3 ? call->arg[1].integer : direction);
    TemplateValue text = format_string(call->arena, list);
    return value_copy_string(call->arena, text.text + 1, text.len - 2);
}

static TemplateValue duration(const TemplateCall *call) {
    TemplateValue arg = call->arg[0];
    int64_t seconds = arg.type == &go_int64 ? arg.integer : 0;
    if (value_is_string(arg) && !str_to_int(arg.text, &seconds))
        seconds = 0;
    if (seconds > INT64_MAX / 1000000000 || seconds < INT64_MIN / 1000000000)
        return template_unknown(call->run, "duration", value_string("0s"));
    long long rest = llabs(seconds);
    Buf out = buf_new(call->arena);
    buf_add_str(&out, seconds < 0 ? "-" : "");
    if (rest >= 3600)
        buf_printf(&out, "%lldh", rest / 3600);
    if (rest >= 60)
        buf_printf(&out, "%lldm", rest / 60 % 60);
    buf_printf(&out, "%llds", rest % 60);
    return value_of_bytes(buf_bytes(&out));
}

/* In the largest unit that it exceeds. A time, which stands for its age, is unknown already. */
static TemplateValue duration_round(const TemplateCall *call) {
    static const struct {
        const char *name;
        uint64_t seconds;
    } units[] = {{"y", 31536000}, {"mo", 2592000}, {"d", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}};
    TemplateValue arg = call->arg[0];
    CelValue span = {.integer = arg.type == &go_int64 ? arg.integer : 0};
    if (value_is_string(arg))
        cel_read_duration(arg.text, &span);
    uint64_t nanoseconds = span.integer < 0 ? -(uint64_t)span.integer : (uint64_t)span.integer;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        uint64_t unit = units[i].seconds * 1000000000;
        if (nanoseconds > unit)
            return value_string(
                str_format(call->arena, "%llu%s", (unsigned long long)(nanoseconds / unit), units[i].name));
    }
    return value_string("0s");
}

const TemplateFunction number_functions[] = {
    {"int", "a", to_int, FLOW_ALL, false},
    {"int64", "a", to_int, FLOW_ALL, true},
    {"float64", "a", to_float, FLOW_ALL, 0},
    {"atoi", "s", in_base, FLOW_ALL, 10},
    {"toDecimal", "a", in_base, FLOW_ALL, 8},
    {"add", "a*", integers, FLOW_ALL, '+'},
    {"add1", "a", add_one, FLOW_ALL, '+'},
    {"sub", "aa", integers, FLOW_ALL, '-'},
    {"mul", "aa*", integers, FLOW_ALL, '*'},
    {"div", "aa", integers, FLOW_ALL, '/'},
    {"mod", "aa", integers, FLOW_ALL, '%'},
    {"max", "aa*", integers, FLOW_ALL, '>'},
    {"biggest", "aa*", integers, FLOW_ALL, '>'},
    {"min", "aa*", integers, FLOW_ALL, '<'},
    {"addf", "a*", decimals, FLOW_ALL, '+'},
    {"add1f", "a", decimals, FLOW_ALL, '+'},
    {"subf", "aa*", decimals, FLOW_ALL, '-'},
    {"mulf", "aa*", decimals, FLOW_ALL, '*'},
    {"divf", "aa*", decimals, FLOW_ALL, '/'},
    {"maxf", "aa*", extreme, FLOW_ALL, '>'},
    {"minf", "aa*", extreme, FLOW_ALL, '<'},
    {"floor", "a", whole, FLOW_ALL, '<'},
    {"ceil", "a", whole, FLOW_ALL, '>'},
    {"round", "aif*", rounded, FLOW_ALL, 0},
    {"until", "i", until, FLOW_ALL, 0},
    {"untilStep", "iii", until_step, FLOW_ALL, 0},
    {"seq", "i*", sequence, FLOW_ALL, 0},
    {"duration", "a", duration, FLOW_ALL, 0},
    {"durationRound", "a", duration_round, FLOW_ALL, 0},
    {0},
};
