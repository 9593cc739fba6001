#include "base/limits.h"

#define DEFAULTS                                                                                             \
    {                                                                                                        \
        .file_size = 32 << 20, .push_size = 256 << 20, .files = 500000, .nesting = 200, .nodes = 4000000,    \
        .alias_nodes = 1000000, .objects = 250000, .include_depth = 64, .includes = 200000,                  \
        .regex_steps = 20000000, .steps = 40000000, .refs = 10000, .expansion = 256 << 20,                   \
        .memory = 2LL << 30, .seconds = 60,                                                                  \
    }

Limits limits = DEFAULTS;
const Limits default_limits = DEFAULTS;
