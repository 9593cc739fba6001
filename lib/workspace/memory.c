#include "workspace/memory.h"

enum { MOST_PILED_UP = 192 << 20 };

void memory_forget(Memory *memory) {
    workspace_forget(memory->workspace);
    memory->floor = 0;
}

bool memory_trim(Memory *memory) {
    size_t used = arena_bytes_in_use();
    if (memory->floor == 0)
        memory->floor = used;
    bool much = used > memory->floor + MOST_PILED_UP || used > (memory->floor + (size_t)limits.memory) / 2;
    if (much)
        memory_forget(memory);
    return much;
}
