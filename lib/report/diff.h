/* Printing how the rendered objects of two fleets differ, by owner. Secret values are hidden. */
#pragma once

#include "base/buf.h"
#include "model/fleet.h"

/* Prints nothing for an owner that is unchanged. Returns a line that counts the changes. */
const char *diff_text(Buf *out, const Fleet *before, const Fleet *after, bool colour);
