/* Many owners that build one directory cost about the same each. So the first few show whether all
 * of them together will pass a limit, long before they have. */
#pragma once

#include "model/reconciler.h"

/* Those of one pass over a cluster. */
typedef struct {
    Arena *arena;
    Map by_directory;
} FanOut;

/* Notes an owner that will be rendered. */
void fan_out_expect(FanOut *fan_out, const Owner *owner);
/* Notes that it was, which took `bytes`. Abandons the work if all owners of that directory pass
 * limits.objects or limits.memory, even at the cost of the cheapest so far. */
void fan_out_check(FanOut *fan_out, const Owner *owner, int64_t bytes);
