#include "why/readers.h"

#include "base/path.h"

static void index_read(FileReaders *files, const Owner *owner, const Read *read) {
    if (!read->origin)
        return;
    if (read->kind == ENTRY_DIR && str_eq(read->path, owner->path))
        map_add(files->arena, &files->builders, read->origin, owner);
    if (!digest_known(read->content))
        return;
    if (read->kind == ENTRY_DIR) {
        /* Every repository has a top, so a source other than the root's says nothing about this one's. */
        if (*read->origin || str_eq(owner->source, owner->cluster->roots.items[0]->source))
            map_add(files->arena, &files->scanners, read->origin, owner);
        return;
    }
    if (!map_has(&files->readers, read->origin))
        map_put(files->arena, &files->readers, read->origin, NEW(files->arena, Owners));
    Owners *owners = map_get(&files->readers, read->origin);
    if (owners->len == 0 || owners->items[owners->len - 1] != owner)
        vec_push(files->arena, owners, owner);
}

FileReaders file_readers_index(Arena *arena, const Fleet *fleet) {
    FileReaders files = {
        .arena = arena, .fleet = fleet, .overlays = {.arena = arena, .files = fleet->snapshot}};
    vec_each (cluster, &fleet->clusters) {
        vec_each (owner, &cluster->owners) {
            const ReadSet *reads = owner->inventory->reads;
            if (owner->inventory->state != INVENTORY_WHOLE && !owner->chart)
                vec_push(arena, &files.unbuilt, owner);
            for (size_t i = 0; reads && i < reads->all.len; i++)
                index_read(&files, owner, &reads->all.items[i]);
        }
    }
    return files;
}

const Owners *file_readers_of(const FileReaders *files, const char *path) {
    static const Owners none = {0};
    const Owners *owners = map_get(&files->readers, path);
    return owners ? owners : &none;
}

Inclusions inclusion_chain(Arena *arena, const Owner *owner, const char *path) {
    Map steps = {0}, seen = {0};
    vec_each_ref (step, &owner->inventory->inclusions)
        map_add(arena, &steps, step->path, step);
    Inclusions inward = {0}, outward = {0};
    /* A kustomization file is named by way of its directory. */
    const Inclusion *step =
        map_has(&steps, path) ? map_get(&steps, path) : map_get(&steps, path_dir(arena, path));
    while (step && step->from.file && map_add(arena, &seen, step->path, step)) {
        vec_push(arena, &outward, *step);
        step = step->from.line ? map_get(&steps, path_dir(arena, step->from.file)) : NULL;
    }
    for (size_t i = outward.len; i-- > 0;)
        vec_push(arena, &inward, outward.items[i]);
    return inward;
}
