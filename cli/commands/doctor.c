#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/range.h"
#include "config/policy.h"
#include "handover/handover.h"
#include "import/import.h"
#include "install/install.h"
#include "install/owner.h"
#include "install/tenants.h"
#include "ledger/pushes.h"
#include "status/clusters.h"
#include "status/diagnose.h"
#include "status/policy.h"
#include "workspace/confinement.h"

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
                      "%s was moved around the hook; its last accepted commit is %.12s", tip.ref,
                      str_or(tip.id, "none"));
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

static void print_json(Invocation *call, const Diagnoses *all) {
    json_t *list = json_array();
    vec_each (one, all)
        json_array_append_new(list, json_pack("{ss so so so}", "health", health_names[one.health], "subject",
                                              json_text(one.subject), "message", json_text(one.message),
                                              "fix", json_text(one.fix)));
    json_print(&call->out, list);
}

static int run(Invocation *call) {
    Diagnoses all = {0};
    const char *dir = cli_directory(call);
    /* Root could read a key that the daemon cannot, and would run what the repository's config names. */
    const char *owner = stand_in_for_owner(call->arena, dir);
    if (owner)
        exam_note(&(Examination){call->arena, &all, "user"}, HEALTH_OK, NULL,
                  "checking as %s, who owns the repository", owner);
    const Workspace *unconfigured = workspace_open_unconfigured(call->arena, dir, &call->err);
    if (unconfigured)
        examine(call, unconfigured, &all);
    else if (repo_exists(dir))
        note_failure(call, &all, "repository");
    else
        return cli_failed(call);
    if (owner)
        act_as_owner_of(call->arena, NULL);
    (cli_choice(call, "format") ? print_json : print_text)(call, &all);
    vec_each (one, &all)
        if (one.health == HEALTH_BROKEN)
            return EXIT_REJECTED;
    return EXIT_DONE;
}

const Command doctor_command = {
    .name = "doctor",
    .summary = "check hooks, config, permissions, ledger, credentials and remotes",
    .description =
        "Examines everything that a push depends on, and names the fix for what is wrong. It shows which "
        "cluster roots were found and on what evidence, tries each mirror's credentials and each "
        "kubeconfig, and compares the mirrors' tips. Exits with 1 if something is broken.",
    .example = "custody doctor -C /srv/git/fleet.git",
    .options = (const Option[]){{"format", "text|json", "how to print the results"}, {0}},
    .run = run,
};
