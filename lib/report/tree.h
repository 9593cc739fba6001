/* Printing who owns what. */
#pragma once

#include "base/buf.h"
#include "object/fleet.h"

/* Each takes a fleet, which may hold only some of the clusters. */

/* Like `flux tree`, with each root's evidence and a summary. `compact` leaves out all but owners. */
void tree_text(Buf *out, const Fleet *fleet, bool compact);
/* Sorted, with no header: cluster, owner, group, kind, namespace, name. */
void tree_tsv(Buf *out, const Fleet *fleet);
void tree_json(Buf *out, const Fleet *fleet);

/* One line for each reason that an inventory is not whole. */
Strings inventory_caveats(Arena *arena, const Inventory *inventory);
