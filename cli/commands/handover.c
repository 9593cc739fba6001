#include <unistd.h>

#include "base/text.h"
#include "cli/lists.h"
#include "cli/range.h"
#include "handover/runbook.h"

enum { POLL_SECONDS = 2 };

static void print_step(Invocation *call, const char *verb, const char *what) {
    buf_printf(&call->out, "%s %s\n", verb, text_line(call->arena, what));
    cli_flush(call);
}

static void print_suspended(Invocation *call, const char *verb, const Runbook *runbook) {
    vec_each (owner, &runbook->held)
        print_step(call, verb, owner);
}

static void print_resumed(Invocation *call, const char *verb, const Runbook *runbook) {
    vec_each (owner, &runbook->held)
        print_step(call, runbook_shares(runbook, owner) ? "another hand-over still holds" : verb, owner);
}

static void print_relabel(Invocation *call, const char *verb, const Runbook *runbook, const char *owner) {
    print_step(call, verb,
               str_format(call->arena, "%s to %s", identity_format(call->arena, runbook->id), owner));
}

static int abort_handover(Invocation *call, Runbook *runbook, const char *revision) {
    bool dry_run = cli_flag(call, "dry-run");
    if (!runbook_may_abort(runbook, revision, &call->err) ||
        (!dry_run && !runbook_abort(runbook, &call->err)))
        return cli_failed(call);
    print_relabel(call, dry_run ? "would relabel" : "relabelled", runbook, runbook->from);
    print_resumed(call, dry_run ? "would resume" : "resumed", runbook);
    return EXIT_DONE;
}

static int print_dry_run(Invocation *call, const Runbook *runbook) {
    print_suspended(call, "would suspend", runbook);
    print_relabel(call, "would relabel", runbook, runbook->to);
    print_step(call, "would wait for the commit that moves it from", runbook->from);
    print_resumed(call, "would resume", runbook);
    return EXIT_DONE;
}

/* A cluster that stops answering is waited for too: leaving would leave the owners suspended. */
static int wait_and_finish(Invocation *call, Runbook *runbook, Millis timeout) {
    Millis deadline = clock_monotonic() + timeout;
    for (const char *said = NULL;; sleep(POLL_SECONDS)) {
        const char *waits_for;
        if (!runbook_try_finish(runbook, &waits_for, &call->err))
            waits_for = error_format(&call->err);
        if (!waits_for)
            break;
        if (!str_eq(waits_for, said))
            cli_say(call, "waiting: %s", waits_for);
        said = waits_for;
        if (clock_monotonic() >= deadline) {
            cli_say(call, "not finished, and still suspended: run this again to go on, or with --abort");
            return EXIT_REJECTED;
        }
    }
    print_resumed(call, "resumed", runbook);
    return EXIT_DONE;
}

static int hand_over(Invocation *call, Runbook *runbook, Millis timeout) {
    if (!runbook_begin(runbook, cli_user(call), &call->err))
        return cli_failed(call);
    if (!runbook->releasing) {
        print_suspended(call, "suspended", runbook);
        print_relabel(call, "relabelled", runbook, runbook->to);
        cli_say(call, "push the move now; if it is refused, add -o custody.allow=unsafe-move:%s",
                identity_format(call->arena, runbook->id));
    }
    return wait_and_finish(call, runbook, timeout);
}

static int run(Invocation *call) {
    bool aborting = cli_flag(call, "abort");
    RunbookRequest request = {.object = call->args.items[0],
                              .to = aborting ? NULL : cli_option(call, "to"),
                              .cluster = cli_option(call, "cluster")};
    Millis timeout;
    if (!aborting && !request.to)
        return cli_refuse(call, "handover needs --to OWNER, or --abort");
    if (!duration_parse(str_or(cli_option(call, "timeout"), "1h"), &timeout))
        return cli_refuse(call, "--timeout takes a duration such as 90s or 10m");

    Workspace *workspace = cli_guarded(call, cli_flag(call, "dry-run") ? LEDGER_READ : LEDGER_WRITE);
    if (!workspace)
        return cli_failed(call);
    request.cluster = request.cluster ? cli_current_cluster(call, workspace) : NULL;
    request.revision = cli_deployed_revision(call, workspace);
    Runbook *runbook = runbook_open(call->arena, workspace, request, &call->err);
    if (!runbook)
        return cli_failed(call);
    if (aborting)
        return abort_handover(call, runbook, request.revision);
    return cli_flag(call, "dry-run") ? print_dry_run(call, runbook) : hand_over(call, runbook, timeout);
}

const Command handover_command = {
    .name = "handover",
    .summary = "move an object to another Kustomization in a running cluster",
    .arguments = "OBJECT --to OWNER",
    .min_args = 1,
    .max_args = 1,
    .description =
        "Suspends both Kustomizations, gives the live object the new owner's labels, waits until Flux "
        "has fetched the commit that moves it, and resumes the ones that it suspended. If it is "
        "interrupted, run it again. It needs the cluster's kubeconfig in the config. If that cluster also "
        "reads a mirror, you need none of this: just push the move.",
    .example = "custody handover HelmRelease/assistant/influxdb --to flux-system/infra",
    .options =
        (const Option[]){
            {"to", "OWNER", "the Kustomization that takes the object, as NAMESPACE/NAME"},
            {"cluster", "NAME", "the cluster, where several have the object"},
            {"dry-run", NULL, "check everything, print the steps, and change nothing"},
            {"abort", NULL, "restore the labels and resume"},
            {"timeout", "DURATION", "how long to wait for the commit (default 1h)"},
            {0},
        },
    .run = run,
};
