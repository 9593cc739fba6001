/* Charts have no common schema, so this reads the conventions that most of them follow: a map
 * named for persistence that is switched on or given a size, and that names no claim of its own. */
#include "reconcilers/helm/release.h"

typedef struct {
    Arena *arena;
    bool kept_too;
    HelmClaims found;
} ClaimSearch;

static bool mentions(const char *key, const char *const *words) {
    for (; *words; words++)
        if (strcasestr(key, *words))
            return true;
    return false;
}

static bool has_any(const Node *map, const char *const *keys) {
    for (; *keys; keys++) {
        const Node *value = node_at(map, *keys);
        if (!node_is_nil(value) && !str_eq(node_text(value), ""))
            return true;
    }
    return false;
}

static bool is_false(const Node *map, const char *key) {
    return node_is(node_get(map, key), NODE_BOOL) && !node_true(map, key);
}

static bool is_switched_off(const Node *map) {
    return is_false(map, "enabled") || is_false(map, "create");
}

static bool uses_other_storage(const Node *map) {
    const char *type = node_str(map, "type");
    if (*type && !mentions(type, WORDS("pvc", "persistentVolumeClaim", "dynamic")))
        return true;
    return has_any(map, WORDS("existingClaim", "existingClaimName", "existingVolumeClaim", "existingVolume",
                              "claimName", "hostPath", "nfs", "emptyDir", "volumeClaimTemplate"));
}

static bool outlives_release(const Node *map) {
    return node_true(map, "retain") || node_true(map, "keep") ||
           str_eq(node_str(map, "resourcePolicy"), "keep") ||
           str_eq(node_text(node_get(node_get(map, "annotations"), "helm.sh/resource-policy")), "keep");
}

static bool is_sized(const Node *map) {
    return has_any(map, WORDS("size", "storageSize", "storageClass", "storageClassName", "accessMode",
                              "accessModes", "resources.requests.storage")) ||
           mentions(node_str(map, "type"), WORDS("pvc", "persistentVolumeClaim"));
}

/* `depth` counts the levels below a key that is named for persistence, or is negative outside one. */
static void search_map(ClaimSearch *search, const Node *map, const char *path, int depth) {
    vec_each (field, node_fields(map)) {
        const Node *value = field.value;
        /* A StatefulSet's claims are not Helm's, and stay. */
        if (!node_is(value, NODE_MAP) || is_switched_off(value) ||
            mentions(field.key, WORDS("ClaimTemplate")))
            continue;
        const char *below = *path ? str_format(search->arena, "%s.%s", path, field.key) : field.key;
        bool named = mentions(field.key, WORDS("persist", "pvc", "volumeClaim"));
        if (!named && depth != 0 && !mentions(field.key, WORDS("storage"))) {
            search_map(search, value, below, -1);
            continue;
        }
        if (uses_other_storage(value) || (outlives_release(value) && !search->kept_too))
            continue;
        size_t before = search->found.len;
        search_map(search, value, below, named ? 0 : -1);
        if (search->found.len == before && (is_sized(value) || (named && node_true(value, "enabled"))))
            vec_push(search->arena, &search->found, (HelmClaim){below, field_location(&field)});
    }
}

HelmClaims helm_claims(Arena *arena, const Node *values, bool kept_too) {
    ClaimSearch search = {.arena = arena, .kept_too = kept_too};
    search_map(&search, values, "", -1);
    return search.found;
}
