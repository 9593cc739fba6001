/* An inventory's binary form, for the cache and for workers. Its manifests are packed apart from the rest,
 * and unpacked one by one when they are asked for. */
#pragma once

#include "render/renderer.h"

/* Packs all but the manifests, the failure and the inclusions. */
void inventory_pack(Buf *out, const Inventory *inventory);
/* Unless `with_secrets`, a manifest that holds a Secret's value is left out. */
void inventory_pack_manifests(Buf *out, const Inventory *inventory, bool with_secrets);

typedef struct {
    Store *store;
    const InventoryJob *job;
    const Snapshot *files;
    /* Packed manifests; or else their key in the cache. One that is missing costs a run of the job. */
    Bytes manifests;
    Digest manifests_key;
} UnpackRequest;

/* Returns NULL if the inventory's read set does not hold for the files. */
Inventory *inventory_unpack(const UnpackRequest *request, Packed *in);
