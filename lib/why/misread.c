#include "why/misread.h"

#include "base/path.h"
#include "model/reconciler.h"
#include "why/readers.h"

/* An artifact may be made from any directory above the root. */
static const char *directory_for(Arena *arena, const Fleet *fleet, const Owner *owner) {
    const char *above = path_confine(arena, owner->cluster->root);
    while (*owner->path) {
        const char *dir = path_join(arena, above, owner->path);
        if (snapshot_list(fleet->snapshot, dir))
            return dir;
        if (!*above)
            break;
        above = path_dir(arena, above);
    }
    return NULL;
}

static bool is_foreign(const Owner *owner) {
    return owner->inventory->state == INVENTORY_FOREIGN && !owner->chart;
}

Misreading cluster_misreading(Arena *arena, const Fleet *fleet, const Cluster *cluster) {
    size_t foreign = 0, builders = 0;
    vec_each (owner, &cluster->owners) {
        foreign += is_foreign(owner);
        builders += !owner->chart;
    }
    size_t half = builders / 2;
    /* A fleet's paths say nothing of a tenant's files. */
    if (foreign <= half || cluster->fleet || !owner_is_controller(cluster->roots.items[0]))
        return (Misreading){0};
    FileReaders readers = file_readers_index(arena, fleet);
    Misreading found = {0};
    const Owner *first = NULL;
    vec_each (owner, &cluster->owners) {
        const char *dir = is_foreign(owner) ? directory_for(arena, fleet, owner) : NULL;
        if (!dir || map_has(&readers.builders, dir))
            continue;
        vec_push(arena, &found.dirs, dir);
        first = first ? first : owner;
    }
    if (!first || found.dirs.len <= half)
        return (Misreading){0};
    found.message = str_format(arena,
                               "cluster %s is mostly not checked: %zu of its %zu owners seem to read another "
                               "repository, though their paths are in this one",
                               cluster->name, found.dirs.len, builders);
    if (first->reconciler->has_written_roots) {
        found.fix = str_format(
            arena, "if %s is this repository, add it to a mirror's `known_as` in the server's config",
            first->source);
        return found;
    }
    found.fix =
        str_starts(first->source, "GitRepository/")
            ? str_format(arena,
                         "if %s is this repository, add `source: %s` to the cluster's entry under `clusters` "
                         "in the config",
                         first->source, first->source)
            : str_format(
                  arena,
                  "if %s is made from this repository, name its directory under `artifacts` in the config",
                  first->source);
    return found;
}

const char *cluster_ambiguity(Arena *arena, const Cluster *cluster) {
    return str_format(arena,
                      "git does not show which source is this repository, so cluster %s is one of several "
                      "possibilities, which are all checked; if it is the right one, put this in the config:",
                      cluster->name);
}
