#include "base/text.h"

#include <ctype.h>
#include <unistd.h>

size_t utf8_decode(const char *text, size_t available, uint32_t *code_point) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (!available)
        return 0;
    *code_point = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t len = bytes[0] >= 0xf8   ? 0
                 : bytes[0] >= 0xf0 ? 4
                 : bytes[0] >= 0xe0 ? 3
                 : bytes[0] >= 0xc0 ? 2
                                    : 0;
    if (!len || len > available)
        return 0;
    uint32_t value = bytes[0] & (0x7f >> len);
    for (size_t i = 1; i < len; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3f);
    }
    if (value < least[len] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *code_point = value;
    return len;
}

void utf8_add(Buf *out, uint32_t code_point) {
    if (code_point > 0x10ffff || (code_point >= 0xd800 && code_point < 0xe000))
        code_point = 0xfffd;
    int more = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
    buf_add_char(out, (char)(more ? (0xff80 >> more) | code_point >> (6 * more) : code_point));
    while (more--)
        buf_add_char(out, (char)(0x80 | (code_point >> (6 * more) & 0x3f)));
}

bool utf8_valid(Bytes data) {
    uint32_t code_point;
    for (size_t at = 0, len; at < data.len; at += len) {
        len = data.data[at] & 0x80 ? utf8_decode(data.data + at, data.len - at, &code_point) : 1;
        if (!len)
            return false;
    }
    return true;
}

/* Controls, line separators, and the marks that reorder a line. */
static bool is_display_control(uint32_t c) {
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || c == 0x61c || c == 0x200e || c == 0x200f ||
           (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) || c == 0xfeff;
}

const char *text_line(Arena *arena, const char *text) {
    const char *at = text, *end = text + strlen(text);
    while (*at >= ' ' && *at <= '~')
        at++;
    if (at == end)
        return text;
    Buf out = buf_new(arena);
    for (at = text; at < end;) {
        uint32_t c = 0;
        size_t len = utf8_decode(at, (size_t)(end - at), &c);
        if (len && !is_display_control(c))
            buf_add(&out, at, len);
        else if (c == '\n' || c == '\r' || c == '\t')
            buf_add_str(&out, c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t");
        else if (len > 1)
            buf_printf(&out, "\\u%04x", c);
        else
            buf_printf(&out, "\\x%02x", c);
        at += len ? len : 1;
    }
    return out.data;
}

const char *text_utf8(Arena *arena, const char *text) {
    Bytes all = bytes_of(text);
    if (utf8_valid(all))
        return text;
    Buf out = buf_new(arena);
    for (size_t at = 0; at < all.len;) {
        uint32_t c;
        size_t len = utf8_decode(text + at, all.len - at, &c);
        buf_add(&out, len ? text + at : "\xef\xbf\xbd", len ? len : 3);
        at += len ? len : 1;
    }
    return out.data;
}

const char *text_shell_word(Arena *arena, const char *text) {
    const char *c = text;
    while (isalnum((unsigned char)*c) || (*c && strchr("_-+=:,./@%", *c)))
        c++;
    return *text && !*c ? text : str_format(arena, "'%s'", str_replace(arena, text, "'", "'\\''"));
}

const char *text_html(Arena *arena, const char *text) {
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    text = text_line(arena, text);
    if (!strpbrk(text, special))
        return text;
    Buf out = buf_new(arena);
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        if (found)
            buf_add_str(&out, entities[found - special]);
        else
            buf_add_char(&out, *text);
    }
    return out.data;
}

static bool needs_no_json_escape(char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<' && c != '>' && c != '&';
}

void text_add_json(Buf *out, Bytes text) {
    static const char special[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    buf_add_char(out, '"');
    for (size_t at = 0; at < text.len;) {
        size_t start = at;
        while (at < text.len && needs_no_json_escape(text.data[at]))
            at++;
        buf_add(out, text.data + start, at - start);
        if (at == text.len)
            break;
        uint32_t c = 0;
        size_t len = utf8_decode(text.data + at, text.len - at, &c);
        const char *escaped = c && c < 0x80 ? strchr(special, (int)c) : NULL;
        if (escaped)
            buf_add(out, (char[]){'\\', letters[escaped - special]}, 2);
        else if (!len || c < 0x20 || c == '<' || c == '>' || c == '&' || c == 0x2028 || c == 0x2029)
            buf_printf(out, "\\u%04x", len ? c : 0xfffd);
        else
            buf_add(out, text.data + at, len);
        at += len ? len : 1;
    }
    buf_add_char(out, '"');
}

bool text_wants_colour(FILE *stream) {
    return isatty(fileno(stream)) && str_empty(getenv("NO_COLOR")) && !str_eq(getenv("TERM"), "dumb");
}

const char *text_unfolded(Arena *arena, const char *text) {
    Strings lines = str_split(arena, str_trim(arena, text), '\n');
    vec_each_ref (line, &lines)
        *line = str_trim(arena, *line);
    return str_join(arena, &lines, " ");
}
