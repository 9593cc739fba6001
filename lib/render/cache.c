#include "render/cache.h"

#include "base/attempt.h"
#include "yaml/node_pack.h"

/* Branches and refused pushes leave newer versions of an owner than the live one. */
enum { MOST_VERSIONS = 8 };

typedef struct {
    ManifestSource source;
    Store *store;
    Digest key;    /* of the record that holds the manifests */
    Bytes *packed; /* by object, once the record is read; no data for one that is left out */
    const Inventory *inventory, *rendered;
    InventoryJob job;
    const Snapshot *files;
} CachedManifests;

static const Node *render_after_all(CachedManifests *manifests, size_t index) {
    if (!manifests->rendered)
        manifests->rendered =
            manifests->job.run(store_arena(manifests->store), manifests->job.spec, manifests->files, NULL);
    if (!digest_eq(manifests->rendered->digest, manifests->inventory->digest))
        abandon(ERROR_SYSTEM,
                "the cache disagrees with a fresh render of ./%s; delete custody/cache in the git directory",
                manifests->job.path);
    return object_manifest(manifests->rendered->objects.items[index]);
}

static const Node *load_manifest(ManifestSource *source, size_t index) {
    CachedManifests *manifests = (CachedManifests *)source;
    Arena *arena = store_arena(manifests->store);
    if (!manifests->packed) {
        size_t count = manifests->inventory->objects.len;
        Packed in = cache_get(store_cache(manifests->store), manifests->key, 0);
        manifests->packed = NEW_ARRAY(arena, Bytes, count);
        for (size_t i = 0; in.data && i < count; i++)
            manifests->packed[i] = unpack_bytes(&in);
    }
    Packed in = manifests->packed[index];
    return in.data ? unpack_node(arena, &in) : render_after_all(manifests, index);
}

static Digest store_manifests(Cache *cache, Arena *scratch, const Objects *objects) {
    Buf all = buf_new(scratch), one = buf_new(scratch);
    vec_each (object, objects) {
        bool is_secret = (str_eq(object->id.kind, "Secret") && !(object->marks & MARK_ENCRYPTED)) ||
                         object->marks & MARK_HOLDS_SECRET;
        buf_truncate(&one, 0);
        if (!is_secret)
            pack_node(&one, object_manifest(object));
        pack_bytes(&all, is_secret ? (Bytes){0} : buf_bytes(&one));
    }
    Digest key = digest_of(buf_bytes(&all));
    cache_put(cache, key, buf_bytes(&all));
    return key;
}

static void pack_object(Buf *out, const Object *object) {
    identity_pack(out, object->id);
    pack_text(out, object->key);
    pack_text(out, object->api_version);
    pack_location(out, object->at);
    pack_digest(out, object->digest);
    pack_number(out, object->marks);
}

static void unpack_object(Object *object, Packed *in) {
    object->id = identity_unpack(in);
    object->key = unpack_text(in);
    object->api_version = unpack_text(in);
    object->at = unpack_location(in);
    object->digest = unpack_digest(in);
    object->marks = (unsigned)unpack_number(in);
}

static void pack_notes(Buf *out, const Inventory *inventory) {
    pack_number(out, inventory->remarks.len);
    vec_each_ref (remark, &inventory->remarks) {
        pack_number(out, remark->kind);
        pack_location(out, remark->at);
        pack_text(out, remark->subject);
        pack_text(out, remark->message);
    }
    pack_number(out, inventory->inclusions.len);
    vec_each_ref (step, &inventory->inclusions) {
        pack_text(out, step->path);
        pack_location(out, step->from);
    }
}

static void unpack_notes(Arena *arena, Inventory *inventory, Packed *in) {
    unpack_vec(arena, &inventory->remarks, in);
    vec_each_ref (remark, &inventory->remarks) {
        remark->kind = (RemarkKind)unpack_number(in);
        remark->at = unpack_location(in);
        remark->subject = unpack_text(in);
        remark->message = unpack_text(in);
    }
    unpack_vec(arena, &inventory->inclusions, in);
    vec_each_ref (step, &inventory->inclusions) {
        step->path = unpack_text(in);
        step->from = unpack_location(in);
    }
}

void cache_inventory(Store *store, const InventoryJob *job, const Inventory *inventory) {
    Cache *cache = store_cache(store);
    if (!cache_takes(cache) || inventory->state == INVENTORY_FAILED || job->has_secrets)
        return;
    Arena *scratch = arena_new(store_arena(store), "cache");
    Buf out = buf_new(scratch);
    readset_pack(&out, inventory->reads);
    pack_number(&out, inventory->state);
    pack_digest(&out, inventory->digest);
    pack_digest(&out, store_manifests(cache, scratch, &inventory->objects));
    pack_number(&out, inventory->objects.len);
    vec_each (object, &inventory->objects)
        pack_object(&out, object);
    pack_notes(&out, inventory);
    cache_put(cache, job->key, buf_bytes(&out));
    arena_free(scratch);
}

static void unpack_rest(Arena *arena, Inventory *inventory, CachedManifests *manifests, Packed *in) {
    inventory->state = (InventoryState)unpack_number(in);
    inventory->digest = unpack_digest(in);
    manifests->key = unpack_digest(in);
    unpack_vec(arena, &inventory->objects, in);
    Object *objects = NEW_ARRAY(arena, Object, inventory->objects.len);
    for (size_t i = 0; i < inventory->objects.len; i++) {
        unpack_object(&objects[i], in);
        objects[i].source_ = &manifests->source;
        objects[i].index_ = (uint32_t)i;
        inventory->objects.items[i] = &objects[i];
    }
    unpack_notes(arena, inventory, in);
}

const Inventory *cached_inventory(Store *store, const InventoryJob *job, const Snapshot *files) {
    Arena *arena = store_arena(store);
    for (size_t age = 0; age < MOST_VERSIONS; age++) {
        Packed in = cache_get(store_cache(store), job->key, age);
        if (!in.data)
            break;
        const ReadSet *reads = readset_unpack(arena, &in);
        if (!readset_holds(reads, files))
            continue;
        Inventory *inventory = NEW(arena, Inventory);
        *inventory = (Inventory){.failure = error_in(arena), .reads = reads};
        CachedManifests *manifests = NEW(arena, CachedManifests);
        *manifests = (CachedManifests){
            .source = {load_manifest}, .store = store, .inventory = inventory, .job = *job, .files = files};
        unpack_rest(arena, inventory, manifests, &in);
        cache_touch(store_cache(store), manifests->key);
        return inventory;
    }
    return NULL;
}
