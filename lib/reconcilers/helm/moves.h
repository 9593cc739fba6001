/* What a release does to an object that moves to it or from it, beyond the order of the two owners.
 * model/reconciler.h describes both functions. */
#pragma once

#include "model/reconciler.h"

/* Whether two owners stand for one Helm release, as a HelmRelease does before and after a rename. */
bool helm_is_same_release(Arena *arena, const Owner *a, const Owner *b);

bool helm_may_undo_adoption(Arena *arena, const Move *move, bool pinned);
bool helm_defeats_pin(const Move *move);
