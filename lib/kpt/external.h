/* Functions that are programs or containers, called over the KRM function protocol. Only the
 * server's config decides what runs. Private to lib/kpt. */
#pragma once

#include "kpt/call.h"
#include "kpt/program.h"

/* Runs the image's program if it has one, else its container. If that cannot be started, this sets
 * call->gap and makes the items unknown. */
bool external_run(Call *call, const FunctionsConfig *config);
