/* Sprig's functions that change the case of letters and the way that words are joined. */
#include <ctype.h>

#include "base/text.h"
#include "template/format.h"
#include "template/function.h"

typedef enum { UPPER, LOWER, TITLE, UNTITLE, SWAP_CASE, NO_SPACE, INITIALS } Casing;

static bool separates_words(uint32_t rune) {
    return rune < 0x80 ? !isalnum((int)rune) && rune != '_' : rune_is_space(rune);
}

static TemplateValue recase(const TemplateCall *call) {
    Casing casing = (Casing)call->function->variant;
    Bytes text = value_bytes(call->arg[0]);
    Buf out = buf_new(call->arena);
    bool spaced = false;
    uint32_t rune, before = ' ';
    for (size_t at = 0; at < text.len; before = rune) {
        /* These two take each byte for a character. */
        rune = (unsigned char)text.data[at];
        at += casing >= NO_SPACE ? 1 : rune_at(text, at, &rune);
        spaced |= rune_is_space(rune);
        if (casing >= NO_SPACE && (rune_is_space(rune) || (casing == INITIALS && !rune_is_space(before))))
            continue;
        bool lowers = casing == LOWER || (casing == UNTITLE && rune_is_space(before)) ||
                      (casing == SWAP_CASE && rune_lower(rune) != rune);
        bool raises = casing == UPPER || casing == SWAP_CASE || (casing == TITLE && separates_words(before));
        utf8_add(&out, lowers ? rune_lower(rune) : raises ? rune_upper(rune) : rune);
    }
    return casing == NO_SPACE && !spaced ? call->arg[0] : value_of_bytes(buf_bytes(&out));
}

static bool is_connector(char c) {
    return c == '-' || c == '_' || isspace((unsigned char)c);
}

/* These follow the rules for ASCII only. */
static TemplateValue unless_ascii(const TemplateCall *call, TemplateValue result) {
    for (size_t i = 0; i < call->arg[0].len; i++)
        if (call->arg[0].text[i] & 0x80)
            return template_unknown(call->run, call->function->name, result);
    return result;
}

static TemplateValue camel_case(const TemplateCall *call) {
    const char *at = call->arg[0].text;
    Buf out = buf_new(call->arena);
    while (is_connector(*at))
        buf_add_char(&out, *at++);
    if (!*at) {
        buf_add(&out, at - (out.len > 0), out.len > 0);
        return value_of_bytes(buf_bytes(&out));
    }
    bool in_capitals = isupper((unsigned char)*at);
    char held = (char)toupper((unsigned char)*at++);
    for (; *at; at++) {
        if (is_connector(held) && !is_connector(*at)) {
            in_capitals = isupper((unsigned char)*at);
            held = (char)toupper((unsigned char)*at);
            continue;
        }
        buf_add_char(&out, held);
        in_capitals &= is_connector(held) || isupper((unsigned char)*at);
        held = in_capitals ? (char)tolower((unsigned char)*at) : *at;
    }
    buf_add_char(&out, held);
    return unless_ascii(call, value_of_bytes(buf_bytes(&out)));
}

typedef enum {
    WORD_END,
    WORD_NUMBER,
    WORD_CAPITAL,
    WORD_SMALL,
    WORD_CONNECTOR,
    WORD_PUNCTUATION,
    WORD_OTHER
} WordKind;

static WordKind kind_of_byte(char c) {
    unsigned char byte = (unsigned char)c;
    return !c                                         ? WORD_END
           : is_connector(c)                          ? WORD_CONNECTOR
           : isdigit(byte)                            ? WORD_NUMBER
           : isupper(byte)                            ? WORD_CAPITAL
           : islower(byte)                            ? WORD_SMALL
           : ispunct(byte) && !strchr("$+<=>^`|~", c) ? WORD_PUNCTUATION
                                                      : WORD_OTHER;
}

/* Writes the word at `*at` in small letters: HTTPServer is HTTP and Server. */
static void take_word(Buf *out, const char **at, char connector) {
    const char *end = *at + 1;
    WordKind first = kind_of_byte(**at),
             rest = first == WORD_CAPITAL && islower((unsigned char)*end) ? WORD_SMALL : first;
    while (kind_of_byte(*end) == rest || (rest == WORD_PUNCTUATION && (*end == '-' || *end == '_')))
        end++;
    end -= rest == WORD_CAPITAL && islower((unsigned char)*end);
    for (; *at < end; ++*at)
        buf_add_char(out, first == WORD_CONNECTOR ? connector : (char)tolower((unsigned char)**at));
}

static bool is_joined(WordKind kind) {
    return kind != WORD_END && kind != WORD_CONNECTOR && kind != WORD_PUNCTUATION;
}

/* A number belongs to the word before it, unless small letters follow: http2_server, http_2xx. */
static TemplateValue snake_case(const TemplateCall *call) {
    char connector = (char)call->function->variant;
    Buf out = buf_new(call->arena);
    for (const char *at = call->arg[0].text; *at;) {
        WordKind kind = kind_of_byte(*at);
        take_word(&out, &at, connector);
        if (!is_joined(kind))
            continue;
        if (kind != WORD_NUMBER && kind_of_byte(*at) == WORD_NUMBER) {
            if (islower((unsigned char)at[strspn(at, "0123456789")])) {
                buf_add_char(&out, connector);
                kind = WORD_NUMBER;
            } else {
                take_word(&out, &at, connector);
            }
        }
        while (kind == WORD_NUMBER && (kind_of_byte(*at) == WORD_SMALL || kind_of_byte(*at) == WORD_NUMBER))
            take_word(&out, &at, connector);
        if (is_joined(kind_of_byte(*at)))
            buf_add_char(&out, connector);
    }
    return unless_ascii(call, value_of_bytes(buf_bytes(&out)));
}

const TemplateFunction casing_functions[] = {
    {"upper", "s", recase, FLOW_ALL, UPPER},
    {"lower", "s", recase, FLOW_ALL, LOWER},
    {"title", "s", recase, FLOW_ALL, TITLE},
    {"untitle", "s", recase, FLOW_ALL, UNTITLE},
    {"swapcase", "s", recase, FLOW_ALL, SWAP_CASE},
    {"nospace", "s", recase, FLOW_ALL, NO_SPACE},
    {"initials", "s", recase, FLOW_ALL, INITIALS},
    {"camelcase", "s", camel_case, FLOW_ALL, 0},
    {"snakecase", "s", snake_case, FLOW_ALL, '_'},
    {"kebabcase", "s", snake_case, FLOW_ALL, '-'},
    {0},
};
