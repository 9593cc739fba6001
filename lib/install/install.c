#include "install/install.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "charts/fetch.h"
#include "git/sharing.h"
#include "import/import.h"
#include "install/owner.h"
#include "install/scripts.h"
#include "install/tenants.h"
#include "ledger/pushes.h"
#include "mirror/wake.h"
#include "report/wrap.h"
#include "status/clusters.h"
#include "status/guard.h"
#include "status/near_misses.h"
#include "timeline/range.h"

static const char first_config[] =
    "# custody needs no config for a usual repository; `man 5 custody.yaml` has every key.\n"
    "#\n"
    "# policy:\n"
    "#   mode: audit       # record and warn, never reject\n"
    "#   settle: 10m       # how long Flux or Argo CD may take to apply a commit\n"
    "# mirrors:\n"
    "#   - name: github\n"
    "#     url: ssh://git@github.com/acme/fleet.git\n"
    "#     credentials:\n"
    "#       ssh_key: /etc/custody/mirror-key\n"
    "#       known_hosts: /etc/custody/known_hosts\n";

static const char *find_hook_program(Arena *arena, Error *err) {
    const char *program = process_sibling(arena, "custody-hook");
    if (access(program, X_OK) == 0 && !strchr(program, '\n'))
        return program;
    error_set(err, ERROR_SYSTEM, NOWHERE, "cannot run %s, which has to lie beside custody: %s", program,
              strerror(errno));
    return NULL;
}

static bool make_state(Workspace *workspace, Error *err) {
    struct stat git_dir;
    if (stat(workspace->repo->git_dir, &git_dir))
        return fail(err, "cannot read %s: %s", workspace->repo->git_dir, strerror(errno));
    mode_t mode = (git_dir.st_mode & 02775) | (repo_is_shared(workspace->repo) ? 02070 : 0);
    if (mkdir(workspace->state_dir, mode) == 0 ? chmod(workspace->state_dir, mode) != 0 : errno != EEXIST)
        return fail(err, "cannot make %s: %s", workspace->state_dir, strerror(errno));
    const char *config = workspace_state_file(workspace, "config.yaml");
    return (file_exists(config) || file_write(config, bytes_of(first_config), mode & 0664, err)) &&
           import_baseline(workspace, stderr, err);
}

/* The file INSTALLED_MARK keeps the earlier setting, for uninstall. */
static bool turn_on(Workspace *workspace, Error *err) {
    const char *mark = workspace_state_file(workspace, INSTALLED_MARK);
    const char *before = repo_setting(workspace->repo, PUSH_OPTIONS_SETTING);
    return (file_exists(mark) || file_write(mark, bytes_of(str_or(before, "")), 0644, err)) &&
           (str_eq(before, "true") || repo_set(workspace->repo, PUSH_OPTIONS_SETTING, "true", err));
}

static bool name_host(const Workspace *workspace, const char *host, Error *err) {
    const char *path = workspace_state_file(workspace, HOST_FILE);
    if (str_eq(host, "auto"))
        return unlink(path) == 0 || errno == ENOENT ||
               fail(err, "cannot remove %s: %s", path, strerror(errno));
    return !host || file_write(path, bytes_of(str_format(workspace->arena, "%s\n", host)), 0644, err);
}

/* After a repair, refs that moved earlier no longer show that the hook does not run. */
static bool add_scripts(const Workspace *workspace, const HookDir *hooks, const char *program, Strings *kept,
                        Error *err) {
    Arena *arena = workspace->arena;
    const Repo *repo = workspace->repo;
    HookDir spare = hook_dir_within(arena, repo, !hooks->drop_in);
    bool had_own = scripts_are_in_place(arena, hooks), had_spare = scripts_are_in_place(arena, &spare);
    act_as_owner_of(arena, hooks->dir);
    bool done = scripts_add(arena, repo, hooks, program, kept, err);
    act_as_owner_of(arena, spare.dir);
    done = done && scripts_set_spares(arena, repo, hooks, program, kept, err);
    act_as_owner_of(arena, repo->git_dir);
    if (done && (!had_own || (!had_spare && scripts_are_in_place(arena, &spare))))
        state_file_touch(workspace->state_dir, HOOK_RAN_FILE);
    return done;
}

