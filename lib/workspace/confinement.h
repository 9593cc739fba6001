/* Confining the process that is about to read pushed content: no network, no other programs, and no
 * writing outside its own state. docs/threat-model.md says what that does and does not stop. */
#pragma once

#include "base/diagnosis.h"
#include "workspace/workspace.h"

/* First forks the launcher (base/launcher.h), if the config names anything to start. Call it before the
 * ledger is opened. What the kernel lacks is left out, and is no failure. `fetches` says whether the
 * process may want charts. */
bool workspace_confine(Workspace *workspace, bool fetches, Error *err);

void confinement_diagnose(Arena *arena, Diagnoses *diagnoses);
