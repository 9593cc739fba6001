/* Finds the HelmReleases that stay, but whose releases are uninstalled by an edit. */
#pragma once

#include "plan/planner.h"

void plan_reinstalls(Planner *planner);
