/* Slugs as the Go library gosimple/slug makes them, for the templates of the Flux Operator and Argo CD. */
#pragma once

#include "base/buf.h"

/* Lower-case words joined by dashes, of at most `longest` bytes unless that is 0. With `whole_words`, a
 * slug that is too long ends after a word. NULL for text that is not ASCII, which the library transliterates.
 */
const char *text_slug(Arena *arena, const char *text, size_t longest, bool whole_words);
