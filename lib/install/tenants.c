#include "install/tenants.h"

#include "base/file.h"
#include "base/text.h"
#include "install/scripts.h"
#include "workspace/tenancy.h"

static Diagnosis diagnose_source(Arena *arena, const Workspace *fleet, const Workspace *tenant) {
    const char *dir = tenant->repo->git_dir;
    Strings steps = {0};
    if (!file_exists(workspace_state_file(tenant, INSTALLED_MARK)))
        vec_push(arena, &steps,
                 str_format(arena, "run `custody install -C %s`", text_shell_word(arena, dir)));
    if (!tenancy_is_named(tenant, fleet->repo))
        vec_push(arena, &steps,
                 str_format(arena, "add `read_by: [%s]` to %s", fleet->repo->git_dir,
                            workspace_state_file(tenant, "config.yaml")));
    if (steps.len == 0)
        return (Diagnosis){HEALTH_OK, "sources",
                           str_format(arena, "pushes to %s are judged against this fleet", dir), NULL};
    return (Diagnosis){HEALTH_WARNING, "sources",
                       str_format(arena, "pushes to %s are not judged against this fleet", dir),
                       str_join(arena, &steps, ", and ")};
}

static Diagnosis diagnose_reader(Arena *arena, const Workspace *tenant, const Workspace *fleet) {
    const char *dir = fleet->repo->git_dir;
    if (tenancy_listing(fleet, tenant->repo))
        return (Diagnosis){HEALTH_OK, "read_by", str_format(arena, "pushes are judged against %s", dir),
                           NULL};
    return (Diagnosis){HEALTH_WARNING, "read_by",
                       str_format(arena, "pushes are not judged against %s, which does not read them", dir),
                       str_format(arena, "if it should, list %s under `sources` in %s", tenant->repo->git_dir,
                                  workspace_state_file(fleet, "config.yaml"))};
}

static void diagnose_link(Arena *arena, const Workspace *workspace, const char *path, bool is_source,
                          Diagnoses *diagnoses) {
    Arena *scratch = arena_new(arena, "other repository");
    Error err = error_in(arena);
    const Workspace *other = workspace_open_other(scratch, path, &err);
    if (!other)
        vec_push(arena, diagnoses,
                 (Diagnosis){is_source ? HEALTH_WARNING : HEALTH_BROKEN, is_source ? "sources" : "read_by",
                             error_format(&err), "correct that, or the path in this repository's config"});
    else if (!str_eq(other->repo->git_dir, workspace->repo->git_dir))
        vec_push(arena, diagnoses, (is_source ? diagnose_source : diagnose_reader)(arena, workspace, other));
    arena_free(scratch);
}

void tenants_diagnose(Arena *arena, const Workspace *workspace, Diagnoses *diagnoses) {
    vec_each (source, &workspace->config->sources)
        diagnose_link(arena, workspace, source.path, true, diagnoses);
    vec_each (path, &workspace->config->read_by)
        diagnose_link(arena, workspace, path, false, diagnoses);
}
