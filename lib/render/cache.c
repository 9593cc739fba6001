#include "render/cache.h"

#include "render/packed.h"

/* Branches and refused pushes leave newer versions of an owner than the live one. */
enum { MOST_VERSIONS = 8 };

void cache_inventory(Store *store, const InventoryJob *job, const Inventory *inventory) {
    Cache *cache = store_cache(store);
    if (!cache_takes(cache) || inventory->state == INVENTORY_FAILED || job->has_secrets)
        return;
    Arena *scratch = arena_new(store_arena(store), "cache");
    Buf manifests = buf_new(scratch), out = buf_new(scratch);
    inventory_pack_manifests(&manifests, inventory, false);
    Digest manifests_key = digest_of(buf_bytes(&manifests));
    cache_put_aside(cache, manifests_key, buf_bytes(&manifests));
    pack_digest(&out, manifests_key);
    inventory_pack(&out, inventory);
    cache_put(cache, job->key, buf_bytes(&out));
    arena_free(scratch);
}

const Inventory *cached_inventory(Store *store, const InventoryJob *job, const Snapshot *files) {
    for (size_t age = 0; age < MOST_VERSIONS; age++) {
        Packed in = cache_get(store_cache(store), job->key, age);
        if (!in.data)
            break;
        UnpackRequest request = {store, job, files, .manifests_key = unpack_digest(&in)};
        const Inventory *inventory = inventory_unpack(&request, &in);
        if (inventory) {
            cache_touch(store_cache(store), request.manifests_key);
            return inventory;
        }
    }
    return NULL;
}
