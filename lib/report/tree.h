/* Printing who owns what. */
#pragma once

#include "base/buf.h"
#include "model/live_object.h"

/* Each takes a fleet, which may hold only some of the clusters, and what the live clusters add to
 * it, which may be NULL. */

/* Like `flux tree`, with each root's evidence and a summary. `compact` leaves out all but owners. */
void tree_text(Buf *out, const Fleet *fleet, const LiveObjects *live, bool compact);
/* Sorted, with no header: cluster, owner, group, kind, namespace, name. LiveObjects are rows of their
 * own, whose owner is the HelmRelease, or "live:" and the live owner. */
void tree_tsv(Buf *out, const Fleet *fleet, const LiveObjects *live);
void tree_json(Buf *out, const Fleet *fleet, const LiveObjects *live);

/* Returns one line for each reason that an inventory is not whole. */
Strings inventory_caveats(Arena *arena, const Inventory *inventory);
