/* Whether the disks take what a push writes. With a full one, the hook refuses every push. */
#pragma once

#include "base/diagnosis.h"
#include "workspace/workspace.h"

void space_diagnose(Arena *arena, const Workspace *workspace, Diagnoses *diagnoses);
