/* Findings from what a render noticed without failing. */
#pragma once

#include "checks/check.h"

/* A warning with the remark's place and words, which is old if its file had the same before. */
Finding finding_for_remark(Arena *arena, Rule rule, const Owner *owner, const Remark *remark);
