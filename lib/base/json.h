/* Jansson, made safe for pushed text. */
#pragma once

#include <jansson.h>

#include "base/buf.h"

/* Returns a JSON string even for malformed UTF-8; JSON null for NULL. */
json_t *json_text(const char *text);
/* Appends `value`, indented and with a final newline, and releases it. */
void json_print(Buf *out, json_t *value);
/* Releases `value` with the arena, and returns it. */
json_t *json_owned(Arena *arena, json_t *value);
