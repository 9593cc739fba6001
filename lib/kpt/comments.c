#include "kpt/comments.h"

#include "yaml/read.h"

#define SETTER "kpt-set: "
#define SETTER_COMMENT "# " SETTER

static const char *line_at(Comments *comments, Location at) {
    Arena *arena = comments->arena;
    Strings *lines = map_get(&comments->lines, at.file);
    if (!lines) {
        lines = NEW(arena, Strings);
        Bytes text;
        if (snapshot_read(comments->tree, at.file, &text) && strstr(text.data, SETTER_COMMENT))
            *lines = str_split(arena, text.data, '\n');
        map_put(arena, &comments->lines, at.file, lines);
    }
    return (size_t)at.line <= lines->len ? lines->items[at.line - 1] : "";
}

const char *comments_setter(Comments *comments, Location at) {
    if (!at.file || at.line < 1)
        return NULL;
    const char *put =
        comments->put.len ? map_get(&comments->put, location_format(comments->arena, at)) : NULL;
    const char *pattern =
        put ? str_after(put, SETTER) : str_after(comment_in_line(line_at(comments, at)), SETTER_COMMENT);
    return pattern ? str_trim(comments->arena, pattern) : NULL;
}

void comments_put(Comments *comments, Location at, const char *comment) {
    map_put(comments->arena, &comments->put, location_format(comments->arena, at), comment);
}
