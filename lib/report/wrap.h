/* Laying out untrusted text for a terminal. */
#pragma once

#include "base/buf.h"

/* Returns the width in characters, not bytes. */
size_t wrap_width(const char *text);

/* Appends `lead` and then `text`, escaped and broken at spaces to fit 80 columns. Later lines are
 * indented to where the text began, so what follows a lead never reaches the first column. */
void wrap_add(Buf *out, const char *lead, const char *text);
