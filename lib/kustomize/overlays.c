#include "kustomize/overlays.h"

#include "base/attempt.h"
#include "base/path.h"

const char *first_file_named(Arena *arena, const Snapshot *files, const char *dir, const char *const *names) {
    for (; *names; names++) {
        const char *path = path_join(arena, dir, *names);
        const Entry *entry = snapshot_find(files, path);
        if (entry && entry->kind == ENTRY_FILE)
            return path;
    }
    return NULL;
}

const char *kustomization_file_in(Arena *arena, const Snapshot *files, const char *dir) {
    return first_file_named(arena, files, dir, kustomization_file_names);
}

static const char *const including_keys[] = {"resources", "bases", "components", NULL};
static const char *const using_keys[] = {
    "crds", "configurations", "generators", "transformers", "validators", "patchesStrategicMerge",
    "path", "files",          "envs",       "env",          "valuesFile", NULL};

static void collect(Arena *arena, Overlay *overlay, const Node *node, const char *key) {
    const char *text = node_text(node);
    Strings *paths = str_index(key, including_keys) >= 0 ? &overlay->included
                     : str_index(key, using_keys) >= 0   ? &overlay->used
                                                         : NULL;
    if (text && paths) {
        const char *equals = str_eq(key, "files") ? strchr(text, '=') : NULL;
        const char *path = path_join(arena, overlay->dir, equals ? equals + 1 : text);
        if (!path_escapes(path))
            vec_push(arena, paths, path);
    }
    vec_each (item, node_items(node))
        collect(arena, overlay, item, key);
    vec_each (field, node_fields(node))
        collect(arena, overlay, field.value, field.key);
}

const Overlay *overlay_read(const char *dir, const Entry *file) {
    Overlay *overlay = map_get(entry_notes(file), "overlay");
    if (overlay && str_eq(overlay->dir, dir))
        return overlay;
    attempt_progress(file->origin);
    Arena *arena = entry_arena(file);
    overlay = NEW(arena, Overlay);
    overlay->dir = str_copy(arena, dir);
    Error err = error_in(arena);
    const Node *spec =
        settings_read(arena, entry_read(file), (Location){file->origin, 1}, &(Remarks){0}, &err);
    overlay->component = str_eq(node_str(spec, "kind"), "Component");
    collect(arena, overlay, spec, "");
    map_put(arena, entry_notes(file), "overlay", overlay);
    return overlay;
}

const Overlay *overlays_at(Overlays *overlays, const char *dir) {
    Arena *arena = overlays->arena;
    if (!map_has(&overlays->by_dir, dir)) {
        const char *file = kustomization_file_in(arena, overlays->files, dir);
        map_put(arena, &overlays->by_dir, dir,
                file ? overlay_read(dir, snapshot_find(overlays->files, file)) : NULL);
    }
    return map_get(&overlays->by_dir, dir);
}

void overlays_reach(Overlays *overlays, const char *path, Map *reached) {
    Strings queue = {0};
    vec_push(overlays->arena, &queue, path);
    vec_each (next, &queue) {
        if (!map_add(overlays->arena, reached, next, next) || !snapshot_list(overlays->files, next))
            continue;
        const Overlay *overlay = overlays_at(overlays, next);
        if (overlay) {
            vec_append(overlays->arena, &queue, &overlay->included);
            vec_append(overlays->arena, &queue, &overlay->used);
        }
    }
}