static bool turn_off(Workspace *workspace, Error *err) {
    const char *mark = workspace_state_file(workspace, INSTALLED_MARK);
    Bytes before;
    if (!file_exists(mark))
        return true;
    return file_read(workspace->arena, mark, &before, err) &&
           (str_eq(before.data, "true") ||
            repo_set(workspace->repo, PUSH_OPTIONS_SETTING, before.len ? before.data : NULL, err)) &&
           (unlink(mark) == 0 || fail(err, "cannot remove %s: %s", mark, strerror(errno)));
}

/* So that the first push is as quick as the rest. */
static void tell_of_clusters(Buf *out, const Fleet *fleet) {
    Diagnoses shares = {0};
    vec_each (cluster, &fleet->clusters)
        if (owner_is_applied(cluster->roots.items[0]))
            cluster_diagnose_share(out->arena, fleet, cluster, &shares);
    vec_each (one, &shares) {
        wrap_add(out, one.health == HEALTH_OK ? "  " : "  But ",
                 one.health == HEALTH_OK ? str_format(out->arena, "In %s, %s.", one.subject, one.message)
                                         : one.message);
        if (one.fix)
            wrap_add(out, one.health == HEALTH_OK ? "    To see more: " : "  fix: ", one.fix);
    }
}

/* Renders the main branches, which fills the cache, and says how much of each cluster is seen. What
 * charts.allow lacks goes to `advice`. */
static void look_at_clusters(Buf *out, Buf *advice, Workspace *workspace) {
    Arena *arena = arena_new(workspace->arena, "warm-up");
    Error ignored = error_in(arena);
    Workspace *fresh = workspace_open(arena, workspace->dir, &ignored);
    if (fresh) {
        cache_start_filling(fresh->cache);
        Strings branches = workspace_main_branches(fresh);
        vec_each (branch, &branches) {
            const char *tip = repo_ref(arena, fresh->repo, branch);
            const Plan *plan = judge_plan(arena, fresh, branch, tip, tip, &ignored);
            if (plan)
                tell_of_clusters(out, plan->after);
        }
        cache_save(fresh->cache);
        charts_print_prefixes_needed(advice, fresh->charts);
    }
    arena_free(arena);
}

static bool is_repository(const Workspace *workspace, Error *err) {
    return workspace->repo ||
           fail(err, "%s is no git repository; --all takes every repository below a directory",
                workspace->dir);
}

/* A second install does not accept refs that moved without the hook. The next pusher would be judged for
 * those commits, so the admin is told. */
static void tell_of_bypasses(Buf *out, Workspace *workspace) {
    Arena *arena = workspace->arena;
    Landings tips = {0};
    ledger_tips(arena, workspace->ledger, &tips, &(Error){.arena = arena});
    vec_each (tip, &tips) {
        const char *id = repo_ref(arena, workspace->repo, tip.ref);
        if (enforcement_deploys(tip.enforcement) && tip.id && id && !str_eq(id, tip.id))
            buf_printf(out,
                       "  %s has moved without the hook. Its next push is judged together with those\n"
                       "  commits; `custody check %.12s..%.12s` shows what they do.\n",
                       text_line(arena, tip.ref), tip.id, id);
    }
}

static void tell_of(Buf *out, const Diagnoses *diagnoses, Health from) {
    vec_each (one, diagnoses)
        if (one.health >= from) {
            wrap_add(out, "  But ", one.message);
            buf_printf(out, "  fix: %s\n", text_line(out->arena, one.fix));
        }
}

