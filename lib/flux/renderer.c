#include "flux/renderer.h"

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

const Inventory *renderer_inventory(Renderer *renderer, const Recipe *recipe, const char *source,
                                    const Snapshot *artifact) {
    Arena *arena = renderer->arena;
    const char *key = str_format(arena, "%s %s", digest_hex(arena, recipe_digest(arena, recipe)), source);
    const Memo *newest = map_get(&renderer->renders, key);
    for (const Memo *memo = newest; memo; memo = memo->older) {
        if (readset_holds(memo->inventory->reads, artifact))
            return memo->inventory;
    }
    Memo *memo = NEW(arena, Memo);
    *memo = (Memo){recipe_render(arena, recipe, artifact), newest};
    map_put(arena, &renderer->renders, key, memo);
    return memo->inventory;
}
