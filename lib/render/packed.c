#include "render/packed.h"

#include "base/attempt.h"
#include "yaml/node_pack.h"

typedef struct {
    ManifestSource source;
    UnpackRequest request;
    InventoryJob job;
    Bytes *packed; /* by object, once one is asked for; no data for one that is left out */
    const Inventory *inventory, *rendered;
} PackedManifests;

static const Node *render_after_all(PackedManifests *manifests, size_t index) {
    if (!manifests->rendered)
        manifests->rendered = manifests->job.run(store_arena(manifests->request.store), manifests->job.spec,
                                                 manifests->request.files, NULL);
    if (!digest_eq(manifests->rendered->digest, manifests->inventory->digest))
        abandon(ERROR_SYSTEM,
                "the cache disagrees with a fresh render of ./%s; delete custody/cache in the git directory",
                manifests->job.path);
    return object_manifest(manifests->rendered->objects.items[index]);
}

static Packed packed_manifest(PackedManifests *manifests, size_t index) {
    const UnpackRequest *request = &manifests->request;
    if (!manifests->packed) {
        size_t count = manifests->inventory->objects.len;
        Packed in = request->manifests.data
                        ? request->manifests
                        : cache_get(store_cache(request->store), request->manifests_key, 0);
        manifests->packed = NEW_ARRAY(store_arena(request->store), Bytes, count);
        for (size_t i = 0; in.data && i < count; i++)
            manifests->packed[i] = unpack_bytes(&in);
    }
    return manifests->packed[index];
}

static const Node *load_manifest(ManifestSource *source, size_t index) {
    PackedManifests *manifests = (PackedManifests *)source;
    Packed in = packed_manifest(manifests, index);
    return in.data ? unpack_node(store_arena(manifests->request.store), &in)
                   : render_after_all(manifests, index);
}

static bool holds_secret(const Object *object) {
    return (str_eq(object->id.kind, "Secret") && !(object->marks & MARK_ENCRYPTED)) ||
           object->marks & MARK_HOLDS_SECRET;
}

static Bytes manifest_bytes(Buf *scratch, const Object *object) {
    if (object->source_ && object->source_->load == load_manifest)
        return packed_manifest((PackedManifests *)object->source_, object->index_);
    buf_truncate(scratch, 0);
    pack_node(scratch, object_manifest(object));
    return buf_bytes(scratch);
}

void inventory_pack_manifests(Buf *out, const Inventory *inventory, bool with_secrets) {
    Buf scratch = buf_new(out->arena);
    vec_each (object, &inventory->objects)
        pack_bytes(out,
                   with_secrets || !holds_secret(object) ? manifest_bytes(&scratch, object) : (Bytes){0});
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

static void pack_remarks(Buf *out, const Inventory *inventory) {
    pack_number(out, inventory->remarks.len);
    vec_each_ref (remark, &inventory->remarks) {
        pack_number(out, remark->kind);
        pack_location(out, remark->at);
        pack_text(out, remark->subject);
        pack_text(out, remark->message);
    }
}

static void unpack_remarks(Arena *arena, Inventory *inventory, Packed *in) {
    unpack_vec(arena, &inventory->remarks, in);
    vec_each_ref (remark, &inventory->remarks) {
        remark->kind = (RemarkKind)unpack_number(in);
        remark->at = unpack_location(in);
        remark->subject = unpack_text(in);
        remark->message = unpack_text(in);
    }
}

void inventory_pack(Buf *out, const Inventory *inventory) {
    readset_pack(out, inventory->reads);
    pack_number(out, inventory->state);
    pack_digest(out, inventory->digest);
    ObjectFilter filter = object_filter_of_objects(&inventory->objects);
    pack_bytes(out, (Bytes){(const char *)&filter, sizeof filter});
    pack_number(out, inventory->objects.len);
    vec_each (object, &inventory->objects)
        pack_object(out, object);
    pack_remarks(out, inventory);
}

static void unpack_objects(Arena *arena, Inventory *inventory, ManifestSource *manifests, Packed *in) {
    memcpy(&inventory->filter, unpack_bytes(in).data, sizeof inventory->filter);
    unpack_vec(arena, &inventory->objects, in);
    inventory->filtered = inventory->objects;
    Object *objects = NEW_ARRAY(arena, Object, inventory->objects.len);
    for (size_t i = 0; i < inventory->objects.len; i++) {
        unpack_object(&objects[i], in);
        objects[i].source_ = manifests;
        objects[i].index_ = (uint32_t)i;
        inventory->objects.items[i] = &objects[i];
    }
}

Inventory *inventory_unpack(const UnpackRequest *request, Packed *in) {
    Arena *arena = store_arena(request->store);
    const ReadSet *reads = readset_unpack(arena, in);
    if (!readset_holds(reads, request->files))
        return NULL;
    Inventory *inventory = NEW(arena, Inventory);
    *inventory =
        (Inventory){.state = (InventoryState)unpack_number(in), .failure = error_in(arena), .reads = reads};
    inventory->digest = unpack_digest(in);
    PackedManifests *manifests = NEW(arena, PackedManifests);
    *manifests = (PackedManifests){{load_manifest}, *request, *request->job, .inventory = inventory};
    unpack_objects(arena, inventory, &manifests->source, in);
    unpack_remarks(arena, inventory, in);
    return inventory;
}
