/* What `custody doctor` says about a repository's clusters. */
#pragma once

#include "base/diagnosis.h"
#include "model/fleet.h"

/* Appends each root with its evidence, and each owner that is failed or foreign. */
void clusters_diagnose(Arena *arena, const Fleet *fleet, Diagnoses *diagnoses);
