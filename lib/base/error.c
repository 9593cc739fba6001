#include "base/error.h"

#include "base/buf.h"

Location location_copy(Arena *arena, Location at) {
    return (Location){str_copy(arena, at.file), at.line};
}

void error_set(Error *err, ErrorKind kind, Location at, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *message = str_vformat(err->arena, format, args);
    va_end(args);
    *err =
        (Error){.arena = err->arena, .kind = kind, .at = location_copy(err->arena, at), .message = message};
}

void error_prefix(Error *err, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *context = str_vformat(err->arena, format, args);
    va_end(args);
    err->message = str_format(err->arena, "%s: %s", context, err->message);
}

void error_included_from(Error *err, Location from) {
    vec_push(err->arena, &err->chain, location_copy(err->arena, from));
}

void error_copy(Error *to, const Error *from) {
    Locations chain = from->chain;
    error_set(to, from->kind, from->at, "%s", from->message);
    vec_each (link, &chain)
        error_included_from(to, link);
}

const char *location_format(Arena *arena, Location at) {
    if (!at.file)
        return "";
    return at.line ? str_format(arena, "%s:%d", at.file, at.line) : at.file;
}

const char *error_format(const Error *err) {
    Buf out = buf_new(err->arena);
    if (!str_empty(err->at.file))
        buf_printf(&out, "%s: ", location_format(err->arena, err->at));
    buf_add_str(&out, str_or(err->message, "unknown error"));
    for (size_t i = 0; i < err->chain.len; i++)
        buf_printf(&out, "%s%s", i ? ", " : " (included from ",
                   location_format(err->arena, err->chain.items[i]));
    if (err->chain.len)
        buf_add_char(&out, ')');
    return out.data;
}
