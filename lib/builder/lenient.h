/* Reading a kustomization file as Flux reads the one at spec.path. Where kustomize would fail,
 * Flux drops unknown keys, takes keys in any case and lets the last of two win. */
#pragma once

#include "yaml/read.h"

/* A map that kustomize's strict reader takes to mean the same. Each dropped key is remarked on. */
Node *lenient_read(Arena *arena, Bytes text, Location at, Remarks *remarks, Error *err);
