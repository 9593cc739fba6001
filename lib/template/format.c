#include "template/format.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <wctype.h>

#include "base/attempt.h"
#include "base/text.h"
#include "yaml/scalar.h"

enum { REPLACEMENT = 0xfffd, WIDEST = 1000000 };

typedef struct {
    uint32_t verb;
    bool plus, minus, sharp, space, zero;
    int width, precision; /* -1 if none */
} Verb;

size_t rune_at(Bytes text, size_t offset, uint32_t *rune) {
    *rune = (unsigned char)text.data[offset];
    size_t len = *rune < 0x80 ? 1 : utf8_decode(text.data + offset, text.len - offset, rune);
    if (!len)
        *rune = REPLACEMENT;
    return len ? len : 1;
}

bool rune_is_space(uint32_t rune) {
    return rune == ' ' || (rune >= '\t' && rune <= '\r') || rune == 0x85 || rune == 0xa0 || rune == 0x1680 ||
           (rune >= 0x2000 && rune <= 0x200a) || rune == 0x2028 || rune == 0x2029 || rune == 0x202f ||
           rune == 0x205f || rune == 0x3000;
}

/* Characters that Unicode has not assigned count as printable. */
bool rune_is_printable(uint32_t rune) {
    if (rune < 0xa1)
        return rune >= ' ' && rune < 0x7f;
    return !rune_is_space(rune) && rune != 0xad && rune != 0xfeff && !(rune >= 0x200b && rune <= 0x200f) &&
           !(rune >= 0x202a && rune <= 0x202e) && !(rune >= 0x2060 && rune <= 0x206f) &&
           !(rune >= 0xd800 && rune < 0xf900) && rune != 0xfffe && rune != 0xffff && rune < 0xe0000;
}

static locale_t unicode(void) {
    static locale_t locale;
    if (!locale && !(locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL)))
        abandon(ERROR_SYSTEM, "the locale C.UTF-8 is missing");
    return locale;
}

uint32_t rune_upper(uint32_t rune) {
    return rune < 0x80 ? (uint32_t)toupper((int)rune) : towupper_l(rune, unicode());
}

uint32_t rune_lower(uint32_t rune) {
    return rune < 0x80 ? (uint32_t)tolower((int)rune) : towlower_l(rune, unicode());
}

static void add_quoted(Buf *out, Bytes text, char quote, bool ascii) {
    static const char controls[] = "\a\b\f\n\r\t\v", letters[] = "abfnrtv";
    buf_add_char(out, quote);
    size_t done = 0;
    for (size_t at = 0, len; at < text.len; at += len) {
        uint32_t rune;
        len = rune_at(text, at, &rune);
        bool malformed = rune == REPLACEMENT && len == 1, special = rune == (uint32_t)quote || rune == '\\';
        if (!special && !malformed && rune_is_printable(rune) && (rune < 0x80 || !ascii))
            continue;
        buf_add(out, text.data + done, at - done);
        done = at + len;
        const char *control = rune && rune < ' ' ? strchr(controls, (int)rune) : NULL;
        if (special || control)
            buf_add(out, (char[]){'\\', control ? letters[control - controls] : (char)rune}, 2);
        else if (len == 1)
            buf_printf(out, "\\x%02x", (unsigned char)text.data[at]);
        else
            buf_printf(out, rune < 0x10000 ? "\\u%04x" : "\\U%08x", rune);
    }
    buf_add(out, text.data + done, text.len - done);
    buf_add_char(out, quote);
}

void format_quoted(Buf *out, Bytes text) {
    add_quoted(out, text, '"', false);
}

/* Brings what was written since `start` up to the width. Zeros go after its first `sign` bytes. */
static void pad(Buf *out, size_t start, const Verb *verb, size_t sign) {
    size_t len = out->len - start, runes = 0;
    uint32_t rune;
    for (size_t at = start; verb->width > 0 && at < out->len; runes++)
        at += rune_at(buf_bytes(out), at, &rune);
    if (verb->width <= 0 || runes >= (size_t)verb->width)
        return;
    size_t missing = (size_t)verb->width - runes;
    buf_repeat(out, ' ', missing);
    if (verb->minus)
        return;
    size_t kept = verb->zero ? sign : 0;
    memmove(out->data + start + kept + missing, out->data + start + kept, len - kept);
    memset(out->data + start + kept, verb->zero ? '0' : ' ', missing);
}

static void add_padded(Buf *out, const char *text, const Verb *verb) {
    size_t start = out->len;
    buf_add_str(out, text);
    pad(out, start, verb, 0);
}

