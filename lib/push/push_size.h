/* Weighing a push before any of it is unpacked. */
#pragma once

#include "snapshot/snapshot.h"

/* Abandons the work if the YAML files that `after` adds or changes pass limits.push_size. */
void check_push_size(const Snapshot *before, const Snapshot *after);
