#include "why/not_applied.h"

#include "base/path.h"
#include "builder/top_file.h"
#include "reconcilers/flux/root.h"
#include "sources/files.h"

static const Node *root_ignore(Arena *arena, const Cluster *cluster) {
    const Owner *root = cluster->owners.items[0];
    vec_each (object, &root->inventory->objects) {
        if (str_eq(object->id.group, GROUP_FLUX_SOURCE) &&
            str_eq(root->source, site_key_of(arena, object->id)))
            return node_at(object_manifest(object), "spec.ignore");
    }
    return NULL;
}

static void note_template(Gaps *gaps, const Owner *owner, const char *path) {
    Arena *arena = gaps->reach->arena;
    path += strspn(path, " \"'");
    map_add(arena, &gaps->templated, path_confine(arena, str_copy_n(arena, path, strcspn(path, "<$\"' \n"))),
            owner);
}

static void find_templates(Gaps *gaps, const Owner *owner, const Node *spec) {
    vec_each (resource, node_items(node_get(spec, "resources"))) {
        if (is_flux_kustomization(resource))
            note_template(gaps, owner, node_str(resource, "spec.path"));
    }
    const char *text = strstr(node_str(spec, "resourcesTemplate"), GROUP_FLUX_KUSTOMIZE "/v");
    while (text && (text = strstr(text, " path:")))
        note_template(gaps, owner, text += strlen(" path:"));
}

static bool builds_other_files(const Owner *owner, const Snapshot *files) {
    const ReadSet *reads = owner->inventory->reads;
    for (size_t i = 0; reads && i < reads->all.len; i++) {
        const Read *read = &reads->all.items[i];
        if (!read_is_of_file(read))
            continue;
        const Entry *file = snapshot_find(files, read->origin);
        if (!file || !digest_eq(entry_id(file), read->content))
            return true;
    }
    return false;
}

Gaps gaps_prepare(Reach *reach) {
    Arena *arena = reach->arena;
    Gaps gaps = {.reach = reach};
    vec_each (pattern, &reach->fleet->unapplied)
        ignore_add(arena, &gaps.unapplied, pattern, "", NOWHERE);
    IgnoreRules from_files = ignore_files_read(arena, reach->fleet->snapshot);
    vec_each (cluster, &reach->fleet->clusters) {
        if (cluster->owners.len == 0)
            continue;
        vec_push(arena, &gaps.sources, ignore_for_source(arena, &from_files, root_ignore(arena, cluster)));
        if (builds_other_files(cluster->owners.items[0], reach->fleet->snapshot))
            gaps.lagging = cluster;
    }
    vec_each (owner, &reach->unbuilt) {
        vec_each (object, &owner->inventory->objects) {
            if (identity_is(object->id, "fluxcd.controlplane.io", "ResourceSet"))
                find_templates(&gaps, owner, node_get(object_manifest(object), "spec"));
        }
    }
    return gaps;
}

/* The rule that keeps a file from every cluster's source, or NULL. */
static const IgnoreRule *ignoring_rule(const Gaps *gaps, const char *path) {
    const IgnoreRule *rule = NULL;
    vec_each_ref (rules, &gaps->sources) {
        if (!(rule = ignore_match(rules, path, false)))
            break;
    }
    return rule;
}

static Gap ignored(Arena *arena, const IgnoreRule *rule, const char *path) {
    Gap gap = {.kind = GAP_INTENDED, .fix = "to apply it, bring it back with this line in .sourceignore:"};
    const char *where = rule->at.file ? str_format(arena, "at %s", location_format(arena, rule->at))
                                      : "among Flux's defaults";
    gap.why = str_format(arena, "The rule \"%s\" %s keeps it out of the artifact that Flux builds from.",
                         rule->text, where);
    vec_push(arena, &gap.fix_lines, str_format(arena, "!/%s", path));
    return gap;
}

/* The file is where the owner would take it from, so the owner must be building other files. */
static Gap not_in_artifact(Arena *arena, const Owner *owner) {
    return (Gap){
        .kind = GAP_UNKNOWN,
        .why = str_format(arena,
                          "%s would take it, but its build fails, or its source lacks the file: the source "
                          "follows another ref, or leaves the file out.",
                          owner->name)};
}

static bool includes(Gaps *gaps, const char *dir, const char *path) {
    Arena *arena = gaps->reach->arena;
    if (!map_has(&gaps->included, dir)) {
        Map *reached = NEW(arena, Map);
        overlays_reach(&gaps->reach->overlays, dir, reached);
        map_put(arena, &gaps->included, dir, reached);
    }
    return map_has(map_get(&gaps->included, dir), path);
}

