/* The parsers that we wrote, each as a function of arbitrary bytes. A target aborts if a promise
 * is broken; refusing its input or passing a limit is fine. */
#pragma once

#include "base/str.h"

typedef struct FuzzTarget FuzzTarget;

/* Exits with status 2 if there is none of that name. */
const FuzzTarget *fuzz_target(const char *name);
/* Whether the target took the input as valid. */
bool fuzz_run(const FuzzTarget *target, Bytes input);
