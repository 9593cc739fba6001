/* The dates and times that go-yaml recognises in an unquoted scalar. */
#pragma once

#include "base/str.h"

bool timestamp_valid(const char *text);
/* In RFC 3339, as JSON carries it; `text` itself if it is no timestamp. */
const char *timestamp_canonical(Arena *arena, const char *text);
