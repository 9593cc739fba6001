#include "tests/support/unit.h"

#include "base/limits.h"
#include "yaml/write.h"

Arena *arena;
Error err;

int unit_setup(void **state) {
    (void)state;
    limits = default_limits;
    arena = arena_new(NULL, "test");
    err = error_in(arena);
    return 0;
}

int unit_teardown(void **state) {
    (void)state;
    arena_free(arena);
    return 0;
}

Node *yaml(const char *text) {
    Node *node = document_read(arena, bytes_of(text), (Location){"test.yaml", 1}, 0, &err);
    assert_ok(node);
    return node;
}

const char *as_json(const Node *node) {
    Buf out = buf_new(arena);
    node_write_json(&out, node);
    return out.data;
}

const Snapshot *files(const char *const *paths_and_contents) {
    Draft *draft = draft_new(snapshot_empty(store_new(arena)));
    for (const char *const *file = paths_and_contents; *file; file += 2)
        draft_put_text(draft, file[0], bytes_of(file[1]), file[0]);
    return draft_snapshot(draft);
}

uint32_t random_below(uint64_t *seed, uint32_t bound) {
    uint64_t mixed = *seed += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebU;
    return (uint32_t)((mixed ^ (mixed >> 31)) % bound);
}
