#include "base/text_file.h"

#include <ctype.h>

#include "base/file.h"

#define UTF8_BOM "\xef\xbb\xbf"

static const struct {
    const char *bytes, *name;
} invisible[] = {
    {"\xc2\xa0", "a no-break space"},
    {"\xe2\x80\x8b", "a zero-width space"},
    {UTF8_BOM, "a byte order mark"},
};

static bool read_utf8(Arena *arena, const char *path, Bytes *content, Error *err) {
    if (!file_read(arena, path, content, err))
        return false;
    if (str_starts(content->data, "\xff\xfe") || str_starts(content->data, "\xfe\xff"))
        return fail(err, "%s is UTF-16 with a byte order mark; save it as UTF-8 without one", path);
    return strlen(content->data) == content->len || fail(err, "%s is not text", path);
}

bool text_file_read(Arena *arena, const char *path, Bytes *content, Error *err) {
    if (!read_utf8(arena, path, content, err))
        return false;
    if (str_starts(content->data, UTF8_BOM))
        return fail(err, "%s starts with a byte order mark; save it as UTF-8 without one", path);
    return content->data[strspn(content->data, " \t\r\n")] || fail(err, "%s is empty", path);
}

static bool check_line(const char *path, const char *line, Error *err) {
    for (size_t i = 0; i < COUNT_OF(invisible); i++)
        if (strstr(line, invisible[i].bytes))
            return fail(err, "%s holds %s, which an editor does not show", path, invisible[i].name);
    if (strchr(line, '\n'))
        return fail(err, "%s has more than one line", path);
    for (const char *c = line; *c; c++)
        if (iscntrl((unsigned char)*c))
            return fail(err, "%s holds the control character 0x%02x", path, (unsigned)*c);
    return true;
}

const char *text_file_line(Arena *arena, const char *path, Error *err) {
    Bytes text;
    if (!text_file_read(arena, path, &text, err))
        return NULL;
    while (text.data[text.len - 1] == '\n' || text.data[text.len - 1] == '\r')
        text.len--;
    const char *line = str_copy_n(arena, text.data, text.len);
    return check_line(path, line, err) ? line : NULL;
}

bool text_file_read_settings(Arena *arena, const char *path, Bytes *content, Error *err) {
    if (!read_utf8(arena, path, content, err))
        return false;
    *content = bytes_of(content->data + (str_starts(content->data, UTF8_BOM) ? strlen(UTF8_BOM) : 0));
    return true;
}
