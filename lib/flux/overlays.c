#include "flux/overlays.h"

#include "base/attempt.h"
#include "base/path.h"
#include "flux/top_file.h"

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

static const Overlay *read_overlay(Overlays *overlays, const char *dir) {
    Arena *arena = overlays->arena;
    const char *file = kustomization_file_in(arena, overlays->files, dir);
    if (!file)
        return NULL;
    attempt_progress(file);
    Overlay *overlay = NEW(arena, Overlay);
    overlay->dir = dir;
    Error err = error_in(arena);
    Bytes text = {0};
    snapshot_read(overlays->files, file, &text);
    const Node *spec = settings_read(arena, text, (Location){file, 1}, &(Remarks){0}, &err);
    overlay->component = str_eq(node_str(spec, "kind"), "Component");
    collect(arena, overlay, spec, "");
    return overlay;
}

const Overlay *overlays_at(Overlays *overlays, const char *dir) {
    if (!map_has(&overlays->by_dir, dir))
        map_put(overlays->arena, &overlays->by_dir, dir, read_overlay(overlays, dir));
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
