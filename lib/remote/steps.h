/* Cutting a long history into packs that a remote will take.
 *
 * Each step is sent to temporary tags, never to the branch: Flux must not see an old commit there. */
#pragma once

#include "git/repo.h"

#define STEP_TAGS "refs/tags/custody-step/"

typedef VEC(Strings) PushSteps;

/* Returns the commits to tag in each step, so that neither a step nor the final push of `tips` brings more
 * than `size` commits to a remote that has `bases`. Ids that are unknown here are skipped. */
PushSteps steps_plan(Arena *arena, const Repo *repo, const Strings *tips, const Strings *bases, size_t size);
