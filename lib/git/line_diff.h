/* The differences between two texts, line by line, as git finds them. */
#pragma once

#include "base/str.h"

/* Unified hunks, a line each with no newline: "@@ -1,2 +1,2 @@", " same", "-old", "+new". None if
 * the texts are equal. Nothing is escaped. */
Strings line_diff(Arena *arena, Bytes before, Bytes after, int context_lines);
