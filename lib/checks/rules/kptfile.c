/* kptfile: kpt would refuse a package, or its dependencies are not what it declares. */
#include "kpt/kptfile.h"

#include "base/path.h"
#include "checks/check.h"

static void check_file(Arena *arena, const Snapshot *tree, const char *path, bool in_package, Flaws *flaws) {
    function_configs_check(arena, tree, path, flaws);
    if (!in_package)
        return;
    int line = package_reads(GENERATION_V1, path_base(path)) ? conflict_line(arena, tree, path) : 0;
    if (line)
        vec_push(arena, flaws,
                 (Flaw){{path, line},
                        true,
                        "a merge conflict is not resolved",
                        "keep one side, and remove the conflict markers"});
    if (str_ends(path, ".rej") && snapshot_find(tree, path))
        vec_push(arena, flaws,
                 (Flaw){{path, 1},
                        false,
                        "a merge has left behind a patch that it could not apply",
                        "apply it by hand, and remove the file"});
}

static void inspect_fleet(Inspection *inspection) {
    Arena *arena = inspection->arena;
    const Snapshot *tree = inspection->fleet->snapshot;
    Flaws flaws = {0};
    Map checked = {0};
    vec_each (file, &inspection->input->plan->files) {
        Strings packages = packages_above(arena, tree, file.path);
        check_file(arena, tree, file.path, packages.len > 0, &flaws);
        vec_each (dir, &packages)
            if (map_add(arena, &checked, dir, NULL))
                package_check(arena, tree, dir, &flaws);
    }
    vec_each (flaw, &flaws)
        report_finding(inspection, (Finding){.rule = RULE_KPTFILE,
                                             .severity = flaw.refused ? SEVERITY_ERROR : SEVERITY_WARNING,
                                             .key = str_format(arena, "%s\n%s", flaw.at.file, flaw.message),
                                             .at = flaw.at,
                                             .message = flaw.message,
                                             .fix = flaw.fix});
}

const Check kptfile_check = {.inspect_fleet = inspect_fleet};
