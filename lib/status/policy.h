/* What `custody doctor` says about the policy: the parts of it that have nothing to act on. */
#pragma once

#include "base/diagnosis.h"
#include "config/config.h"

void policy_diagnose(Arena *arena, const Config *config, const Fleet *fleet, Diagnoses *diagnoses);
