/* The functions on strings, patterns included. Positions count characters, not bytes. */
#include <ctype.h>

#include "base/text.h"
#include "cel/functions.h"

enum { COST_OF_PATTERN = 500, COST_OF_PATTERN_BYTE = 8, COST_OF_MATCH = 8 };

/* Characters. */

/* The byte at which the character after the one at `at` starts. */
static size_t after_character(Bytes text, size_t at) {
    do
        at++;
    while (at < text.len && (text.data[at] & 0xC0) == 0x80);
    return at;
}

int64_t cel_characters(CelRun *run, Bytes text) {
    cel_charge_bytes(run, text.len);
    int64_t count = 0;
    for (size_t at = 0; at < text.len; at = after_character(text, at))
        count++;
    return count;
}

/* The byte at which character `index` starts, or the end. False if there are fewer characters. */
static bool offset_of(CelRun *run, Bytes text, int64_t index, size_t *offset) {
    for (*offset = 0; index > 0 && *offset < text.len; index--)
        *offset = after_character(text, *offset);
    cel_charge_bytes(run, *offset);
    return index == 0;
}

static CelValue out_of_range(CelRun *run, CelValue index) {
    return cel_error(run, "index out of range: %s", cel_shown(run, index));
}

static CelValue char_at(const CelCall *call) {
    Bytes text = call->args[0].text;
    size_t at;
    if (!offset_of(call->run, text, call->args[1].integer, &at))
        return out_of_range(call->run, call->args[1]);
    return cel_substring(call->run, text.data + at, at < text.len ? after_character(text, at) - at : 0);
}

static CelValue substring(const CelCall *call) {
    Bytes text = call->args[0].text;
    size_t start, end = text.len;
    if (!offset_of(call->run, text, call->args[1].integer, &start))
        return out_of_range(call->run, call->args[1]);
    if (call->count == 3 && (!offset_of(call->run, text, call->args[2].integer, &end) || end < start))
        return out_of_range(call->run, call->args[2]);
    return cel_substring(call->run, text.data + start, end - start);
}

static CelValue change_case(const CelCall *call) {
    CelValue copy = cel_substring(call->run, call->args[0].text.data, call->args[0].text.len);
    for (char *at = (char *)copy.text.data; at < copy.text.data + copy.text.len; at++)
        *at = (char)(call->variant == 'A' ? toupper((unsigned char)*at) : tolower((unsigned char)*at));
    return copy;
}

/* Unicode's White_Space. */
static bool is_space(uint32_t point) {
    return (point >= '\t' && point <= '\r') || point == ' ' || point == 0x85 || point == 0xA0 ||
           point == 0x1680 || (point >= 0x2000 && point <= 0x200A) || point == 0x2028 || point == 0x2029 ||
           point == 0x202F || point == 0x205F || point == 0x3000;
}

static CelValue trim(const CelCall *call) {
    Bytes text = call->args[0].text;
    size_t start = 0, end = 0;
    cel_charge_bytes(call->run, text.len);
    for (size_t at = 0; at < text.len; at = after_character(text, at)) {
        uint32_t point;
        if (utf8_decode(text.data + at, text.len - at, &point) && is_space(point))
            continue;
        start = end ? start : at;
        end = after_character(text, at);
    }
    return cel_substring(call->run, text.data + start, end - start);
}

/* Searching. */

/* The first `part` at the byte `from` or later, or NULL. */
static const char *search(CelRun *run, Bytes text, size_t from, Bytes part) {
    const char *found = memmem(text.data + from, text.len - from, part.data, part.len);
    cel_charge(run,
               1 + ((found ? (size_t)(found - text.data) : text.len) - from + part.len) / CEL_BYTES_PER_COST);
    return found;
}

static CelValue contains(const CelCall *call) {
    return cel_bool(search(call->run, call->args[0].text, 0, call->args[1].text));
}

enum { AT_START, AT_END };

static CelValue has_affix(const CelCall *call) {
    Bytes text = call->args[0].text, part = call->args[1].text;
    cel_charge_bytes(call->run, part.len);
    return cel_bool(
        text.len >= part.len &&
        memcmp(text.data + (call->variant == AT_END ? text.len - part.len : 0), part.data, part.len) == 0);
}