static Gap unlisted(Gaps *gaps, const char *dir, const char *entry, const char *path) {
    Arena *arena = gaps->reach->arena;
    const char *file = kustomization_file_in(arena, gaps->reach->fleet->snapshot, dir);
    if (includes(gaps, dir, path))
        return not_in_artifact(arena, reach_readers(gaps->reach, file)->items[0]);
    Gap gap = {.key = file, .fix = str_format(arena, "add it to the resources of %s:", file)};
    gap.why = str_format(arena, "%s builds %s, which does not list %s.",
                         reach_readers(gaps->reach, file)->items[0]->name, file, path_within(dir, entry));
    vec_push(arena, &gap.fix_lines, str_format(arena, "- %s", path_within(dir, entry)));
    if (!includes(gaps, entry, path) && str_index(path_base(path), kustomization_file_names) < 0)
        gap.why = str_format(arena, "%s Nor does the kustomization file there list the file.", gap.why);
    return gap;
}

static Gap unscanned(Gaps *gaps, const char *dir, const char *path) {
    const Owner *owner = map_get(&gaps->reach->scanners, dir);
    if (is_yaml_name(path))
        return not_in_artifact(gaps->reach->arena, owner);
    return (Gap){.key = dir,
                 .fix = "rename it to end in .yaml",
                 .why = str_format(gaps->reach->arena,
                                   "%s takes the files of %s, but only those that end in .yaml or .yml.",
                                   owner->name, path_display(dir))};
}

static size_t shared_length(const char *dir, const char *path) {
    size_t shared = 0;
    for (size_t i = 0; path[i] && (dir[i] == path[i] || (!dir[i] && path[i] == '/')); i++) {
        if (path[i] == '/')
            shared = i;
        if (!dir[i])
            break;
    }
    return shared;
}

static Gap outside(Gaps *gaps, const char *path) {
    Arena *arena = gaps->reach->arena;
    const char *dir = path_dir(arena, path);
    MapEntry nearest = {.key = ""};
    vec_each (home, &gaps->reach->homes) {
        if (shared_length(home.key, path) > shared_length(nearest.key, path))
            nearest = home;
    }
    const Owner *owner = nearest.value;
    Gap gap = {.key = dir,
               .why = "It lies outside the path of every Flux Kustomization, and no kustomization file that "
                      "they build includes it."};
    if (owner)
        gap.why =
            str_format(arena, "%s The nearest is %s, whose path is ./%s.", gap.why, owner->name, owner->path);
    const char *above = path_dir(arena, nearest.key);
    if (owner && !owner->parent && str_eq(path_base(nearest.key), owner->definition->id.namespace) &&
        path_within(above, path)) {
        gap.why = str_format(
            arena, "%s Flux stays green, and never looks at the directories beside that one.", gap.why);
        gap.fix = str_format(
            arena, "widen the root's path, at %s:",
            location_format(arena, node_location(node_at(object_manifest(owner->definition), "spec.path"))));
        vec_push(arena, &gap.fix_lines, str_format(arena, "path: ./%s", path_dir(arena, owner->path)));
    } else {
        gap.fix = str_format(
            arena,
            "add a Flux Kustomization with path ./%s, or list it in a kustomization file that is built; "
            "if it is not meant to be applied, say so in .custody.yaml:",
            dir);
        vec_push(arena, &gap.fix_lines, str_format(arena, "unapplied: [/%s]", *dir ? dir : path));
    }
    return gap;
}

/* Goes up from the file to the first directory that some owner builds. `*inside` tells if there is one. */
static Gap find_break(Gaps *gaps, const char *path, bool *inside) {
    Reach *reach = gaps->reach;
    *inside = true;
    const char *entry = path;
    for (const char *dir = path; *dir;) {
        dir = path_dir(reach->arena, dir);
        const char *file = kustomization_file_in(reach->arena, reach->fleet->snapshot, dir);
        if (file && reach_readers(reach, file)->len > 0)
            return unlisted(gaps, dir, entry, path);
        if (map_has(&reach->scanners, dir))
            return unscanned(gaps, dir, path);
        if (file)
            entry = dir;
    }
    *inside = false;
    return outside(gaps, path);
}

static const Nodes *unread_kustomizations(Gaps *gaps, const char *dir) {
    Arena *arena = gaps->reach->arena;
    Nodes *found = map_get(&gaps->definers, dir);
    if (found)
        return found;
    map_put(arena, &gaps->definers, dir, found = NEW(arena, Nodes));
    vec_each (file, snapshot_list(gaps->reach->fleet->snapshot, dir)) {
        if (file->kind != ENTRY_FILE || !is_yaml_name(file->name) ||
            reach_readers(gaps->reach, file->origin)->len > 0 ||
            !file_mentions(file, GROUP_FLUX_KUSTOMIZE "/v"))
            continue;
        vec_each (document, file_documents(arena, file)) {
            if (is_flux_kustomization(document))
                vec_push(arena, found, document);
        }
    }
    return found;
}

