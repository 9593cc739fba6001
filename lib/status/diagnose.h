/* The mirrors' part of `custody doctor`. It contacts each remote, and changes nothing. */
#pragma once

#include "base/diagnosis.h"
#include "workspace/workspace.h"

/* `fleet` is the deploy branch's, or NULL if there is none. */
void mirror_diagnose(Arena *arena, Workspace *workspace, const Fleet *fleet, Diagnoses *diagnoses);
