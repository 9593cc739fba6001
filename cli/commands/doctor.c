#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/lists.h"
#include "cli/range.h"
#include "config/policy.h"
#include "config/repositories.h"
#include "handover/handover.h"
#include "import/import.h"
#include "install/install.h"
#include "install/owner.h"
#include "install/tenants.h"
#include "ledger/pushes.h"
#include "status/clusters.h"
#include "status/diagnose.h"
#include "status/guard.h"
#include "status/near_misses.h"
#include "status/policy.h"
#include "workspace/confinement.h"
#include "workspace/state_file.h"

static const char *const health_names[] = {"ok", "warning", "broken"};

static bool examine_ledger(Invocation *call, Workspace *workspace, Diagnoses *all) {
    Examination exam = {call->arena, all, "ledger"};
    Ledger *ledger = workspace_ledger(workspace, LEDGER_READ, &call->err);
    Landings tips;
    if (!ledger || !ledger_verify(ledger, &call->err) ||
        (ledger_writable(ledger) && !ledger_confirm(ledger, workspace->repo, &call->err)) ||
        !import_cluster_names(workspace, &call->err) ||
        !ledger_tips(call->arena, ledger, &tips, &call->err)) {
        exam_note(&exam, HEALTH_BROKEN, NULL, "%s", error_format(&call->err));
        return false;
    }
    exam_note(&exam, HEALTH_OK, NULL, "format %d, undamaged", ledger_stored_version(ledger));
    if (ledger_stored_version(ledger) < ledger_format_version())
        exam_note(&exam, HEALTH_WARNING, "push, or run `custody install`",
                  "each command that reads it first makes a copy in format %d", ledger_format_version());
    vec_each (tip, &tips)
        if (enforcement_deploys(tip.enforcement) &&
            !str_eq(tip.id, repo_ref(call->arena, workspace->repo, tip.ref)))
            exam_note(&exam, HEALTH_WARNING,
                      "push to it, or run custody-mirrord: either judges everything since that commit",
                      "%s has moved without the hook; its last accepted commit is %.12s", tip.ref,
                      str_or(tip.id, "none"));
    GuardFault loss = guard_ledger_was_lost(call->arena, workspace),
               silence = guard_hook_is_silent(call->arena, workspace);
    if (loss.message)
        exam_note(&exam, HEALTH_BROKEN, loss.fix, "%s", loss.message);
    if (silence.message)
        exam_note(&(Examination){call->arena, all, "hooks"}, HEALTH_BROKEN, silence.fix, "%s",
                  silence.message);
    return true;
}

static Workspace *examine_config(Invocation *call, Diagnoses *all) {
    Examination exam = {call->arena, all, "config"};
    Workspace *workspace = cli_workspace(call);
    if (workspace)
        exam_note(&exam, HEALTH_OK, NULL, "valid, %s",
                  config_only_audits(workspace->config) ? "in audit mode" : "enforcing");
    else
        exam_note(&exam, HEALTH_BROKEN, "correct it: until then the hook refuses every push", "%s",
                  error_format(&call->err));
    return workspace;
}

static void note_failure(Invocation *call, Diagnoses *all, const char *subject) {
    exam_note(&(Examination){call->arena, all, subject}, HEALTH_BROKEN, NULL, "%s", error_format(&call->err));
}

static void examine(Invocation *call, const Workspace *unconfigured, Diagnoses *all) {
    const Repo *repo = unconfigured->repo;
    bool guarded = repo && file_exists(unconfigured->state_dir);
    if (guarded || (repo && !repo->work_dir))
        install_diagnose(call->arena, unconfigured, all);
    Workspace *workspace = examine_config(call, all);
    if (!workspace)
        return;
    guarded = guarded && examine_ledger(call, workspace, all);
    const Fleet *fleet = workspace_fleet(workspace, cli_deployed_revision(call, workspace), &call->err);
    if (fleet)
        clusters_diagnose(call->arena, fleet, all);
    else
        note_failure(call, all, "clusters");
    if (fleet)
        policy_diagnose(call->arena, workspace->config, fleet, all);
    near_misses_diagnose(call->arena, workspace, fleet, all);
    if (guarded) {
        confinement_diagnose(call->arena, all);
        tenants_diagnose(call->arena, workspace, all);
        mirror_diagnose(call->arena, workspace, fleet, all);
        handover_diagnose(call->arena, workspace, fleet, all);
    }
}

static void print_text(Invocation *call, const Diagnoses *all) {
    static const char *const colours[] = {"\033[32m", "\033[33m", "\033[1;31m"};
    bool colour = text_wants_colour(stdout);
    vec_each (one, all) {
        buf_printf(&call->out, "%s%-8s%s %s: %s\n", colour ? colours[one.health] : "",
                   health_names[one.health], colour ? "\033[0m" : "", text_line(call->arena, one.subject),
                   text_line(call->arena, one.message));
        if (one.fix)
            buf_printf(&call->out, "%9sfix: %s\n", "", text_line(call->arena, one.fix));
    }
}

