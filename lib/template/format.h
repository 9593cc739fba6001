/* Values as text, as Go's fmt and strconv write them, and Go's view of characters. */
#pragma once

#include "template/value.h"

/* As the verb %v. */
void format_value(TemplateText *out, TemplateValue value);
/* As fmt.Sprintf, with its complaints about verbs and arguments that do not fit. */
TemplateValue format_printf(Arena *arena, TemplateValue format, const TemplateValue *args, size_t count);
/* As sprig's toString: like %v, but bytes are text. */
TemplateValue format_string(Arena *arena, TemplateValue value);
/* As strconv.Quote. */
void format_quoted(Buf *out, Bytes text);

/* The length of the character at `offset`. A malformed byte is U+FFFD. */
size_t rune_at(Bytes text, size_t offset, uint32_t *rune);
bool rune_is_space(uint32_t rune);
bool rune_is_printable(uint32_t rune);
uint32_t rune_upper(uint32_t rune);
uint32_t rune_lower(uint32_t rune);
