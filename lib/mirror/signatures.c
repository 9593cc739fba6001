#include "mirror/signatures.h"

#include "base/url.h"
#include "config/mirrors.h"
#include "git/ref_kind.h"

/* Flux reads the first of these keys that is set. NULL if the source follows no branch. */
static const char *followed_branch(Arena *arena, const Node *ref) {
    if (*node_str(ref, "commit"))
        return NULL;
    if (*node_str(ref, "name"))
        return ref_is_branch(node_str(ref, "name")) ? node_str(ref, "name") : NULL;
    if (*node_str(ref, "semver") || *node_str(ref, "tag"))
        return NULL;
    return str_format(arena, "refs/heads/%s", str_or(node_str(ref, "branch"), "master"));
}

static bool verifies_tip(Arena *arena, const Node *spec, const char *ref) {
    const char *branch = followed_branch(arena, node_get(spec, "ref"));
    return node_is(node_get(spec, "verify"), NODE_MAP) && !str_eq(node_str(spec, "verify.mode"), "Tag") &&
           branch && (!ref || str_eq(branch, ref));
}

static bool is_this_repository(Arena *arena, const Config *config, const Cluster *cluster, const char *url) {
    vec_each (mirror, &config->mirrors)
        if (mirror_is_known_by(arena, mirror, url))
            return true;
    return !cluster->fleet && cluster->source_url && url_same_repository(arena, cluster->source_url, url);
}

const Object *source_verifying(Arena *arena, const Config *config, const Fleet *fleet, const char *ref) {
    vec_each (cluster, &fleet->clusters)
        vec_each (owner, &cluster->owners)
            vec_each (object, &owner->inventory->objects) {
                if (!identity_is(object->id, GROUP_FLUX_SOURCE, "GitRepository"))
                    continue;
                const Node *spec = node_get(object_manifest(object), "spec");
                if (verifies_tip(arena, spec, ref) &&
                    is_this_repository(arena, config, cluster, node_str(spec, "url")))
                    return object;
            }
    return NULL;
}
