#include "reconcilers/argocd/marks.h"

#include "reconcilers/argocd/argocd.h"

/* The entries of an annotation that is a list with commas. */
static Strings entries_of(Arena *arena, const Node *manifest, const char *key) {
    const char *text = manifest_annotation(manifest, key);
    Strings entries = text ? str_split(arena, text, ',') : (Strings){0};
    vec_each_ref (entry, &entries)
        *entry = str_trim(arena, *entry);
    return entries;
}

static bool has_any(const Strings *entries, const char *const *words) {
    vec_each (entry, entries)
        if (words_contain(words, entry))
            return true;
    return false;
}

/* A hook is never pruned. With no policy of its own it is deleted before each run. */
static unsigned hook_marks(Arena *arena, const Node *manifest) {
    Strings own = entries_of(arena, manifest, "argocd.argoproj.io/hook");
    Strings helm = entries_of(arena, manifest, "helm.sh/hook");
    if (own.len == 0 && (helm.len == 0 || strings_contain(&helm, "crd-install")))
        return 0;
    bool runs = own.len ? has_any(&own, WORDS("PreSync", "Sync", "PostSync", "SyncFail"))
                        : has_any(&helm, WORDS("pre-install", "pre-upgrade", "post-install", "post-upgrade"));
    if (!runs)
        return MARK_PROTECTED | MARK_NOT_APPLIED | MARK_UNTRACKED;
    return MARK_NO_PRUNE | MARK_UNTRACKED | MARK_RECREATED;
}

unsigned argo_marks(Arena *arena, const Node *manifest, bool replaces) {
    Identity id = identity_of(arena, manifest);
    bool is_crd = identity_is(id, GROUP_CRD, "CustomResourceDefinition");
    Strings options = entries_of(arena, manifest, ARGO_SYNC_OPTIONS);
    unsigned marks = hook_marks(arena, manifest);
    /* Argo CD writes no tracking annotation on a CRD, and spares it in a cascade even if it has one. */
    if (is_crd && !manifest_annotation(manifest, ARGO_TRACKING_ID))
        marks |= MARK_NO_PRUNE | MARK_UNTRACKED;
    if (has_any(&options, WORDS("Prune=false", "Prune=confirm")))
        marks |= MARK_NO_PRUNE;
    if (has_any(&options, WORDS("Delete=false", "Delete=confirm")) || is_crd ||
        str_eq(manifest_annotation(manifest, "helm.sh/resource-policy"), "keep"))
        marks |= MARK_NO_CASCADE;
    if (!strings_contain(&options, "Force=true"))
        return marks;
    bool replaced = replaces || strings_contain(&options, "Replace=true");
    return marks | MARK_FORCE |
           (replaced && !is_crd && !identity_is(id, "", "Namespace") ? MARK_RECREATED : 0);
}