static CelValue index_of(const CelCall *call) {
    CelRun *run = call->run;
    Bytes text = call->args[0].text, part = call->args[1].text;
    bool last = call->variant == AT_END;
    size_t from = last ? text.len : 0;
    if (call->count == 3 && call->args[2].integer < 0)
        return out_of_range(run, call->args[2]);
    if (call->count == 3)
        offset_of(run, text, call->args[2].integer, &from);
    if (call->count == 3 && from == text.len && part.len)
        return cel_int(-1);
    const char *found = last ? NULL : search(run, text, from, part);
    for (size_t at = from + 1; last && !found && at-- > 0;) {
        cel_charge(run, 1 + part.len / CEL_BYTES_PER_COST);
        if (part.len <= text.len - at && memcmp(text.data + at, part.data, part.len) == 0)
            found = text.data + at;
    }
    return cel_int(found ? cel_characters(run, (Bytes){text.data, found - text.data}) : -1);
}

/* An empty text to look for stands before each character, and at the end. */
static CelValue replace(const CelCall *call) {
    CelRun *run = call->run;
    Bytes text = call->args[0].text, old = call->args[1].text;
    uint64_t most = call->count == 4 ? call->args[3].natural : UINT64_MAX;
    Buf out = buf_new(run->arena);
    size_t copied = 0;
    for (size_t from = 0; most && from <= text.len; most--) {
        const char *found = search(run, text, from, old);
        if (!found)
            break;
        cel_append(run, &out, (Bytes){text.data + copied, found - text.data - copied});
        cel_append(run, &out, call->args[2].text);
        copied = found - text.data + old.len;
        from = old.len ? copied : after_character(text, copied);
    }
    cel_append(run, &out, (Bytes){text.data + copied, text.len - copied});
    return cel_text(CEL_STRING, buf_bytes(&out));
}

static CelValue split(const CelCall *call) {
    CelRun *run = call->run;
    Bytes text = call->args[0].text, separator = call->args[1].text;
    uint64_t most = call->count == 3 ? call->args[2].natural : UINT64_MAX;
    CelValues pieces = {0};
    for (size_t from = 0; pieces.len < most && (separator.len ? from <= text.len : from < text.len);) {
        const char *end =
            separator.len ? search(run, text, from, separator) : text.data + after_character(text, from);
        size_t len = end && pieces.len + 1 < most ? end - text.data - from : text.len - from;
        cel_push(run, &pieces, cel_substring(run, text.data + from, len));
        from += len + separator.len;
    }
    return cel_list(pieces.items, pieces.len);
}

static CelValue join(const CelCall *call) {
    Buf out = buf_new(call->run->arena);
    for (size_t i = 0; i < cel_length(call->args[0]); i++) {
        CelValue item = cel_item(call->run, call->args[0], i);
        if (item.kind == CEL_UNKNOWN)
            return cel_unknown();
        if (item.kind != CEL_STRING)
            return cel_error(call->run, "join() takes strings, not %s", cel_type_name(item.kind));
        if (i && call->count == 2)
            cel_append(call->run, &out, call->args[1].text);
        cel_append(call->run, &out, item.text);
    }
    return cel_text(CEL_STRING, buf_bytes(&out));
}

void cel_append_quoted(CelRun *run, Buf *out, Bytes text) {
    static const char special[] = "\a\b\f\n\r\t\v\\\"", letters[] = "abfnrtv\\\"";
    cel_charge(run, 1 + 2 * text.len / CEL_BYTES_PER_COST);
    buf_add_char(out, '"');
    for (size_t i = 0; i < text.len; i++) {
        const char *escape = memchr(special, text.data[i], sizeof special - 1);
        if (escape)
            buf_add_char(out, '\\');
        buf_add_char(out, escape ? letters[escape - special] : text.data[i]);
    }
    buf_add_char(out, '"');
}

static CelValue quote(const CelCall *call) {
    Buf out = buf_new(call->run->arena);
    cel_append_quoted(call->run, &out, call->args[0].text);
    return cel_text(CEL_STRING, buf_bytes(&out));
}

/* Patterns. */

static bool find_match(CelRun *run, const Regex *regex, Bytes text, size_t from, Bytes *found) {
    cel_charge(run, COST_OF_MATCH + (text.len - from) / CEL_BYTES_PER_COST);
    return regex_find(regex, text, from, found);
}

/* As in Go, an empty match right after another match does not count. */
static CelValue all_matches(CelRun *run, const Regex *regex, Bytes text, uint64_t most) {
    CelValues matches = {0};
    const char *previous_end = NULL;
    Bytes found;
    for (size_t from = 0;
         from <= text.len && matches.len < most && find_match(run, regex, text, from, &found);) {
        if (found.len || found.data != previous_end)
            cel_push(run, &matches, cel_substring(run, found.data, found.len));
        previous_end = found.data + found.len;
        from =
            found.len ? (size_t)(previous_end - text.data) : after_character(text, previous_end - text.data);
    }
    return cel_list(matches.items, matches.len);
}

