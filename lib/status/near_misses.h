/* Settings that load, and yet protect nothing: a name that matches nothing, or a file that is never read.
 * They are warnings, since what they name may still come. */
#pragma once

#include "base/diagnosis.h"
#include "workspace/workspace.h"

/* `fleet` is the deploy branch's, or NULL if there is none. */
void near_misses_diagnose(Arena *arena, const Workspace *workspace, const Fleet *fleet, Diagnoses *diagnoses);
