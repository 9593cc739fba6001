#include "base/json.h"

#include "base/attempt.h"
#include "base/text.h"

static void *allocate(size_t size) {
    void *block = malloc(size);
    if (!block)
        abandon(ERROR_SYSTEM, "out of memory");
    return block;
}

/* Jansson reports a lack of memory as a syntax error, or silently leaves a value out. */
__attribute__((constructor)) static void never_return_null(void) {
    json_set_alloc_funcs(allocate, free);
}

json_t *json_text(const char *text) {
    if (!text)
        return json_null();
    if (utf8_valid(bytes_of(text)))
        return json_string_nocheck(text);
    Arena *scratch = arena_new(NULL, "report");
    json_t *value = json_string(text_utf8(scratch, text));
    arena_free(scratch);
    return value;
}

static int append(const char *data, size_t len, void *out) {
    buf_add(out, data, len);
    return 0;
}

void json_print(Buf *out, json_t *value) {
    /* ASCII only, so that printing it to a terminal is as safe as parsing it. */
    int status = json_dump_callback(value, append, out, JSON_INDENT(2) | JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(value);
    if (status)
        abandon(ERROR_SYSTEM, "out of memory");
    buf_add_char(out, '\n');
}

static void release(void *value) {
    json_decref(value);
}

json_t *json_owned(Arena *arena, json_t *value) {
    arena_defer(arena, release, value);
    return value;
}
