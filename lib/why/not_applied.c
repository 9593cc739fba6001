#include "why/not_applied.h"

#include "base/path.h"
#include "reconcilers/argocd/argocd.h"
#include "reconcilers/flux/root.h"
#include "sources/files.h"

static const Node *root_ignore(Arena *arena, const Cluster *cluster) {
    const Owner *root = cluster->roots.items[0];
    vec_each (object, &root->inventory->objects) {
        if (str_eq(object->id.group, GROUP_FLUX_SOURCE) &&
            str_eq(root->source, index_key_of(arena, object->id)))
            return node_at(object_manifest(object), "spec.ignore");
    }
    return NULL;
}

static void note_template(NotAppliedSearch *search, const Owner *owner, const char *path) {
    Arena *arena = search->files->arena;
    path += strspn(path, " \"'");
    map_add(arena, &search->templated,
            path_confine(arena, str_copy_n(arena, path, strcspn(path, "<$\"' \n"))), owner);
}

static void find_templates(NotAppliedSearch *search, const Owner *owner, const Node *spec) {
    vec_each (resource, node_items(node_get(spec, "resources"))) {
        if (is_flux_kustomization(resource))
            note_template(search, owner, node_str(resource, "spec.path"));
    }
    const char *text = strstr(node_str(spec, "resourcesTemplate"), GROUP_FLUX_KUSTOMIZE "/v");
    while (text && (text = strstr(text, " path:")))
        note_template(search, owner, text += strlen(" path:"));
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

static bool is_all_argo(const Fleet *fleet) {
    size_t count = 0;
    vec_each (cluster, &fleet->clusters) {
        if (cluster_walk(cluster) && !is_argo_definition(cluster->roots.items[0]->definition->id))
            return false;
        count += cluster_walk(cluster) != NULL;
    }
    return count > 0;
}

const char *not_applied_tool(const Fleet *fleet) {
    return is_all_argo(fleet) ? application_reconciler.tool : "Flux";
}

NotAppliedSearch not_applied_prepare(FileReaders *files) {
    Arena *arena = files->arena;
    NotAppliedSearch search = {.files = files};
    vec_each (pattern, &files->fleet->unapplied)
        ignore_add(arena, &search.unapplied, pattern, "", NOWHERE);
    IgnoreRules from_files = ignore_files_read(arena, files->fleet->snapshot);
    map_add(arena, &search.artifact_dirs, "", NULL);
    vec_each (cluster, &files->fleet->clusters) {
        if (cluster->owners.len == 0)
            continue;
        if (cluster_walk(cluster))
            map_add(arena, &search.artifact_dirs, cluster_walk(cluster)->root.dir, NULL);
        vec_push(arena, &search.sources, ignore_for_source(arena, &from_files, root_ignore(arena, cluster)));
        if (builds_other_files(cluster->roots.items[0], files->fleet->snapshot))
            search.lagging = cluster;
    }
    vec_each (owner, &files->unbuilt) {
        if (!identity_is(owner->definition->id, GROUP_FLUX_OPERATOR, "ResourceSet"))
            continue;
        const Node *spec = node_get(object_manifest(owner->definition), "spec");
        find_templates(&search, owner, spec);
        vec_each (step, node_items(node_get(spec, "steps")))
            find_templates(&search, owner, step);
    }
    return search;
}

/* The rule that keeps a file from every cluster's source, or NULL. */
static const IgnoreRule *ignoring_rule(const NotAppliedSearch *search, const char *path) {
    const IgnoreRule *rule = NULL;
    vec_each_ref (rules, &search->sources) {
        if (!(rule = ignore_match(rules, path, false)))
            break;
    }
    return rule;
}

static NotAppliedReason ignored(Arena *arena, const IgnoreRule *rule, const char *path) {
    NotAppliedReason reason = {.kind = NOT_APPLIED_INTENDED,
                               .fix = "to apply it, bring it back with this line in .sourceignore:"};
    const char *where = rule->at.file ? str_format(arena, "at %s", location_format(arena, rule->at))
                                      : "among Flux's defaults";
    reason.why = str_format(arena, "The rule \"%s\" %s keeps it out of the artifact that Flux builds from.",
                            rule->text, where);
    vec_push(arena, &reason.fix_lines, str_format(arena, "!/%s", path));
    return reason;
}

/* The file is where the owner would take it from, so the owner must be building other files. */
static NotAppliedReason not_in_artifact(Arena *arena, const Owner *owner) {
    return (NotAppliedReason){
        .kind = NOT_APPLIED_UNKNOWN,
        .why = str_format(arena,
                          "%s would take it, but its build fails, or its source lacks the file: the source "
                          "follows another ref, or leaves the file out.",
                          owner->name)};
}

static bool includes(NotAppliedSearch *search, const char *dir, const char *path) {
    Arena *arena = search->files->arena;
    if (!map_has(&search->included, dir)) {
        Map *reached = NEW(arena, Map);
        overlays_reach(&search->files->overlays, dir, reached);
        map_put(arena, &search->included, dir, reached);
    }
    return map_has(map_get(&search->included, dir), path);
}

/* Whether a line such as "# - ./entry" of the kustomization file names the path or a directory above it. */
static bool is_commented_out(const NotAppliedSearch *search, const char *file, const char *path) {
    Arena *arena = search->files->arena;
    Bytes text = bytes_of("");
    snapshot_read(search->files->fleet->snapshot, file, &text);
    Strings lines = str_split(arena, text.data, '\n');
    vec_each (line, &lines) {
        const char *comment = line + strspn(line, " \t"), *dash = comment + strspn(comment, "# \t");
        if (*comment != '#' || *dash != '-')
            continue;
        const char *start = dash + 1 + strspn(dash + 1, " \"'");
        const char *entry = str_copy_n(arena, start, strcspn(start, " \t\r\"'"));
        if (*entry && path_within(path_join(arena, path_dir(arena, file), entry), path))
            return true;
    }
    return false;
}

static NotAppliedReason unlisted(NotAppliedSearch *search, const char *dir, const char *entry,
                                 const char *path) {
    Arena *arena = search->files->arena;
    const char *file = kustomization_file_in(arena, search->files->fleet->snapshot, dir);
    if (includes(search, dir, path))
        return not_in_artifact(arena, file_readers_of(search->files, file)->items[0]);
    NotAppliedReason reason = {.key = file, .fix = str_format(arena, "add it to the resources of %s:", file)};
    reason.switched_off = is_commented_out(search, file, path);
    reason.why =
        str_format(arena, "%s builds %s, which does not list %s.",
                   file_readers_of(search->files, file)->items[0]->name, file, path_within(dir, entry));
    vec_push(arena, &reason.fix_lines, str_format(arena, "- %s", path_within(dir, entry)));
    if (!includes(search, entry, path) && str_index(path_base(path), kustomization_file_names) < 0)
        reason.why = str_format(arena, "%s Nor does the kustomization file there list the file.", reason.why);
    return reason;
}

static NotAppliedReason unscanned(NotAppliedSearch *search, const char *dir, const char *path) {
    const Owner *owner = map_get(&search->files->scanners, dir);
    if (owner_is_application(owner))
        return (NotAppliedReason){
            .key = dir,
            .why = str_format(search->files->arena, "%s takes the files of %s, but skips this one.",
                              owner->name, path_display(dir)),
            .fix = "look at recurse, include and exclude under `directory` in its source"};
    if (is_yaml_name(path))
        return not_in_artifact(search->files->arena, owner);
    return (NotAppliedReason){
        .key = dir,
        .fix = "rename it to end in .yaml",
        .why = str_format(search->files->arena,
                          "%s takes the files of %s, but only those that end in .yaml or .yml.", owner->name,
                          path_display(dir))};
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

static NotAppliedReason outside(NotAppliedSearch *search, const char *path) {
    Arena *arena = search->files->arena;
    const char *dir = path_dir(arena, path);
    MapEntry nearest = {.key = ""};
    vec_each (built, &search->files->builders) {
        if (shared_length(built.key, path) > shared_length(nearest.key, path))
            nearest = built;
    }
    const Owner *owner = nearest.value;
    bool argo = is_all_argo(search->files->fleet);
    const char *kind = argo ? "Application" : "Flux Kustomization";
    NotAppliedReason reason = {
        .key = dir,
        .why = str_format(arena,
                          "It lies outside the path of every %s, and no kustomization file that "
                          "they build includes it.",
                          kind)};
    if (owner)
        reason.why = str_format(arena, "%s The nearest is %s, whose path is ./%s.", reason.why, owner->name,
                                owner->path);
    const char *above = path_dir(arena, nearest.key);
    if (owner && !argo && !owner->parent && str_eq(path_base(nearest.key), owner->definition->id.namespace) &&
        path_within(above, path)) {
        reason.why =
            str_format(arena, "%s Flux reports no error, and never looks at the directories beside that one.",
                       reason.why);
        reason.fix = str_format(
            arena, "widen the root's path, at %s:",
            location_format(arena, node_location(node_at(object_manifest(owner->definition), "spec.path"))));
        vec_push(arena, &reason.fix_lines, str_format(arena, "path: ./%s", path_dir(arena, owner->path)));
    } else {
        reason.fix = str_format(arena,
                                "add %s %s with path ./%s, or list it in a kustomization file that is built; "
                                "if it is not meant to be applied, say so in .custody.yaml:",
                                argo ? "an" : "a", kind, dir);
        vec_push(arena, &reason.fix_lines, str_format(arena, "unapplied: [/%s]", *dir ? dir : path));
    }
    return reason;
}

/* Goes up from the file to the first directory that some owner builds. `*inside` tells if there is one. */
static NotAppliedReason find_break(NotAppliedSearch *search, const char *path, bool *inside) {
    FileReaders *files = search->files;
    *inside = true;
    const char *entry = path;
    for (const char *dir = path; *dir;) {
        dir = path_dir(files->arena, dir);
        const char *file = kustomization_file_in(files->arena, files->fleet->snapshot, dir);
        if (file && file_readers_of(files, file)->len > 0)
            return unlisted(search, dir, entry, path);
        if (map_has(&files->scanners, dir) && !owner_is_application_set(map_get(&files->scanners, dir)))
            return unscanned(search, dir, path);
        if (file)
            entry = dir;
    }
    *inside = false;
    return outside(search, path);
}

static const Nodes *unread_kustomizations(NotAppliedSearch *search, const char *dir) {
    Arena *arena = search->files->arena;
    Nodes *found = map_get(&search->definers, dir);
    if (found)
        return found;
    map_put(arena, &search->definers, dir, found = NEW(arena, Nodes));
    vec_each (file, snapshot_list(search->files->fleet->snapshot, dir)) {
        if (file->kind != ENTRY_FILE || !is_yaml_name(file->name) ||
            file_readers_of(search->files, file->origin)->len > 0 ||
            !file_mentions(file, GROUP_FLUX_KUSTOMIZE "/v"))
            continue;
        vec_each (document, file_documents(arena, file)) {
            if (is_flux_kustomization(document))
                vec_push(arena, found, document);
        }
    }
    return found;
}

/* Whether an unread Flux Kustomization would build the file. Its path starts at the directory from which
 * some cluster's artifact is made. */
static bool would_build(const NotAppliedSearch *search, const Node *definition, const char *path) {
    Arena *arena = search->files->arena;
    const char *own = kustomization_path(arena, definition);
    vec_each (top, &search->artifact_dirs) {
        const char *built = path_join(arena, top.key, own);
        if (*own && path_within(built, path) && !path_within(built, definition->file) &&
            !map_has(&search->files->builders, built))
            return true;
    }
    return false;
}

/* A Flux Kustomization nearby that would build the file, if only it were applied itself. */
static const Node *unapplied_definition(NotAppliedSearch *search, const char *path) {
    for (const char *dir = path; *dir;) {
        dir = path_dir(search->files->arena, dir);
        vec_each (document, unread_kustomizations(search, dir))
            if (would_build(search, document, path))
                return document;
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
static bool may_roam(const NotAppliedSearch *search, const Owner *owner) {
    if (owner->inventory->state == INVENTORY_FAILED)
        return owner_is_controller(owner);
    if (!*owner->path)
        return !str_starts(owner->source, "GitRepository/");
    return strchr(owner->path, '$') || snapshot_list(search->files->fleet->snapshot, owner->path);
}

/* `inside`: a kustomization file that is built was seen to pass the file over. */
static const char *doubt(const NotAppliedSearch *search, const char *path, bool inside) {
    Arena *arena = search->files->arena;
    if (search->lagging && !inside)
        return str_format(arena, "The cluster %s follows another ref, and might apply it once it is there.",
                          search->lagging->name);
    vec_each (start, &search->templated) {
        if (str_starts(path, start.key))
            return str_format(arena, "%s makes Kustomizations that might apply it.",
                              ((const Owner *)start.value)->name);
    }
    vec_each (owner, &search->files->unbuilt) {
        vec_each_ref (remark, &owner->inventory->remarks)
            if (remark->kind == REMARK_MAY_READ && path_within(remark->subject, path))
                return str_format(arena, "A part of %s that git does not show might apply it.", owner->name);
        if (owner->inventory->state != INVENTORY_PARTIAL &&
            (may_hold(arena, owner, path) || (!inside && may_roam(search, owner))))
            return str_format(arena, "%s is %s, and might apply it.", owner->name,
                              inventory_state_words(owner->inventory->state));
    }
    return NULL;
}

static bool is_through_symlink(const FileReaders *files, const char *path) {
    return !str_eq(snapshot_real_path(files->arena, files->fleet->snapshot, path), path);
}

static bool defines_root(const Fleet *fleet, const char *path) {
    vec_each (cluster, &fleet->clusters)
        vec_each (root, &cluster->roots)
            if (root->reconciler->has_written_roots && str_eq(root->definition->at.file, path))
                return true;
    return false;
}

NotAppliedReason not_applied_explain(NotAppliedSearch *search, const char *path) {
    Arena *arena = search->files->arena;
    const IgnoreRule *rule = ignore_match(&search->unapplied, path, false);
    if (rule)
        return (NotAppliedReason){
            .kind = NOT_APPLIED_INTENDED,
            .why = str_format(arena, "It is not meant to be applied: \"%s\" is listed under unapplied.",
                              rule->text)};
    bool argo = is_all_argo(search->files->fleet);
    if (defines_root(search->files->fleet, path))
        return (NotAppliedReason){.kind = NOT_APPLIED_INTENDED,
                                  .why = "It defines a root, which is applied by hand."};
    if (!argo && (rule = ignoring_rule(search, path)))
        return ignored(arena, rule, path);
    if (search->files->fleet->clusters.len == 0)
        return (NotAppliedReason){.kind = NOT_APPLIED_UNKNOWN,
                                  .why = "No cluster is found in this repository."};

    if (!argo && is_through_symlink(search->files, path))
        return (NotAppliedReason){
            .key = path,
            .why = "It is a symlink, or behind one, and Flux silently leaves symlinks out of the artifact.",
            .fix = "list the real file in a kustomization file instead"};

    bool inside;
    const Node *definition = unapplied_definition(search, path);
    NotAppliedReason reason = find_break(search, definition ? definition->file : path, &inside);
    if (reason.kind != NOT_APPLIED_FAULT)
        return reason;
    if (definition) {
        reason.switched_off = true;
        reason.why = str_format(arena, "The Flux Kustomization for it, in %s, is not applied itself. %s",
                                definition->file, reason.why);
        reason.fix =
            str_replace(arena, reason.fix, " it ", str_format(arena, " %s ", path_base(definition->file)));
    }
    const char *unknown = doubt(search, path, inside);
    return unknown ? (NotAppliedReason){.kind = NOT_APPLIED_UNKNOWN, .why = unknown} : reason;
}
