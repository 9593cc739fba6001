/* never-applied: the push adds or edits a file of complete objects that reaches no cluster.
 *
 * An edit that goes nowhere is a new problem only if its author can take the file for applied. Bots
 * go on updating applications that were switched off, and their files were reported when they came. */
#include "base/path.h"
#include "checks/check.h"
#include "kpt/package.h"
#include "reconcilers/flux/root.h"
#include "render/versions.h"
#include "sources/files.h"
#include "why/not_applied.h"

typedef struct {
    Inspection *inspection;
    NotAppliedSearch search;
    Map inputs; /* what some kustomization file, built or not, uses other than as a resource */
    bool knows_inputs;
} UnreadFiles;

/* What installs Flux, here and in first_object, may be applied by hand. */
static bool has_manifest_name(const char *name) {
    return (is_yaml_name(name) || str_ends(name, ".json")) && !str_starts(path_base(name), "gotk-");
}

/* For the kinds that are patched most: a spec with none of what every real one has. */
static bool is_fragment(const Node *document) {
    const Node *spec = node_get(document, "spec");
    const char *kind = node_str(document, "kind");
    if (!spec)
        return false;
    if (str_index(kind, WORDS("Deployment", "StatefulSet", "DaemonSet")) >= 0)
        return !node_get(spec, "selector") && !node_at(spec, "template.metadata.labels");
    if (str_eq(kind, "HelmRelease"))
        return !node_at(spec, "chart.spec.sourceRef") && !node_get(spec, "chartRef");
    return is_flux_kustomization(document) && !node_get(spec, "sourceRef");
}

/* The first object of a file that holds nothing else, or NULL. */
static const Node *first_object(Arena *arena, const Entry *file) {
    if (!file_mentions(file, "apiVersion") || file_mentions(file, "$patch:"))
        return NULL;
    const Node *first = NULL;
    vec_each (document, file_documents(arena, file)) {
        if (node_is_nil(document))
            continue;
        if (!is_cluster_object(arena, document) || is_fragment(document) || function_annotation(document) ||
            instance_spec(document) || strstr(node_str(document, "metadata.name"), "{{"))
            return NULL;
        first = first ? first : document;
    }
    return first;
}

static bool is_named_patch(Arena *arena, const char *path) {
    for (const char *c = path = str_lower(arena, path); (c = strstr(c, "patch")); c++) {
        if (c == path || strchr("/-_.", c[-1]))
            return true;
    }
    return false;
}

static bool is_in_chart(Arena *arena, const Snapshot *files, const char *path) {
    for (const char *dir = path; *dir;) {
        dir = path_dir(arena, dir);
        if (snapshot_find(files, path_join(arena, dir, "Chart.yaml")))
            return true;
    }
    return false;
}

static bool note_inputs(void *context, const char *path, const Entry *entry) {
    UnreadFiles *search = context;
    Arena *arena = search->inspection->arena;
    if (entry->kind == ENTRY_FILE && str_index(entry->name, kustomization_file_names) >= 0)
        vec_each (used, &overlays_at(&search->search.files->overlays, path_dir(arena, path))->used)
            map_put(arena, &search->inputs, used, used);
    return true;
}

/* A patch or a generator's input may look like a whole object. */
static bool is_input(UnreadFiles *search, const char *path) {
    if (!search->knows_inputs)
        snapshot_walk(search->inspection->fleet->snapshot, "", note_inputs, search);
    search->knows_inputs = true;
    return map_has(&search->inputs, path);
}

static void report_not_applied(Inspection *inspection, const char *path, Location at,
                               NotAppliedReason reason) {
    Arena *arena = inspection->arena;
    report_finding(inspection,
                   (Finding){
                       .rule = RULE_NEVER_APPLIED,
                       .severity = SEVERITY_WARNING,
                       .key = path,
                       .at = at,
                       .message = str_format(arena, "%s reaches no cluster, so %s will never apply it", path,
                                             not_applied_tool(inspection->fleet)),
                       .why = reason.why,
                       .fix = reason.fix,
                       .fix_lines = reason.fix_lines,
                       .group = str_format(arena, "reach no cluster (%s)", path_display(reason.key)),
                   });
}

static void judge_file(UnreadFiles *search, FileChange change) {
    Arena *arena = search->inspection->arena;
    const Snapshot *files = search->inspection->fleet->snapshot;
    const char *path = change.path;
    const Entry *file = snapshot_find(files, path);
    const Node *object = file && file->kind == ENTRY_FILE ? first_object(arena, file) : NULL;
    if (!object || is_named_patch(arena, path) || is_in_chart(arena, files, path))
        return;
    NotAppliedReason reason = not_applied_explain(&search->search, path);
    if (reason.kind != NOT_APPLIED_FAULT || is_input(search, path))
        return;
    if (change.before && (reason.switched_off || is_flux_kustomization(object)))
        return;
    if (change.before && !strstr(reason.fix, ".custody.yaml"))
        reason.why = str_format(
            arena, "%s If it is switched off on purpose, list it under `unapplied` in .custody.yaml.",
            reason.why);
    report_not_applied(search->inspection, path, (Location){path, change.after == file ? object->line : 0},
                       reason);
}

static void judge(Inspection *inspection) {
    const Fleet *fleet = inspection->fleet;
    FileChanges written = {0}, unread = {0};
    /* Nearly every file that a push writes shows in an owner that it changes, which spares asking the rest.
     */
    Map applied = plan_files_read(inspection->arena, inspection->input->plan);
    vec_each (change, &inspection->input->plan->files) {
        if (change.after && has_manifest_name(change.path) && !map_has(&applied, change.path))
            vec_push(inspection->arena, &written, change);
    }
    if (written.len == 0 || fleet->clusters.len == 0)
        return;
    FileReaders files = file_readers_index(inspection->arena, fleet);
    vec_each (change, &written) {
        if (file_readers_of(&files, change.path)->len == 0)
            vec_push(inspection->arena, &unread, change);
    }
    if (unread.len == 0)
        return;
    UnreadFiles search = {.inspection = inspection, .search = not_applied_prepare(&files)};
    vec_each (change, &unread)
        judge_file(&search, change);
}

const Check never_applied_check = {.judge = judge};
