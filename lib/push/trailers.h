/* Allowances in commit messages, and whose authority each has. */
#pragma once

#include "push/ref_check.h"

/* Offers the trailers of the commits that `tip` has and `hidden` lacks. A trailer has the authority of
 * whoever first pushed it, and a copy of one needs that of the copier as well. */
void offer_trailers(const RefCheck *check, const char *hidden, const char *tip);
