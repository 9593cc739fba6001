/* Choosing among tags by a GitRepository's ref.semver. */
#pragma once

#include "base/str.h"

/* The highest of `tags` that is a version within `range`; NULL if none is, or the range is wrong. */
const char *semver_highest(Arena *arena, const char *range, const Strings *tags);
