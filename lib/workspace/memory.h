/* Keeping a workspace's memory from growing with the number of commits that it renders. */
#pragma once

#include "workspace/workspace.h"

typedef struct {
    Workspace *workspace;
    size_t floor; /* bytes in use after the first piece of work since forgetting; 0 before it */
} Memory;

void memory_forget(Memory *memory);
/* Forgets if much has piled up, and tells whether it did. For between pieces of work, when nothing
 * points into a fleet. */
bool memory_trim(Memory *memory);
