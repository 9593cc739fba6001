#include "kustomize/round_trip.h"

#include "base/buf.h"
#include "base/text.h"
#include "kustomize/value.h"

#define NEXT_LINE "\xC2\x85"

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static bool is_printable(uint32_t c) {
    return c == '\n' || c == '\t' || (c >= ' ' && c < 0x7F) || (c >= 0xA0 && c < 0xFFFE && c != 0xFEFF);
}

/* Other text is printed in quotes, which lose nothing. */
static bool prints_as_block(const Node *string) {
    const char *text = string->text;
    uint32_t c = 0;
    for (size_t at = 0, size; at < string->text_len; at += size)
        if (!(size = utf8_decode(text + at, string->text_len - at, &c)) || !is_printable(c))
            return false;
    return !str_ends(text, " ") && !strstr(text, " \n");
}

/* A line break between two unindented lines must be printed twice. To decide, the printer looks at
 * the first line of the text where it should look at the next. */
static void refold(Arena *arena, Node *string) {
    const char *text = string->text;
    size_t leading = strspn(text, "\n");
    bool doubles = !is_blank(text[leading]);
    Buf out = buf_new(arena);
    buf_add(&out, text, leading);
    for (const char *line = text + leading; *line;) {
        size_t len = strcspn(line, "\n"), breaks = strspn(line + len, "\n");
        const char *next = line + len + breaks;
        bool folds = *next && !is_blank(*next);
        if (!is_blank(*line) && doubles && !folds && breaks > (*next ? 0 : 1))
            breaks++;
        else if (!is_blank(*line) && !doubles && folds)
            breaks--;
        buf_add(&out, line, len);
        buf_repeat(&out, '\n', breaks);
        if (breaks == 0 && *next)
            buf_add_char(&out, ' ');
        line = next;
    }
    string->text = out.data;
    string->text_len = out.len;
    string->style = STYLE_LITERAL;
}

static bool round_trip_string(Arena *arena, Node *string, Error *err) {
    bool starts_with_tab = string->text[0] == '\t';
    if (!starts_with_tab && string->style != STYLE_FOLDED)
        return true;
    bool is_block = string->style == STYLE_FOLDED || string->style == STYLE_LITERAL ||
                    (!value_is_quoted(string) && strchr(string->text, '\n'));
    if (!is_block || !prints_as_block(string))
        return true;
    if (starts_with_tab)
        return fail_at(err, node_location(string),
                       "kustomize cannot print a block of text that starts with a tab");
    refold(arena, string);
    return true;
}

void fold_next_line_characters(Arena *arena, Node *string) {
    if (!memchr(string->text, NEXT_LINE[1], string->text_len))
        return;
    Buf out = buf_new(arena);
    for (const char *c = string->text, *end = c + string->text_len; c < end;) {
        if (!str_starts(c, NEXT_LINE)) {
            buf_add_char(&out, *c++);
            continue;
        }
        while (out.len && out.data[out.len - 1] == ' ')
            buf_truncate(&out, out.len - 1);
        size_t breaks = 0;
        for (; str_starts(c, NEXT_LINE); breaks++)
            c += strlen(NEXT_LINE) + strspn(c + strlen(NEXT_LINE), " ");
        buf_repeat(&out, breaks > 1 ? '\n' : ' ', breaks > 1 ? breaks - 1 : 1);
    }
    string->text = out.data;
    string->text_len = out.len;
}

typedef struct {
    Arena *arena;
    bool reads_back;
    Error *err;
} RoundTrip;

static bool round_trip_within(const RoundTrip *round_trip, Node *node, bool in_flow) {
    if (in_flow && node->kind == NODE_NULL && node->text_len == 0) {
        node->kind = NODE_STRING;
        node->text = "";
    }
    if (node->kind == NODE_STRING && !in_flow && !round_trip_string(round_trip->arena, node, round_trip->err))
        return false;
    if (node->kind == NODE_STRING && round_trip->reads_back)
        fold_next_line_characters(round_trip->arena, node);
    if (node_is_scalar(node))
        return true;
    in_flow |= node->style == STYLE_FLOW;
    vec_each (item, node_items(node))
        if (!round_trip_within(round_trip, item, in_flow))
            return false;
    vec_each (field, node_fields(node))
        if (!round_trip_within(round_trip, field.value, in_flow))
            return false;
    return true;
}

bool yaml_round_trip(Arena *arena, Node *node, Error *err) {
    return round_trip_within(&(RoundTrip){arena, true, err}, node, false);
}

void yaml_round_trip_for_hash(Arena *arena, Node *node) {
    round_trip_within(&(RoundTrip){arena, false, &(Error){.arena = arena}}, node, false);
}