/* A Flux Kustomization nearby that would build the file, if only it were applied itself. */
static const Node *unapplied_definition(Gaps *gaps, const char *path) {
    Arena *arena = gaps->reach->arena;
    for (const char *dir = path; *dir;) {
        dir = path_dir(arena, dir);
        vec_each (document, unread_kustomizations(gaps, dir)) {
            const char *built = kustomization_path(arena, document);
            if (*built && path_within(built, path) && !path_within(built, document->file) &&
                !map_has(&gaps->reach->homes, built))
                return document;
        }
    }
    return NULL;
}

/* Whether the owner's path, as far as it is known, could be a directory above the file. An artifact
 * may be made from any directory. */
static bool may_hold(Arena *arena, const Owner *owner, const char *path) {
    size_t known = strcspn(owner->path, "$");
    const char *part = str_format(arena, "/%.*s%s", (int)known, owner->path, owner->path[known] ? "" : "/");
    const char *rooted = str_format(arena, "/%s", path);
    if (str_starts(owner->source, "GitRepository/") && owner->inventory->state == INVENTORY_FOREIGN)
        return *owner->path && str_starts(rooted, part);
    return *owner->path ? strstr(rooted, part) != NULL : owner->inventory->state == INVENTORY_FAILED;
}

/* Whether it could be building from this repository, and so could include any file or directory. */
static bool may_roam(const Gaps *gaps, const Owner *owner) {
    if (owner->inventory->state == INVENTORY_FAILED)
        return owner->kind == OWNER_FLUX;
    if (!*owner->path)
        return !str_starts(owner->source, "GitRepository/");
    return strchr(owner->path, '$') || snapshot_list(gaps->reach->fleet->snapshot, owner->path);
}

/* `inside`: a kustomization file that is built was seen to pass the file over. */
static const char *doubt(const Gaps *gaps, const char *path, bool inside) {
    Arena *arena = gaps->reach->arena;
    if (gaps->lagging && !inside)
        return str_format(arena, "The cluster %s follows another ref, and might apply it once it is there.",
                          gaps->lagging->name);
    vec_each (start, &gaps->templated) {
        if (str_starts(path, start.key))
            return str_format(arena, "A ResourceSet of %s makes Kustomizations that might apply it.",
                              ((const Owner *)start.value)->name);
    }
    vec_each (owner, &gaps->reach->unbuilt) {
        if (owner->inventory->state != INVENTORY_PARTIAL &&
            (may_hold(arena, owner, path) || (!inside && may_roam(gaps, owner))))
            return str_format(arena, "%s is %s, and might apply it.", owner->name,
                              inventory_state_name(owner->inventory->state));
    }
    return NULL;
}

static bool is_through_symlink(const Reach *reach, const char *path) {
    return !str_eq(snapshot_real_path(reach->arena, reach->fleet->snapshot, path), path);
}

Gap gap_explain(Gaps *gaps, const char *path) {
    Arena *arena = gaps->reach->arena;
    const IgnoreRule *rule = ignore_match(&gaps->unapplied, path, false);
    if (rule)
        return (Gap){.kind = GAP_INTENDED,
                     .why = str_format(arena,
                                       "It is never applied on purpose: \"%s\" is listed under unapplied.",
                                       rule->text)};
    if ((rule = ignoring_rule(gaps, path)))
        return ignored(arena, rule, path);
    if (gaps->reach->fleet->clusters.len == 0)
        return (Gap){.kind = GAP_UNKNOWN, .why = "No cluster is found in this repository."};

    if (is_through_symlink(gaps->reach, path))
        return (Gap){
            .key = path,
            .why = "It is a symlink, or behind one, and Flux silently leaves symlinks out of the artifact.",
            .fix = "list the real file in a kustomization file instead"};

    bool inside;
    const Node *definition = unapplied_definition(gaps, path);
    Gap gap = find_break(gaps, definition ? definition->file : path, &inside);
    if (gap.kind != GAP_BROKEN)
        return gap;
    if (definition) {
        gap.why = str_format(arena, "The Flux Kustomization for it, in %s, is not applied itself. %s",
                             definition->file, gap.why);
        gap.fix = str_replace(arena, gap.fix, " it ", str_format(arena, " %s ", path_base(definition->file)));
    }
    const char *unknown = doubt(gaps, path, inside);
    return unknown ? (Gap){.kind = GAP_UNKNOWN, .why = unknown} : gap;
}
