#include "report/versions.h"

#include "report/diff_mask.h"

typedef struct {
    Arena *arena;
    Map versions; /* of Strings, by "WHAT NAME" */
} VersionList;

static void add_version(VersionList *list, const char *what, const char *name, const char *version) {
    if (*name && *version)
        strings_add(
            list->arena,
            MAP_ENSURE(list->arena, &list->versions, str_format(list->arena, "%s %s", what, name), Strings),
            version);
}

/* A colon before the last slash is a registry's port. */
static void add_image(VersionList *list, const char *image) {
    const char *last = str_or(strrchr(image, '/'), image), *end = last + strcspn(last, ":@");
    add_version(list, "image", str_copy_n(list->arena, image, (size_t)(end - image)),
                *end ? end + 1 : "latest");
}

/* A chart's values spell an image as a map. */
static void find_images(VersionList *list, const Node *node) {
    vec_each (item, node_items(node))
        find_images(list, item);
    vec_each (field, node_fields(node)) {
        bool is_image = str_eq(field.key, "image") || str_eq(field.key, "imageName");
        if (is_image && node_is(field.value, NODE_STRING))
            add_image(list, field.value->text);
        else if (is_image)
            add_version(list, "image", node_str(field.value, "repository"), node_str(field.value, "tag"));
        find_images(list, field.value);
    }
}

/* As a HelmRelease, a HelmChart and a source of an Application name one. */
static void add_chart(VersionList *list, const Node *spec) {
    add_version(list, "chart", node_str(spec, "chart"),
                str_or(node_str(spec, "version"), node_str(spec, "targetRevision")));
}

static Map versions_in(Arena *arena, const FleetDiff *diff, const Object *object) {
    VersionList list = {.arena = arena};
    const Node *spec = node_get(mask_manifest(arena, object_manifest(object), NULL, &diff->secrets), "spec");
    find_images(&list, spec);
    add_chart(&list, spec);
    add_chart(&list, node_at(spec, "chart.spec"));
    add_chart(&list, node_get(spec, "source"));
    vec_each (source, node_items(node_get(spec, "sources")))
        add_chart(&list, source);
    if (identity_is(object->id, GROUP_FLUX_SOURCE, "OCIRepository"))
        add_version(&list, "artifact", node_str(spec, "url"),
                    str_or(node_str(spec, "ref.digest"),
                           str_or(node_str(spec, "ref.semver"), node_str(spec, "ref.tag"))));
    return list.versions;
}

static void compare(const FleetDiff *diff, const ObjectDiff *object, Map *found) {
    Arena *arena = diff->arena, *scratch = arena_new(arena, "versions");
    Map before = versions_in(scratch, diff, object->before),
        after = versions_in(scratch, diff, object->after);
    vec_each (entry, &after) {
        const Strings *old = map_get(&before, entry.key);
        if (!old || strings_equal(old, entry.value))
            continue;
        const char *space = strchr(entry.key, ' ');
        VersionChange change = {.what = str_copy_n(arena, entry.key, (size_t)(space - entry.key)),
                                .name = str_copy(arena, space + 1),
                                .before = str_join(arena, old, ", "),
                                .after = str_join(arena, entry.value, ", ")};
        const char *key = str_format(arena, "%s\n%s\n%s", entry.key, change.before, change.after);
        map_add(arena, found, key, arena_copy(arena, &change, sizeof change));
        strings_add(arena, &((VersionChange *)map_get(found, key))->objects, diff_object_name(diff, object));
    }
    arena_free(scratch);
}

VersionChanges diff_versions(const FleetDiff *diff) {
    Map found = {0};
    vec_each_ref (owner, &diff->owners)
        vec_each_ref (object, &owner->objects)
            if (object->before && object->after)
                compare(diff, object, &found);
    VersionChanges changes = {0};
    vec_each (entry, &found)
        vec_push(diff->arena, &changes, *(VersionChange *)entry.value);
    return changes;
}
