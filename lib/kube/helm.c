#include "kube/helm.h"

#define ZLIB_CONST
#include <zlib.h>

#include "base/buf.h"
#include "base/limits.h"
#include "kube/document.h"
#include "reconcilers/helm/release.h"
#include "yaml/read.h"

enum { GZIP_WINDOW = 16 + MAX_WBITS };

static bool gunzip(Arena *arena, Bytes packed, Bytes *plain) {
    z_stream stream = {.next_in = (const Bytef *)packed.data, .avail_in = (uInt)packed.len};
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        return false;
    Buf out = buf_new(arena);
    int status = Z_OK;
    while (status == Z_OK && (int64_t)out.len <= limits.file_size) {
        Bytef block[16384];
        stream.next_out = block;
        stream.avail_out = sizeof block;
        status = inflate(&stream, Z_NO_FLUSH);
        buf_add(&out, block, sizeof block - stream.avail_out);
    }
    inflateEnd(&stream);
    *plain = buf_bytes(&out);
    return status == Z_STREAM_END;
}

/* JSON, gzipped, then encoded once by Helm and once by Kubernetes. */
static const Node *decode_record(Arena *arena, const Node *secret) {
    Bytes data;
    if (!base64_decode(arena, node_str(secret, "data.release"), &data) ||
        !base64_decode(arena, data.data, &data))
        return NULL;
    bool packed = str_starts(data.data, "\x1f\x8b");
    return !packed || gunzip(arena, data, &data) ? kube_document(arena, data) : NULL;
}

/* Ranks the deployed revision first, and then the latest: a failed upgrade leaves the one before it
 * deployed. */
static int64_t record_rank(const Node *secret) {
    int64_t version = 0;
    str_to_int(str_or(manifest_label(secret, "version"), "0"), &version);
    return (int32_t)version + (str_eq(manifest_label(secret, "status"), "deployed") ? INT64_C(1) << 32 : 0);
}

/* The status says where the release is; before there is one, the spec says where it will be. */
static bool find_record(Arena *arena, Kube *kube, const Object *helm_release, const Node **secret,
                        Error *err) {
    const Node *status = node_get(object_manifest(helm_release), "status");
    const Nodes *history = node_items(node_get(status, "history"));
    HelmTarget planned = helm_target(arena, helm_release);
    const char *name = history->len ? node_str(history->items[0], "name") : planned.name;
    KubeQuery query = {
        .group = "",
        .kind = "Secret",
        .namespace = str_or(node_str(status, "storageNamespace"), planned.storage_namespace),
        .selector = str_format(arena, "owner=helm,name=%s,status notin (superseded,uninstalled)", name),
    };
    Nodes secrets = {0};
    if (!kube_list(kube, query, &secrets, err))
        return false;
    *secret = NULL;
    vec_each (candidate, &secrets) {
        if (!*secret || record_rank(candidate) > record_rank(*secret))
            *secret = candidate;
    }
    return true;
}

static bool add_object(Arena *arena, Kube *kube, const Node *manifest, const char *namespace,
                       Identities *released, Error *err) {
    if (node_is(node_get(manifest, "items"), NODE_LIST)) {
        vec_each (item, node_items(node_get(manifest, "items"))) {
            if (!add_object(arena, kube, item, namespace, released, err))
                return false;
        }
        return true;
    }
    Identity id = identity_of(arena, manifest);
    const KubeResource *resource;
    if (!*id.kind || !*id.name)
        return true;
    if (!kube_discover(kube, id.group, id.kind, &resource, err))
        return false;
    id.namespace = resource && !resource->namespaced ? "" : str_or(id.namespace, namespace);
    vec_push(arena, released, id);
    return true;
}

static int compare_identities(const void *a, const void *b) {
    return identity_compare(*(const Identity *)a, *(const Identity *)b);
}

bool helm_released(Arena *arena, Kube *kube, Identity helm_release, Identities *released, Error *err) {
    const Node *live, *secret = NULL;
    if (!kube_get(kube, helm_release, &live, err))
        return false;
    if (node_at(live, "spec.kubeConfig"))
        return fail(err, "it is installed in another cluster");
    if (live && !find_record(arena, kube, object_new(arena, helm_release, live), &secret, err))
        return false;
    if (!secret)
        return true;

    const Node *record = decode_record(arena, secret);
    Error quoting = error_in(arena); /* the parser's message could quote a Secret */
    Documents documents;
    if (!record || !documents_read(arena, bytes_of(node_str(record, "manifest")), (Location){"release", 1},
                                   READ_LAST_KEY_WINS, &documents, &quoting))
        return fail(err, "Secret %s holds no readable Helm release", node_str(secret, "metadata.name"));
    vec_each (manifest, &documents.roots) {
        if (!add_object(arena, kube, manifest, node_str(record, "namespace"), released, err))
            return false;
    }
    vec_sort(released, compare_identities);
    return true;
}