/* The variant is the kind of result: whether it matches, the first match, or all. */
static CelValue match(const CelCall *call) {
    CelRun *run = call->run;
    const Regex *regex = call->regex;
    CelValue pattern = call->args[1];
    if (!regex) {
        cel_charge(run, COST_OF_PATTERN + COST_OF_PATTERN_BYTE * pattern.text.len);
        if (!cel_lacks_nul(pattern))
            return cel_unknown();
        Error ignored = error_in(run->arena);
        Regex *compiled = regex_compile(run->arena, pattern.text.data, NOWHERE, &ignored);
        if (compiled && run->secret)
            regex_hide_pattern(compiled);
        regex = compiled;
    }
    if (!regex)
        return cel_error(run, "%s is no regular expression", cel_shown(run, pattern));
    if (call->variant == CEL_LIST)
        return all_matches(run, regex, call->args[0].text,
                           call->count == 3 ? call->args[2].natural : UINT64_MAX);
    Bytes found = {"", 0};
    bool matches = find_match(run, regex, call->args[0].text, 0, &found);
    return call->variant == CEL_BOOL ? cel_bool(matches) : cel_substring(run, found.data, found.len);
}

const CelOverload cel_string_library[] = {
    {"contains", CEL_METHOD, {IS_STRING, IS_STRING}, IS_BOOL, contains, 0},
    {"startsWith", CEL_METHOD, {IS_STRING, IS_STRING}, IS_BOOL, has_affix, AT_START},
    {"endsWith", CEL_METHOD, {IS_STRING, IS_STRING}, IS_BOOL, has_affix, AT_END},
    {"charAt", CEL_METHOD, {IS_STRING, IS_INT}, IS_STRING, char_at, 0},
    {"indexOf", CEL_METHOD, {IS_STRING, IS_STRING}, IS_INT, index_of, AT_START},
    {"indexOf", CEL_METHOD, {IS_STRING, IS_STRING, IS_INT}, IS_INT, index_of, AT_START},
    {"lastIndexOf", CEL_METHOD, {IS_STRING, IS_STRING}, IS_INT, index_of, AT_END},
    {"lastIndexOf", CEL_METHOD, {IS_STRING, IS_STRING, IS_INT}, IS_INT, index_of, AT_END},
    {"lowerAscii", CEL_METHOD, {IS_STRING}, IS_STRING, change_case, 'a'},
    {"upperAscii", CEL_METHOD, {IS_STRING}, IS_STRING, change_case, 'A'},
    {"replace", CEL_METHOD, {IS_STRING, IS_STRING, IS_STRING}, IS_STRING, replace, 0},
    {"replace", CEL_METHOD, {IS_STRING, IS_STRING, IS_STRING, IS_INT}, IS_STRING, replace, 0},
    {"split", CEL_METHOD, {IS_STRING, IS_STRING}, IS_LIST, split, 0},
    {"split", CEL_METHOD, {IS_STRING, IS_STRING, IS_INT}, IS_LIST, split, 0},
    {"substring", CEL_METHOD, {IS_STRING, IS_INT}, IS_STRING, substring, 0},
    {"substring", CEL_METHOD, {IS_STRING, IS_INT, IS_INT}, IS_STRING, substring, 0},
    {"trim", CEL_METHOD, {IS_STRING}, IS_STRING, trim, 0},
    {"join", CEL_METHOD, {IS_LIST}, IS_STRING, join, 0},
    {"join", CEL_METHOD, {IS_LIST, IS_STRING}, IS_STRING, join, 0},
    {"format", CEL_METHOD, {IS_STRING, IS_LIST}, IS_STRING, cel_format, 0},
    {"strings.quote", CEL_FUNCTION, {IS_STRING}, IS_STRING, quote, 0},

    {"matches", CEL_FUNCTION, {IS_STRING, IS_STRING}, IS_BOOL, match, CEL_BOOL},
    {"matches", CEL_METHOD, {IS_STRING, IS_STRING}, IS_BOOL, match, CEL_BOOL},
    {"find", CEL_METHOD, {IS_STRING, IS_STRING}, IS_STRING, match, CEL_STRING},
    {"findAll", CEL_METHOD, {IS_STRING, IS_STRING}, IS_LIST, match, CEL_LIST},
    {"findAll", CEL_METHOD, {IS_STRING, IS_STRING, IS_INT}, IS_LIST, match, CEL_LIST},
    {0},
};
