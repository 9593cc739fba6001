#include "report/wrap.h"

#include "base/text.h"

enum { COLUMNS = 80, LONGEST_UNBROKEN = 40 };

static size_t width_of(const char *text, size_t len) {
    size_t width = 0;
    for (size_t i = 0; i < len; i++)
        width += ((unsigned char)text[i] & 0xC0) != 0x80;
    return width;
}

size_t wrap_width(const char *text) {
    return width_of(text, strlen(text));
}

/* A short `command` counts as one word, so that it can be pasted. */
static size_t word_length(const char *text) {
    const char *quoted = *text == '`' ? memchr(text + 1, '`', strnlen(text + 1, LONGEST_UNBROKEN)) : NULL;
    size_t len = quoted ? (size_t)(quoted - text) : 0;
    return len + strcspn(text + len, " ");
}

void wrap_add(Buf *out, const char *lead, const char *text) {
    size_t indent = wrap_width(lead), column = indent;
    buf_add_str(out, lead);
    for (const char *rest = text_line(out->arena, text); *rest;) {
        size_t gap = strspn(rest, " ");
        size_t len = gap + word_length(rest + gap);
        if (column > indent && column + width_of(rest, len) > COLUMNS) {
            buf_add_char(out, '\n');
            buf_repeat(out, ' ', indent);
            column = indent;
            rest += gap;
            len -= gap;
        }
        buf_add(out, rest, len);
        column += width_of(rest, len);
        rest += len;
    }
    buf_add_char(out, '\n');
}
