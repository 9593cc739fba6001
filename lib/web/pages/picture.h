/* A picture of a cluster's owners: who applies whom, and who waits for whom. */
#pragma once

#include "web/page.h"

/* Sets the view's `picture`, unless there is nothing to draw, or too much. `chosen` may be NULL. */
void picture_add(Page *page, const Cluster *cluster, const Owner *chosen);
