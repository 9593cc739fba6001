/* Looking at the live clusters of a fleet, for `custody tree --live`. Nothing is written. */
#pragma once

#include "config/config.h"
#include "model/live_object.h"

/* Asks each cluster that has a kubeconfig; fails if none has, or if one cannot be reached. `gaps`
 * gets a line for each part that could not be seen, such as a kind that may not be listed. */
const LiveObjects *live_objects_read(Arena *arena, const Config *config, const Fleet *fleet, Strings *gaps,
                                     Error *err);
