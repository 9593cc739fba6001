/* One rendered object, as an owner would apply it. Immutable.
 *
 * Everything that the plan asks of all objects is in the summary fields. The manifest is reached
 * only through object_manifest(), so that an object from the cache need not load it. */
#pragma once

#include "model/identity.h"

/* What an object's annotations mean to the owner that renders it. Its reconciler sets the first five. */
enum {
    MARK_NO_PRUNE = 1 << 0,      /* it stays when it leaves the inventory */
    MARK_NO_CASCADE = 1 << 1,    /* it stays when the owner is deleted */
    MARK_NOT_APPLIED = 1 << 2,   /* it is never sent to the API server */
    MARK_CREATE_ONLY = 1 << 3,   /* it is sent only if it does not exist */
    MARK_FORCE = 1 << 4,         /* it is deleted and recreated if its update is refused */
    MARK_ENCRYPTED = 1 << 5,     /* SOPS left its values unreadable */
    MARK_NAME_UNKNOWN = 1 << 6,  /* its real name needs a key or a variable that git lacks */
    MARK_UNTRACKED = 1 << 10,    /* its owner keeps no record of it, and others may apply it too */
    MARK_RECREATED = 1 << 11,    /* it is deleted before each time that it is applied */
    MARK_HOLDS_SECRET = 1 << 12, /* some node of its manifest has NODE_SECRET */
    MARK_INCOMPLETE = 1 << 13,   /* some node has NODE_OPEN */

    MARK_PROTECTED = MARK_NO_PRUNE | MARK_NO_CASCADE,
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
