#include "render/ahead.h"

#include "base/attempt.h"
#include "render/clusters.h"
#include "render/packed.h"

/* Starting workers costs about as much as a few small renders. */
enum { SAMPLE_RUNS = 8, LEAST_LEFT = 16 };

static void pack_result(Buf *out, const Inventory *inventory) {
    Buf manifests = buf_new(out->arena);
    inventory_pack_manifests(&manifests, inventory, true);
    pack_bytes(out, buf_bytes(&manifests));
    inventory_pack(out, inventory);
    pack_number(out, inventory->inclusions.len);
    vec_each_ref (step, &inventory->inclusions) {
        pack_text(out, step->path);
        pack_location(out, step->from);
    }
}

static const Inventory *unpack_result(Renderer *renderer, const InventoryJob *job, const Snapshot *files,
                                      Packed in) {
    UnpackRequest request = {renderer->store, job, files, .manifests = unpack_bytes(&in)};
    Inventory *inventory = inventory_unpack(&request, &in);
    if (!inventory)
        return NULL;
    unpack_vec(renderer->arena, &inventory->inclusions, &in);
    vec_each_ref (step, &inventory->inclusions) {
        step->path = unpack_text(&in);
        step->from = unpack_location(&in);
    }
    return inventory;
}

/* The worker keeps only the packed form, so that each render can use the memory of the one before. */
static const Inventory *run_in_worker(Renderer *renderer, const InventoryJob *job, const Snapshot *files) {
    Arena *scratch = arena_new(renderer->arena, "render");
    Spent start = attempt_spent_since((Spent){0});
    const Inventory *inventory = job->run(scratch, job->spec, files, NULL);
    if (inventory->state == INVENTORY_FAILED)
        return inventory;
    Spent spent = attempt_spent_since(start), kept = attempt_spent_since((Spent){0});
    Buf packed = buf_new(scratch);
    pack_result(&packed, inventory);
    Packed result = {arena_copy(renderer->arena, packed.data, packed.len), packed.len};
    arena_free(scratch);
    /* The freed memory still accounts for the steps that it took. */
    attempt_spend((Spent){.steps = -attempt_spent_since(kept).steps});

    pack_digest(renderer->for_parent, job->key);
    pack_bytes(renderer->for_parent, (Bytes){(const char *)&spent, sizeof spent});
    pack_bytes(renderer->for_parent, result);
    inventory = unpack_result(renderer, job, files, result);
    return inventory ? inventory : job->run(renderer->arena, job->spec, files, NULL);
}

static const Inventory *from_worker(Renderer *renderer, const InventoryJob *job, const Snapshot *files) {
    for (Packed in = renderer->from_worker; in.len;) {
        Digest key = unpack_digest(&in);
        Spent spent;
        memcpy(&spent, unpack_bytes(&in).data, sizeof spent);
        Packed result = unpack_bytes(&in);
        const Inventory *inventory =
            digest_eq(key, job->key) ? unpack_result(renderer, job, files, result) : NULL;
        if (inventory) {
            attempt_spend(spent);
            return inventory;
        }
    }
    return NULL;
}

const Inventory *render_ahead_run(Renderer *renderer, const InventoryJob *job, const Snapshot *files,
                                  const Inventory *earlier) {
    renderer->runs++;
    const Inventory *inventory =
        renderer->for_parent ? run_in_worker(renderer, job, files) : from_worker(renderer, job, files);
    return inventory ? inventory : job->run(renderer->arena, job->spec, files, earlier);
}

static void render_in_worker(void *context, size_t number, Buf *result) {
    const RenderAhead *ahead = context;
    Owner *owner = ahead->owners[ahead->position + number];
    ahead->walk->fleet->renderer->for_parent = result;
    if (!ahead->skips_unready || owner_is_ready(ahead->walk, owner))
        walk_render(ahead->walk, owner);
}

void render_ahead_step(RenderAhead *ahead) {
    Renderer *renderer = ahead->walk->fleet->renderer;
    if (ahead->position == 0)
        ahead->runs_before = renderer->runs;
    size_t runs = renderer->runs - ahead->runs_before, left = ahead->count - ahead->position;
    if (!ahead->workers && runs >= SAMPLE_RUNS && runs * 2 >= ahead->position && left >= LEAST_LEFT) {
        ahead->arena = arena_new(renderer->arena, "render");
        ahead->workers = workers_start_beside_caller(ahead->arena, left, render_in_worker, ahead);
    }
    if (ahead->workers)
        renderer->from_worker = workers_next(renderer->arena, ahead->workers);
    if (++ahead->position == ahead->count)
        arena_free(ahead->arena);
}