static const char *sign_of(bool negative, const Verb *verb) {
    return negative ? "-" : verb->plus ? "+" : verb->space ? " " : "";
}

static bool is_one_of(uint32_t verb, const char *verbs) {
    return verb && verb < 0x80 && strchr(verbs, (int)verb);
}

static void add_character(Buf *out, int64_t integer, const Verb *verb) {
    size_t start = out->len;
    Buf character = buf_new(out->arena);
    utf8_add(&character, integer < 0 || integer > 0x10ffff ? REPLACEMENT : (uint32_t)integer);
    if (verb->verb == 'U')
        buf_printf(out, "U+%.*llX", verb->precision > 4 ? verb->precision : 4, (unsigned long long)integer);
    else if (verb->verb == 'q')
        add_quoted(out, buf_bytes(&character), '\'', verb->plus);
    else
        buf_add(out, character.data, character.len);
    pad(out, start, verb, 0);
}

static void add_integer(Buf *out, int64_t integer, Verb verb) {
    uint32_t v = verb.verb;
    unsigned base = v == 'b' ? 2 : v == 'o' || v == 'O' ? 8 : v == 'x' || v == 'X' ? 16 : 10;
    char digits[64], *first = digits + sizeof digits;
    for (uint64_t rest = integer < 0 ? 0 - (uint64_t)integer : (uint64_t)integer; rest; rest /= base)
        *--first = (v == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[rest % base];
    const char *sign = sign_of(integer < 0, &verb);
    int len = (int)(digits + sizeof digits - first), least = verb.precision < 0 ? 1 : verb.precision;
    if (verb.precision < 0 && verb.zero && !verb.minus && verb.width - (int)strlen(sign) > least)
        least = verb.width - (int)strlen(sign);
    size_t start = out->len;
    if (len || least) {
        buf_add_str(out, sign);
        buf_add_str(out, v == 'O' ? "0o" : "");
        if (verb.sharp && base != 10)
            buf_add_str(out, v == 'b' ? "0b" : v == 'x' ? "0x" : v == 'X' ? "0X" : least > len ? "" : "0");
    }
    buf_repeat(out, '0', least > len ? (size_t)(least - len) : 0);
    buf_add(out, first, (size_t)len);
    verb.zero = false;
    pad(out, start, &verb, 0);
}

/* C writes the exponent with one digit, and Go with at least two. */
static void add_hex_float(Buf *out, double number, Verb verb) {
    const char *text = str_format(out->arena, verb.verb == 'x' ? "%.*a" : "%.*A", verb.precision, number);
    const char *digits = strpbrk(text, "+-") + 1;
    buf_printf(out, "%.*s%s%s", (int)(digits - text), text, digits[1] ? "" : "0", digits);
}

static void add_float(Buf *out, double number, Verb verb) {
    size_t start = out->len;
    int precision = verb.precision, style = tolower((int)verb.verb);
    const char *sign =
        isinf(number) && number > 0 && !verb.space ? "+" : sign_of(!isnan(number) && signbit(number), &verb);
    buf_add_str(out, sign);
    number = fabs(number);
    verb.zero &= isfinite(number) != 0;
    if (!isfinite(number))
        buf_add_str(out, isnan(number) ? "NaN" : "Inf");
    else if (style == 'x')
        add_hex_float(out, number, verb);
    else if (style == 'e' || style == 'f')
        buf_printf(out, style == 'e' ? "%.*e" : "%.*f", precision < 0 ? 6 : precision, number);
    else if (precision >= 0)
        buf_printf(out, "%.*g", precision, number);
    else if (number < 1e6 && number == floor(number))
        add_integer(out, (int64_t)number, (Verb){.verb = 'd', .width = -1, .precision = -1});
    else
        buf_add_str(out, scalar_format_float(out->arena, number, -4, 5));
    char *exponent = verb.verb == 'E' || verb.verb == 'G' ? strchr(out->data + start, 'e') : NULL;
    if (exponent)
        *exponent = 'E';
    pad(out, start, &verb, strlen(sign));
}

static void add_hex(Buf *out, Bytes text, const Verb *verb) {
    for (size_t i = 0; i < text.len && (verb->precision < 0 || i < (size_t)verb->precision); i++) {
        buf_add_str(out, i && verb->space ? " " : "");
        if (verb->sharp && (!i || verb->space))
            buf_add_str(out, verb->verb == 'x' ? "0x" : "0X");
        buf_printf(out, verb->verb == 'x' ? "%02x" : "%02X", (unsigned char)text.data[i]);
    }
}

static void add_string(Buf *out, Bytes text, const Verb *verb) {
    size_t start = out->len, len = verb->precision < 0 ? text.len : 0;
    uint32_t rune;
    for (int i = 0; i < verb->precision && len < text.len; i++)
        len += rune_at(text, len, &rune);
    if (is_one_of(verb->verb, "xX"))
        add_hex(out, text, verb);
    else if (verb->verb == 'q' || (verb->verb == 'v' && verb->sharp))
        add_quoted(out, (Bytes){text.data, len}, '"', verb->plus);
    else
        buf_add(out, text.data, len);
    pad(out, start, verb, 0);
}

static void add_value(Buf *out, TemplateValue value, const Verb *verb, int depth);

static void add_collection(Buf *out, TemplateValue value, const Verb *verb, int depth) {
    bool source = verb->verb == 'v' && verb->sharp, is_map = value_is_map(value),
         is_struct = value_is_struct(value);
    buf_add_str(out, source ? value_type_name(value) : is_map ? "map" : "");
    buf_add_char(out, source || is_struct ? '{' : '[');
    for (size_t i = 0; is_struct ? value.type->fields[i] != NULL : i < value_len(value); i++) {
        buf_add_str(out, !i ? "" : source ? ", " : " ");
        if (is_map) {
            add_value(out, dict_key_value(value.dict->items[i].key), verb, depth + 1);
            buf_add_char(out, ':');
        }
        TemplateValue item = is_map      ? value.dict->items[i].value
                             : is_struct ? value_get(value, value.type->fields[i])
                             : value.kind == VALUE_LIST
                                 ? value.items[i]
                                 : (TemplateValue){.kind = VALUE_INT,
                                                   .integer = (unsigned char)value.text[i],
                                                   .type = &go_byte};
        if (item.kind == VALUE_NIL)
            buf_add_str(out, source ? "interface {}(nil)" : "<nil>");
        else
            add_value(out, item, verb, depth + 1);
    }
    buf_add_char(out, source || is_struct ? '}' : ']');
}

static void add_typed(Buf *out, TemplateValue value, Verb verb, int depth) {
    verb.verb = 'v';
    buf_add_str(out, value_type_name(value));
    if (value.kind == VALUE_NIL)
        return;
    buf_add_char(out, '=');
    add_value(out, value, &verb, depth + 1);
}

static void add_value(Buf *out, TemplateValue value, const Verb *verb, int depth) {
    value_visit(depth);
    uint32_t v = verb->verb;
    if (value.type && value.type->has_string && v != 'T')
        value = value_get(value, "String");
    if (v == 'T' || (value.kind == VALUE_NIL && v == 'v')) {
        add_string(out, bytes_of(value_type_name(value)),
                   &(Verb){'s', .minus = verb->minus, .zero = verb->zero, .width = verb->width,
                           .precision = value.kind == VALUE_NIL ? -1 : verb->precision});
    } else if (value.kind >= VALUE_LIST || (value.type == &go_bytes && !is_one_of(v, "sqxX"))) {
        add_collection(out, value, verb, depth);
    } else if (value.kind == VALUE_STRING && is_one_of(v, "vsqxX")) {
        add_string(out, value_bytes(value), verb);
    } else if (value.kind == VALUE_BOOL && is_one_of(v, "vt")) {
        add_padded(out, value.truth ? "true" : "false", verb);
    } else if (value.kind == VALUE_INT && is_one_of(v, "vdboOxX")) {
        add_integer(out, value.integer, *verb);
    } else if (value.kind == VALUE_INT && is_one_of(v, "cqU")) {
        add_character(out, value.integer, verb);
    } else if (value.kind == VALUE_FLOAT && is_one_of(v, "veEfFgGxX")) {
        add_float(out, value.number, *verb);
    } else {
        buf_add_str(out, "%!");
        utf8_add(out, v);
        buf_add_char(out, '(');
        add_typed(out, value, *verb, depth);
        buf_add_char(out, ')');
    }
}

static const Verb plain = {.verb = 'v', .width = -1, .precision = -1};

static void add_marked(TemplateText *out, TemplateValue value, const Verb *verb) {
    if (value_is_string(value) && is_one_of(verb->verb, "vs") && !verb->sharp && verb->width < 0 &&
        verb->precision < 0) {
        marked_add(out, value);
        return;
    }
    size_t start = out->buf.len;
    add_value(&out->buf, value, verb, 0);
    marked_since(out, start, value_all_marks(value));
}

void format_value(TemplateText *out, TemplateValue value) {
    add_marked(out, value, &plain);
}

TemplateValue format_string(Arena *arena, TemplateValue value) {
    if (value.kind == VALUE_STRING) {
        value.type = NULL;
        return value;
    }
    TemplateText out = marked_new(arena);
    format_value(&out, value);
    TemplateValue text = marked_finish(&out);
    text.firm = true;
    return text;
}

typedef struct {
    TemplateText out;
    const char *at, *end;
    const TemplateValue *args;
    size_t count, next;
    bool reordered, bad_index;
    unsigned marks; /* of arguments that were widths */
} Printing;

/* -1 if there is none. */
static int read_digits(Printing *printing) {
    int number = -1;
    for (; isdigit((unsigned char)*printing->at); printing->at++)
        number = number > WIDEST ? number : (number < 0 ? 0 : number * 10) + (*printing->at - '0');
    return number;
}

static void read_index(Printing *printing) {
    if (*printing->at != '[')
        return;
    printing->reordered = true;
    const char *close = strchr(++printing->at, ']');
    int index = close ? read_digits(printing) : -1;
    if (index < 1 || printing->at != close || (size_t)index > printing->count)
        printing->bad_index = true;
    else
        printing->next = (size_t)index - 1;
    printing->at = close ? close + 1 : printing->at;
}

/* A number that is written out, or `*` for the next argument. False if there is none. */
static bool read_size(Printing *printing, int *size, const char *complaint) {
    read_index(printing);
    if (*printing->at != '*')
        return (*size = read_digits(printing)) >= 0;
    printing->at++;
    TemplateValue arg = printing->next < printing->count ? printing->args[printing->next++] : NIL_VALUE;
    printing->marks |= arg.marks;
    bool fits = arg.kind == VALUE_INT && arg.integer >= -WIDEST && arg.integer <= WIDEST;
    *size = fits ? (int)arg.integer : -1;
    buf_add_str(&printing->out.buf, fits ? "" : complaint);
    return fits;
}

static void print_verb(Printing *printing) {
    Verb verb = plain;
    Buf *out = &printing->out.buf;
    printing->bad_index = false;
    for (char c; (c = *printing->at) && strchr("+-# 0", c); printing->at++)
        *(c == '+'   ? &verb.plus
          : c == '-' ? &verb.minus
          : c == '#' ? &verb.sharp
          : c == ' ' ? &verb.space
                     : &verb.zero) = true;
    if (read_size(printing, &verb.width, "%!(BADWIDTH)") && verb.width < 0) {
        verb.width = -verb.width;
        verb.minus = true;
    }
    if (*printing->at == '.' && printing->at + 1 < printing->end) {
        bool written = *++printing->at != '*';
        if (!read_size(printing, &verb.precision, "%!(BADPREC)") && written)
            verb.precision = 0;
    }
    read_index(printing);
    if (printing->at >= printing->end) {
        buf_add_str(out, "%!(NOVERB)");
        return;
    }
    printing->at += rune_at((Bytes){printing->at, (size_t)(printing->end - printing->at)}, 0, &verb.verb);
    verb.plus &= verb.verb != 'v';
    if (verb.verb == '%') {
        buf_add_char(out, '%');
    } else if (printing->bad_index || printing->next >= printing->count) {
        buf_add_str(out, "%!");
        utf8_add(out, verb.verb);
        buf_add_str(out, printing->bad_index ? "(BADINDEX)" : "(MISSING)");
    } else {
        add_marked(&printing->out, printing->args[printing->next++], &verb);
    }
}

TemplateValue format_printf(Arena *arena, TemplateValue format, const TemplateValue *args, size_t count) {
    Printing printing = {marked_new(arena),    format.text, format.text + format.len, args, count,
                         .marks = format.marks};
    Buf *out = &printing.out.buf;
    for (const char *percent; (percent = memchr(printing.at, '%', (size_t)(printing.end - printing.at)));) {
        buf_add(out, printing.at, (size_t)(percent - printing.at));
        printing.at = percent + 1;
        print_verb(&printing);
    }
    buf_add(out, printing.at, (size_t)(printing.end - printing.at));
    for (size_t i = printing.next; !printing.reordered && i < count; i++) {
        buf_add_str(out, i == printing.next ? "%!(EXTRA " : ", ");
        add_typed(out, args[i], plain, 0);
        buf_add_str(out, i + 1 == count ? ")" : "");
        printing.marks |= value_all_marks(args[i]);
    }
    return value_marked(marked_finish(&printing.out), marks_derived(printing.marks));
}
