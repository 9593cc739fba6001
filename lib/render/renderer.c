#include "render/renderer.h"

#include "render/ahead.h"
#include "render/cache.h"

/* Of one job's results. A walk through history leaves thousands, and seldom needs an old one. */
enum { MOST_TRIED = 16 };

typedef struct PastRender PastRender;
struct PastRender {
    const Inventory *inventory;
    const PastRender *older;
};

Renderer *renderer_new(Store *store, const Config *config, const Repo *repo) {
    Renderer *renderer = NEW(store_arena(store), Renderer);
    *renderer = (Renderer){.arena = store_arena(store), .store = store, .config = config, .repo = repo};
    renderer->charts = charts_open(renderer->arena, NULL, NULL);
    return renderer;
}

void renderer_use_charts(Renderer *renderer, ChartSet *charts) {
    renderer->charts = charts;
}

Map *renderer_memo(Renderer *renderer, const char *name) {
    return MAP_ENSURE(renderer->arena, &renderer->memos, name, Map);
}

PointerMap *renderer_memo_by_address(Renderer *renderer, const char *name) {
    return MAP_ENSURE(renderer->arena, &renderer->memos, name, PointerMap);
}

static const Inventory *recall_or_render(Renderer *renderer, const InventoryJob *job, const Snapshot *files) {
    Arena *arena = renderer->arena;
    const char *name = digest_hex(arena, job->key);
    const PastRender *newest = map_get(&renderer->renders, name);
    size_t tried = 0;
    for (const PastRender *past = newest; past && tried < MOST_TRIED; past = past->older, tried++) {
        if (readset_holds(past->inventory->reads, files))
            return past->inventory;
    }
    const Inventory *inventory = cached_inventory(renderer->store, job, files);
    if (!inventory) {
        inventory = render_ahead_run(renderer, job, files, newest ? newest->inventory : NULL);
        cache_inventory(renderer->store, job, inventory);
    }
    map_put(arena, &renderer->renders, name,
            arena_copy(arena, &(PastRender){inventory, newest}, sizeof(PastRender)));
    return inventory;
}

const Inventory *renderer_inventory(Renderer *renderer, const InventoryJob *job, const Snapshot *files) {
    const Inventory *inventory = recall_or_render(renderer, job, files);
    if (renderer->trace)
        vec_push(renderer->arena, &renderer->trace->renders, inventory->reads);
    return inventory;
}
