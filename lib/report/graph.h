/* Pictures of a fleet's owners: who applies whom, and who waits for whom. Many children of one
 * parent share a box for each namespace, and one arrow to it. */
#pragma once

#include "base/buf.h"
#include "model/fleet.h"

void graph_dot(Buf *out, const Fleet *fleet);
void graph_mermaid(Buf *out, const Fleet *fleet);
