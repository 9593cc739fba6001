/* Whether the repositories that a fleet reads are judged against it. */
#pragma once

#include "base/diagnosis.h"
#include "workspace/workspace.h"

/* Adds a diagnosis for each entry of the config's `sources` and `read_by`. */
void tenants_diagnose(Arena *arena, const Workspace *workspace, Diagnoses *diagnoses);
