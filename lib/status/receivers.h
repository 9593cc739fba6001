/* What `custody doctor` can tell about a mirror's receivers from their Receiver objects in git. */
#pragma once

#include "base/diagnosis.h"
#include "config/mirrors.h"
#include "model/fleet.h"

/* It examines those that the config names with `receiver`. */
void receivers_diagnose(Arena *arena, const MirrorConfig *mirror, const Fleet *fleet, Diagnoses *diagnoses);
