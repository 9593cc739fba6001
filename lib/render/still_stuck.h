/* Telling that an owner is stuck at another commit too, without rendering that commit's fleet.
 *
 * An owner's render follows from its files, its definition and the objects that it looks up. So it is enough
 * to render the owner over the other commit's files, and likewise the few owners that apply those objects. */
#pragma once

#include "render/render.h"

/* `owner` is of a fleet of this renderer, and is suspended or fails to build. Returns true if it would be so
 * in the fleet that `request` asks for, and false if only that fleet can tell. */
bool owner_is_still_stuck(Renderer *renderer, const Owner *owner, const RenderRequest *request);
