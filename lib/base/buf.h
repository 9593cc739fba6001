/* A growable run of bytes in an arena. `data` is always NUL-terminated. */
#pragma once

#include "base/str.h"

typedef struct {
    Arena *arena;
    char *data;
    size_t len, cap;
} Buf;

Buf buf_new(Arena *arena);
void buf_add(Buf *buf, const void *data, size_t len);
void buf_add_str(Buf *buf, const char *text);
void buf_add_char(Buf *buf, char c);
void buf_repeat(Buf *buf, char c, size_t count);
void buf_printf(Buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_truncate(Buf *buf, size_t len);

static inline Bytes buf_bytes(const Buf *buf) {
    return (Bytes){buf->data, buf->len};
}
