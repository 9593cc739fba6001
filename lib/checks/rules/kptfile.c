/* kptfile: kpt would refuse a package, or its dependencies are not what it declares. */
#include "kpt/kptfile.h"

#include "base/path.h"
#include "checks/check.h"

static void check_file(Arena *arena, const Snapshot *tree, const char *path, bool in_package,
                       KptProblems *problems) {
    function_configs_check(arena, tree, path, problems);
    if (!in_package)
        return;
    int line = package_reads(GENERATION_V1, path_base(path)) ? conflict_line(arena, tree, path) : 0;
    if (line)
        vec_push(arena, problems,
                 (KptProblem){{path, line},
                              true,
                              "a merge conflict is not resolved",
                              "keep one side, and remove the conflict markers"});
    if (str_ends(path, ".rej") && snapshot_find(tree, path))
        vec_push(arena, problems,
                 (KptProblem){{path, 1},
                              false,
                              "a merge has left behind a patch that it could not apply",
                              "apply it by hand, and remove the file"});
}

static void inspect_fleet(Inspection *inspection) {
    Arena *arena = inspection->arena;
    const Snapshot *tree = inspection->fleet->snapshot;
    KptProblems problems = {0};
    Map checked = {0};
    vec_each (file, &inspection->input->plan->files) {
        Strings packages = packages_above(arena, tree, file.path);
        check_file(arena, tree, file.path, packages.len > 0, &problems);
        vec_each (dir, &packages)
            if (map_add(arena, &checked, dir, NULL))
                package_check(arena, tree, dir, &problems);
    }
    vec_each (problem, &problems)
        report_finding(inspection,
                       (Finding){.rule = RULE_KPTFILE,
                                 .severity = problem.refused ? SEVERITY_ERROR : SEVERITY_WARNING,
                                 .key = str_format(arena, "%s\n%s", problem.at.file, problem.message),
                                 .at = problem.at,
                                 .message = problem.message,
                                 .fix = problem.fix});
}

const Check kptfile_check = {.inspect_fleet = inspect_fleet};
