/* Making untrusted text safe for the place where it is shown. */
#pragma once

#include <stdio.h>

#include "base/buf.h"

/* Returns the length of the UTF-8 character at `text`, or 0 if it is malformed. */
size_t utf8_decode(const char *text, size_t available, uint32_t *code_point);
/* Adds the character in UTF-8, or U+FFFD if there is none of that number. */
void utf8_add(Buf *out, uint32_t code_point);
bool utf8_valid(Bytes data);

/* Returns one line for a terminal or a log: control characters, direction overrides and malformed UTF-8
 * become visible escapes. Returns `text` itself if it needs none. */
const char *text_line(Arena *arena, const char *text);
/* Returns the lines of `text`, trimmed and joined by spaces. */
const char *text_unfolded(Arena *arena, const char *text);
/* Returns valid UTF-8, with U+FFFD for each malformed byte. */
const char *text_utf8(Arena *arena, const char *text);
/* Returns one word for a POSIX shell, quoted only if needed. */
const char *text_shell_word(Arena *arena, const char *text);
/* Returns text_line's result for an HTML element or a quoted attribute. */
const char *text_html(Arena *arena, const char *text);
/* Appends a JSON string, with its quotes. */
void text_add_json(Buf *out, Bytes text);

/* Whether `stream` is a terminal and NO_COLOR is unset. */
bool text_wants_colour(FILE *stream);
