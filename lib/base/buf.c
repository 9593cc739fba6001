#include "base/buf.h"

#include <stdio.h>

enum { FIRST_CAPACITY = 64 };

Buf buf_new(Arena *arena) {
    return (Buf){arena, arena_alloc(arena, FIRST_CAPACITY), 0, FIRST_CAPACITY};
}

/* Lengthens the buffer by `len` bytes and returns where they start. */
static char *extend(Buf *buf, size_t len) {
    size_t needed = buf->len + len + 1;
    if (needed > buf->cap) {
        size_t cap = needed > buf->cap * 2 ? needed : buf->cap * 2;
        buf->data = arena_grow(buf->arena, buf->data, buf->len, cap);
        buf->cap = cap;
    }
    buf->len += len;
    buf->data[buf->len] = '\0';
    return buf->data + buf->len - len;
}

void buf_add(Buf *buf, const void *data, size_t len) {
    if (len)
        memcpy(extend(buf, len), data, len);
}

void buf_add_str(Buf *buf, const char *text) {
    buf_add(buf, text, strlen(text));
}

void buf_add_char(Buf *buf, char c) {
    *extend(buf, 1) = c;
}

void buf_repeat(Buf *buf, char c, size_t count) {
    memset(extend(buf, count), c, count);
}

void buf_printf(Buf *buf, const char *format, ...) {
    char small[256];
    va_list args;
    va_start(args, format);
    int len = vsnprintf(small, sizeof small, format, args);
    va_end(args);
    if (len < (int)sizeof small) {
        buf_add(buf, small, len < 0 ? 0 : (size_t)len);
        return;
    }
    va_start(args, format);
    vsnprintf(extend(buf, (size_t)len), (size_t)len + 1, format, args);
    va_end(args);
}

void buf_truncate(Buf *buf, size_t len) {
    if (len < buf->len) {
        buf->len = len;
        buf->data[len] = '\0';
    }
}
