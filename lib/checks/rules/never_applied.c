/* never-applied: the push adds or edits a file of complete objects that reaches no cluster. */
#include "base/path.h"
#include "checks/check.h"
#include "flux/gap.h"
#include "flux/root.h"
#include "flux/survey.h"
#include "flux/top_file.h"

/* What installs Flux, here and in first_object, may be applied by hand. */
static bool has_manifest_name(const char *name) {
    return (is_yaml_name(name) || str_ends(name, ".json")) && !str_starts(path_base(name), "gotk-");
}

/* The first object of a file that holds nothing else, or NULL. */
static const Node *first_object(Arena *arena, const Entry *file) {
    if (!file_mentions(arena, file, "apiVersion") || file_mentions(arena, file, "$patch:"))
        return NULL;
    const Node *first = NULL;
    vec_each (document, file_documents(arena, file)) {
        if (node_is_nil(document))
            continue;
        if (!is_cluster_object(arena, document) || instance_spec(document) ||
            strstr(node_str(document, "metadata.name"), "{{"))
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

/* A patch, a generator's input or a Helm template may look like a whole object. */
static bool is_ingredient(Reach *reach, const char *path) {
    const Snapshot *files = reach->fleet->snapshot;
    for (const char *dir = path; *dir;) {
        dir = path_dir(reach->arena, dir);
        const Overlay *overlay = overlays_at(&reach->overlays, dir);
        if ((overlay && strings_contain(&overlay->used, path)) ||
            snapshot_find(files, path_join(reach->arena, dir, "Chart.yaml")))
            return true;
    }
    return is_named_patch(reach->arena, path);
}

static void report_gap(Inspection *inspection, const char *path, Location at, Gap gap) {
    Arena *arena = inspection->arena;
    report_finding(inspection, (Finding){
                                   .rule = RULE_NEVER_APPLIED,
                                   .severity = SEVERITY_WARNING,
                                   .key = path,
                                   .at = at,
                                   .message = str_format(
                                       arena, "%s reaches no cluster, so Flux will never apply it", path),
                                   .why = gap.why,
                                   .fix = gap.fix,
                                   .fix_lines = gap.fix_lines,
                                   .group = str_format(arena, "reach no cluster (%s)", path_display(gap.key)),
                               });
}

static void judge_file(Inspection *inspection, Gaps *gaps, const char *path, const Entry *entry) {
    const Snapshot *files = inspection->fleet->snapshot;
    const Entry *file = snapshot_find(files, path);
    const Node *object = file && file->kind == ENTRY_FILE ? first_object(inspection->arena, file) : NULL;
    if (!object || is_ingredient(gaps->reach, path))
        return;
    Gap gap = gap_explain(gaps, path);
    if (gap.kind == GAP_BROKEN)
        report_gap(inspection, path, (Location){path, entry == file ? object->line : 0}, gap);
}

static void judge(Inspection *inspection) {
    const Fleet *fleet = inspection->fleet;
    FileChanges written = {0}, unread = {0};
    vec_each (change, &inspection->input->files) {
        if (change.after && has_manifest_name(change.path))
            vec_push(inspection->arena, &written, change);
    }
    if (written.len == 0 || fleet->clusters.len == 0)
        return;
    Reach reach = reach_index(inspection->arena, fleet);
    vec_each (change, &written) {
        if (reach_readers(&reach, change.path)->len == 0)
            vec_push(inspection->arena, &unread, change);
    }
    if (unread.len == 0)
        return;
    Gaps gaps = gaps_prepare(&reach);
    vec_each (change, &unread)
        judge_file(inspection, &gaps, change.path, change.after);
}

const Check never_applied_check = {.judge = judge};
