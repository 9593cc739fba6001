#include "web/request.h"

#include <ctype.h>

#include "base/url.h"

enum { LONGEST_TARGET = 4096, MOST_PARAMS = 40 };

static bool is_well_escaped(const char *target) {
    for (const unsigned char *c = (const unsigned char *)target; *c; c++)
        if (iscntrl(*c) ||
            (*c == '%' && (!isxdigit(c[1]) || !isxdigit(c[2]) || (c[1] == '0' && c[2] == '0'))))
            return false;
    return true;
}

static void add_param(Arena *arena, Map *params, const char *pair) {
    pair = str_replace(arena, pair, "+", " ");
    const char *equals = strchrnul(pair, '=');
    const char *value = *equals ? str_trim(arena, url_unescape(arena, equals + 1)) : "";
    if (!*value)
        return;
    Strings *values = MAP_ENSURE(
        arena, params, url_unescape(arena, str_copy_n(arena, pair, (size_t)(equals - pair))), Strings);
    vec_push(arena, values, value);
}

WebStatus request_parse(Arena *arena, WebRequest *request, const char *base, Error *err) {
    const char *target = request->target, *query = strchrnul(target, '?');
    Strings pairs = *query ? str_split(arena, query + 1, '&') : (Strings){0};
    if (strlen(target) > LONGEST_TARGET || pairs.len > MOST_PARAMS) {
        error_set(err, ERROR_LIMIT, NOWHERE, "an address may have %d bytes and %d parameters", LONGEST_TARGET,
                  MOST_PARAMS);
        return HTTP_URI_TOO_LONG;
    }
    if (*target != '/' || !is_well_escaped(target)) {
        error_set(err, ERROR_INVALID, NOWHERE,
                  "an address starts with a slash, and has two hex digits other than 00 after each %%");
        return HTTP_BAD_REQUEST;
    }
    /* A proxy may have taken the base off already. */
    const char *path = str_copy_n(arena, target, (size_t)(query - target)), *rest = str_after(path, base);
    Strings segments = str_split(arena, rest && (!*rest || *rest == '/') ? rest : path, '/');
    vec_each (segment, &segments)
        if (*segment)
            vec_push(arena, &request->path, url_unescape(arena, segment));
    vec_each (pair, &pairs)
        add_param(arena, &request->params, pair);
    return HTTP_OK;
}

const char *request_param(const WebRequest *request, const char *name) {
    const Strings *values = map_get(&request->params, name);
    return values ? values->items[values->len - 1] : NULL;
}

const char *request_header(const WebRequest *request, const char *name) {
    const Strings *values = map_get(&request->headers, name);
    return values && values->len == 1 ? values->items[0] : NULL;
}
