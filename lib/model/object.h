/* One rendered object, as an owner would apply it. Immutable.
 *
 * Everything that the plan asks of all objects is in the summary fields. The manifest is reached
 * only through object_manifest(), so that an object from the cache need not load it. */
#pragma once

#include "model/identity.h"

enum {
    MARK_PROTECTED = 1 << 0,          /* kustomize.toolkit.fluxcd.io/prune: disabled */
    MARK_RECONCILE_DISABLED = 1 << 1, /* .../reconcile: disabled */
    MARK_SSA_IGNORE = 1 << 2,         /* .../ssa: Ignore */
    MARK_CREATE_ONLY = 1 << 3,        /* .../ssa: IfNotPresent */
    MARK_FORCE = 1 << 4,              /* .../force: enabled */
    MARK_KPT_KEEP = 1 << 5,           /* one of kpt's two annotations against pruning */
    MARK_ENCRYPTED = 1 << 6,          /* SOPS left its values unreadable */
    MARK_NAME_UNKNOWN = 1 << 7,       /* its real name needs a key or a variable that git lacks */

    MARK_NOT_APPLIED = MARK_RECONCILE_DISABLED | MARK_SSA_IGNORE,
    MARKS_THAT_SKIP_APPLY = MARK_NOT_APPLIED | MARK_CREATE_ONLY, /* of an object that exists */
};

/* Where the manifests of objects from the cache come from. */
typedef struct ManifestSource ManifestSource;
struct ManifestSource {
    const Node *(*load)(ManifestSource *source, size_t index);
};

typedef struct {
    Identity id;
    const char *key; /* identity_key(id) */
    const char *api_version;
    Location at;
    Digest digest; /* of the manifest */
    unsigned marks;
    uint32_t index_; /* within source_ */
    ManifestSource *source_;
    const Node *manifest_;
} Object;

typedef VEC(const Object *) Objects;

/* Borrows the manifest. `id` has the namespace that the API server would give it. */
Object *object_new(Arena *arena, Identity id, const Node *manifest);
const Node *object_manifest(const Object *object);

/* Whether object_manifest() costs nothing. */
static inline bool object_is_loaded(const Object *object) {
    return object->manifest_ != NULL;
}

/* An annotation's or a label's value, or NULL. */
const char *manifest_annotation(const Node *manifest, const char *key);
const char *manifest_label(const Node *manifest, const char *key);
