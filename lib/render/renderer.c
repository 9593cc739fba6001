#include "render/renderer.h"

#include "render/cache.h"

/* Of one recipe's results. A walk through history leaves thousands, and seldom needs an old one. */
enum { MOST_TRIED = 16 };

typedef struct Memo Memo;
struct Memo {
    const Inventory *inventory;
    const Memo *older;
};

Renderer *renderer_new(Store *store, const Config *config, const Repo *repo) {
    Renderer *renderer = NEW(store_arena(store), Renderer);
    *renderer = (Renderer){.arena = store_arena(store), .store = store, .config = config, .repo = repo};
    return renderer;
}

static Digest spec_digest(Renderer *renderer, const Node *spec) {
    const char *address = map_address_key(renderer->arena, spec);
    const Digest *known = map_get(&renderer->spec_digests, address);
    if (known)
        return *known;
    Digest digest = recipe_spec_digest(renderer->arena, spec);
    map_put(renderer->arena, &renderer->spec_digests, address,
            arena_copy(renderer->arena, &digest, sizeof digest));
    return digest;
}

static const Inventory *recall_or_render(Renderer *renderer, const Recipe *recipe, const char *source,
                                         const Snapshot *artifact) {
    Arena *arena = renderer->arena;
    Digest key = digest_with(recipe_digest(recipe, spec_digest(renderer, recipe->spec)), source);
    const char *name = digest_hex(arena, key);
    const Memo *newest = map_get(&renderer->renders, name);
    size_t tried = 0;
    for (const Memo *memo = newest; memo && tried < MOST_TRIED; memo = memo->older, tried++) {
        if (readset_holds(memo->inventory->reads, artifact))
            return memo->inventory;
    }
    const Inventory *inventory = stored_inventory(renderer->store, key, recipe, artifact);
    if (!inventory) {
        inventory = recipe_render(arena, recipe, artifact, newest ? newest->inventory : NULL);
        store_inventory(renderer->store, key, recipe, inventory);
    }
    map_put(arena, &renderer->renders, name, arena_copy(arena, &(Memo){inventory, newest}, sizeof(Memo)));
    return inventory;
}

const Inventory *renderer_inventory(Renderer *renderer, const Recipe *recipe, const char *source,
                                    const Snapshot *artifact) {
    const Inventory *inventory = recall_or_render(renderer, recipe, source, artifact);
    if (renderer->trace)
        vec_push(renderer->arena, &renderer->trace->renders, inventory->reads);
    return inventory;
}
