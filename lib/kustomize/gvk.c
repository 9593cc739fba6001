#include "kustomize/gvk.h"

#include "kustomize/frozen/kinds.inc"

Gvk gvk_parse(Arena *arena, const char *api_version, const char *kind) {
    const char *slash = strchr(api_version, '/');
    return slash ? (Gvk){str_copy_n(arena, api_version, slash - api_version), slash + 1, kind}
                 : (Gvk){"", api_version, kind};
}

Gvk gvk_read(const Node *map) {
    return (Gvk){node_str(map, "group"), node_str(map, "version"), node_str(map, "kind")};
}

bool gvk_eq(Gvk a, Gvk b) {
    return str_eq(a.kind, b.kind) && str_eq(a.group, b.group) && str_eq(a.version, b.version);
}

bool gvk_matches(Gvk pattern, Gvk gvk) {
    return (!*pattern.kind || str_eq(pattern.kind, gvk.kind)) &&
           (!*pattern.group || str_eq(pattern.group, gvk.group)) &&
           (!*pattern.version || str_eq(pattern.version, gvk.version));
}

const char *gvk_sort_key(Arena *arena, Gvk gvk) {
    return str_format(arena, "%s_%s_%s", str_or(gvk.group, "~G"), str_or(gvk.version, "~V"),
                      str_or(gvk.kind, "~K"));
}

int gvk_rank(const char *kind) {
    for (size_t i = 0; i < COUNT_OF(frozen_ranks); i++)
        if (str_eq(frozen_ranks[i].kind, kind))
            return frozen_ranks[i].rank;
    return 0;
}

bool gvk_frozen_scope(const char *api_version, const char *kind, bool *cluster_scoped) {
    for (size_t i = 0; i < COUNT_OF(frozen_scopes); i++) {
        if (frozen_scopes[i].kind[0] == kind[0] && str_eq(frozen_scopes[i].kind, kind) &&
            str_eq(frozen_scopes[i].api_version, api_version)) {
            *cluster_scoped = frozen_scopes[i].cluster_scoped;
            return true;
        }
    }
    return false;
}