static void tell_of_faults(Buf *out, const Workspace *workspace) {
    Diagnoses own = {0}, links = {0};
    install_diagnose(workspace->arena, workspace, &own);
    tell_of(out, &own, HEALTH_BROKEN);
    tenants_diagnose(workspace->arena, workspace, &links);
    near_misses_diagnose(workspace->arena, workspace, NULL, &links);
    tell_of(out, &links, HEALTH_WARNING);
}

static void describe(Buf *out, Workspace *workspace, const HookDir *hooks, const Strings *kept) {
    Arena *arena = workspace->arena;
    buf_printf(out, "Guarding %s (%s).\n", text_line(arena, workspace->repo->git_dir), hooks->host);
    if (kept->len)
        buf_printf(out, "  Your own %s still run%s first, from %s.before-custody.\n",
                   str_join(arena, kept, " and "), kept->len == 1 ? "s" : "", text_line(arena, hooks->dir));
    buf_printf(out, "  Config and ledger: %s\n", text_line(arena, workspace->state_dir));
    if (workspace->repo->work_dir)
        buf_add_str(
            out, "  Only pushes into this clone are judged, not those from it: see the pre-push recipe.\n");
    GuardFault loss = guard_ledger_was_lost(arena, workspace);
    if (loss.message && unlink(workspace_state_file(workspace, LEDGER_LOST_FILE)) == 0)
        wrap_add(out, "  Noted: ", loss.message);
    tell_of_faults(out, workspace);
    tell_of_bypasses(out, workspace);
}

bool install_repository(Workspace *workspace, InstallOptions options, Buf *out, Error *err) {
    Arena *arena = workspace->arena;
    const char *program = is_repository(workspace, err) ? find_hook_program(arena, err) : NULL;
    if (!program)
        return false;
    const Repo *repo = workspace->repo;
    Strings kept = {0};
    ImportSummary summary = {0};

    act_as_owner_of(arena, repo->git_dir);
    bool done =
        make_state(workspace, err) && name_host(workspace, options.host, err) && turn_on(workspace, err);
    HookDir hooks = hook_dir_of(arena, repo);
    done = done && add_scripts(workspace, &hooks, program, &kept, err);
    act_as_owner_of(arena, NULL);
    if (done)
        describe(out, workspace, &hooks, &kept);
    /* The hooks are in place before the import starts, which may take minutes. */
    act_as_owner_of(arena, repo->git_dir);
    done = done && (!options.import || import_history(workspace, stderr, &summary, err));
    done = done && import_cluster_names(workspace, err);
    workspace_forget(workspace);
    Buf advice = buf_new(arena);
    if (done)
        look_at_clusters(out, &advice, workspace);
    act_as_owner_of(arena, NULL);
    if (done)
        import_summary_print(out, &summary);
    if (advice.len)
        buf_printf(out, "\n%s", advice.data);
    return done;
}

bool uninstall_repository(Workspace *workspace, Buf *out, Error *err) {
    if (!is_repository(workspace, err))
        return false;
    Arena *arena = workspace->arena;
    const Repo *repo = workspace->repo;
    HookDir hooks = hook_dir_of(arena, repo);
    act_as_owner_of(arena, hooks.dir);
    bool done = scripts_remove(arena, repo, &hooks, err);
    act_as_owner_of(arena, repo->git_dir);
    done = done && scripts_set_spares(arena, repo, &hooks, NULL, NULL, err) && turn_off(workspace, err);
    mirror_wake(workspace);
    act_as_owner_of(arena, NULL);
    if (done && file_exists(workspace->state_dir))
        buf_printf(out, "No longer guarding %s. Config and ledger stay in %s.\n",
                   text_line(arena, repo->git_dir), text_line(arena, workspace->state_dir));
    else if (done)
        buf_printf(out, "%s was not guarded.\n", text_line(arena, repo->git_dir));
    return done;
}
