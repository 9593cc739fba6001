#include "template/slug.h"

#include <ctype.h>

const char *text_slug(Arena *arena, const char *text, size_t longest, bool whole_words) {
    Buf out = buf_new(arena);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (!isascii(*at))
            return NULL;
        if (*at == '&' || *at == '@')
            buf_add_str(&out, *at == '&' ? "and" : "at");
        else if (isalnum(*at) || *at == '_')
            buf_add_char(&out, (char)tolower(*at));
        else if (*at != '"' && *at != '\'' && out.len && out.data[out.len - 1] != '-')
            buf_add_char(&out, '-');
    }
    const char *slug = out.len ? out.data + strspn(out.data, "-_") : "";
    size_t len = strlen(slug);
    while (len && strchr("-_", slug[len - 1]))
        len--;
    if (longest && len > longest) {
        const char *dash = whole_words ? memrchr(slug, '-', longest + 1) : NULL;
        len = dash ? (size_t)(dash - slug) : longest;
    }
    return str_copy_n(arena, slug, len);
}