/* Where the results go, for one repository or for all. */
typedef struct {
    json_t *list; /* NULL for text */
    bool broken;
    size_t shown;
} Checkup;

/* `repository` is NULL if there is only one. */
static void show(Invocation *call, Checkup *checkup, const char *repository, const Diagnoses *all) {
    vec_each (one, all) {
        checkup->broken |= one.health == HEALTH_BROKEN;
        if (checkup->list)
            json_array_append_new(checkup->list,
                                  json_pack("{so* ss so so so}", "repository",
                                            repository ? json_text(repository) : NULL, "health",
                                            health_names[one.health], "subject", json_text(one.subject),
                                            "message", json_text(one.message), "fix", json_text(one.fix)));
    }
    if (checkup->list)
        return;
    if (repository)
        buf_printf(&call->out, "%s== %s\n", checkup->shown++ ? "\n" : "", text_line(call->arena, repository));
    print_text(call, all);
    cli_flush(call);
}

/* Examines the directory of -C. Returns false if that is nothing to examine. */
static bool examine_directory(Invocation *call, Diagnoses *all) {
    const char *dir = cli_directory(call);
    /* Root could read a key that the daemon cannot, and would run what the repository's config names. */
    const char *owner = stand_in_for_owner(call->arena, dir);
    if (owner)
        exam_note(&(Examination){call->arena, all, "user"}, HEALTH_OK, NULL,
                  "checking as %s, who owns the repository", owner);
    const Workspace *unconfigured = workspace_open_unconfigured(call->arena, dir, &call->err);
    if (unconfigured)
        examine(call, unconfigured, all);
    else if (repo_exists(dir))
        note_failure(call, all, "repository");
    if (owner)
        act_as_owner_of(call->arena, NULL);
    return unconfigured || repo_exists(dir);
}

static void examine_listed(const Invocation *call, Checkup *checkup, const char *dir) {
    Arena *arena = arena_new(call->arena, "repository");
    Invocation one = {
        .arena = arena, .command = call->command, .out = buf_new(arena), .err = error_in(arena)};
    vec_push(arena, MAP_ENSURE(arena, &one.options, "C", Strings), dir);
    const char *state_dir = path_append(arena, dir, "custody"), *home = str_copy(arena, getenv("HOME"));
    Diagnoses all = {0};
    use_git_config_for(arena, dir);
    /* Not every repository of a forge holds manifests. */
    if (!state_is_installed(state_dir))
        exam_note(&(Examination){arena, &all, "hooks"}, HEALTH_WARNING,
                  str_format(arena, "custody install -C %s", text_shell_word(arena, dir)), "%s",
                  file_exists(state_dir) ? "custody was uninstalled" : "the repository is not guarded");
    else if (!examine_directory(&one, &all))
        note_failure(&one, &all, "repository");
    if (home)
        setenv("HOME", home, 1);
    show(&one, checkup, dir, &all);
    arena_free(arena);
}

static bool examine_all(Invocation *call, Checkup *checkup) {
    Arena *arena = call->arena;
    const Config *config = config_load(arena, NULL, &call->err);
    if (!config)
        return false;
    if (!config->repositories.len)
        return fail(&call->err,
                    "--all-repositories needs `repositories` in %s, as in `repositories: [/srv/git]`",
                    config_server_path());
    Diagnoses server = {0};
    vec_each_ref (pattern, &config->repositories)
        if (!repositories_matching(arena, &(Strings){pattern, 1, 1}).len)
            exam_note(&(Examination){arena, &server, "config"}, HEALTH_WARNING, "correct the path",
                      "`repositories` lists %s, where there is no repository", *pattern);
    show(call, checkup, NULL, &server);
    Strings dirs = repositories_matching(arena, &config->repositories);
    vec_each (dir, &dirs)
        if (!repository_is_wiki(dir))
            examine_listed(call, checkup, dir);
    return true;
}

static int run(Invocation *call) {
    Checkup checkup = {.list = cli_choice(call, "format") ? json_owned(call->arena, json_array()) : NULL};
    Diagnoses own = {0};
    if (!(cli_flag(call, "all-repositories") ? examine_all(call, &checkup) : examine_directory(call, &own)))
        return cli_failed(call);
    show(call, &checkup, NULL, &own);
    if (checkup.list)
        json_print(&call->out, json_incref(checkup.list));
    return checkup.broken ? EXIT_REJECTED : EXIT_DONE;
}

const Command doctor_command = {
    .name = "doctor",
    .summary = "check that custody is set up correctly on the server",
    .description =
        "Checks the hooks, the config, permissions, the disk and the ledger, and names the fix for what is "
        "wrong. It shows which clusters it found and how, tries each mirror's credentials and each "
        "kubeconfig, and compares each mirror with the server. Exits with 1 if something is broken.",
    .example = "custody doctor -C /srv/git/fleet.git\n"
               "custody doctor --all-repositories",
    .options =
        (const Option[]){{"format", "text|json", "how to print the results"}, ALL_REPOSITORIES_OPTION, {0}},
    .run = run,
};
