#include "workspace/memory.h"

#include <malloc.h>

enum { MOST_PILED_UP = 176 << 20 };

/* As much will pile up again, and the kernel would have to clear each page anew. */
static void keep_freed_memory(void) {
#ifdef M_TRIM_THRESHOLD
    mallopt(M_TRIM_THRESHOLD, 2 * MOST_PILED_UP);
#endif
}

void memory_forget(Memory *memory) {
    keep_freed_memory();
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
