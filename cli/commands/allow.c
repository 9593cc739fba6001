#include <inttypes.h>

#include "base/text.h"
#include "cli/fleets.h"
#include "cli/lists.h"
#include "config/policy.h"
#include "import/import.h"
#include "ledger/grants.h"
#include "ledger/overrides.h"
#include "ledger/pushes.h"
#include "mirror/wake.h"
#include "model/allowance.h"
#include "push/policy.h"

#define DEFAULT_LIFETIME HOURS(24)
#define LONGEST_LIFETIME HOURS(24 * 365)

enum { MOST_RECENT_PUSHES = 100 };

static int list_grants(Invocation *call) {
    bool all = cli_flag(call, "all");
    ListFilter filter = {.open_at = all ? NULL : time_format(call->arena, clock_now())};
    return cli_print_list(call, LIST_GRANTS, &filter, all ? "nothing was ever granted" : "no grant is open");
}

static int revoke_grant(Invocation *call, const char *text) {
    int64_t number;
    if (call->args.len || !str_to_int(text, &number))
        return cli_refuse(call, "--revoke takes only a number from the GRANT column of `custody allow`");
    Workspace *workspace = cli_guarded(call, LEDGER_WRITE);
    if (!workspace || !ledger_revoke(workspace->ledger, number, cli_user(call), clock_now(), &call->err))
        return cli_failed(call);
    mirror_wake(workspace);
    buf_printf(&call->out, "revoked grant %" PRId64 "\n", number);
    return EXIT_DONE;
}

/* No push is at hand to show that a grant matches nothing, so a bare name is caught here. */
static bool is_allowance(Invocation *call, const char *text) {
    Allowance allowance;
    ObjectName name;
    if (!allowance_parse(call->arena, text, VIA_GRANT, &allowance, &call->err))
        return false;
    const Workspace *workspace = allowance.check ? cli_workspace(call) : NULL;
    if (allowance.check &&
        (!workspace || !config_has_rule(call->arena, workspace->config, allowance.check, &call->err)))
        return false;
    bool may_be_file =
        !allowance.subject || strpbrk(allowance.subject, "./") || str_eq(allowance.subject, "Kptfile");
    return may_be_file || object_name_parse(call->arena, allowance.subject, &name, &call->err);
}

static bool read_terms(Invocation *call, Grant *grant) {
    const char *text = cli_option(call, "expires");
    Millis lifetime = DEFAULT_LIFETIME, now = clock_now();
    if (text && (!duration_parse(text, &lifetime) || lifetime <= 0 || lifetime > LONGEST_LIFETIME))
        return fail(&call->err, "--expires takes a duration of up to a year, such as 30m, 4h or 7d, not '%s'",
                    text);
    *grant = (Grant){.granted_by = cli_user(call),
                     .pusher = cli_option(call, "pusher"),
                     .reason = str_or(cli_option(call, "reason"), NULL),
                     .time = now,
                     .expires = now + lifetime};
    vec_each (argument, &call->args)
        if (!is_allowance(call, argument))
            return false;
    return true;
}

/* An error of the grant's rule for each live object, and for each file of one. */
static Findings errors_on_live_objects(Invocation *call, const Fleet *fleet, const Allowance *grant) {
    Findings errors = {0};
    vec_each (cluster, &fleet->clusters)
        vec_each (owner, &cluster->owners)
            vec_each (object, &owner->inventory->objects)
                vec_push(call->arena, &errors,
                         (Finding){.rule = grant->rule,
                                   .check = grant->check,
                                   .severity = SEVERITY_ERROR,
                                   .cluster = owner->target,
                                   .object = &object->id,
                                   .at = object->at});
    return errors;
}

/* The errors of recent pushes show best what it is meant for. */
static void warn_if_useless(Invocation *call, Workspace *workspace, Allowance grant) {
    Verdict verdict = {.findings = ledger_recent_errors(call->arena, workspace->ledger, MOST_RECENT_PUSHES)};
    vec_push(call->arena, &verdict.allowances, grant);
    ledger_translate_allowances(call->arena, workspace->ledger, &verdict, &call->err);
    grant = verdict.allowances.items[0];
    const Fleet *fleet =
        allowance_matches_an_error(&grant, &verdict.findings) ? NULL : cli_fleet(call, workspace);
    if (fleet)
        verdict.findings = errors_on_live_objects(call, fleet, &grant);
    Strings clusters = allowance_clusters(call->arena, &grant, &verdict.findings);
    bool is_file = fleet && grant.subject && !grant.cluster && snapshot_find(fleet->snapshot, grant.subject);
    if (!allowance_matches_an_error(&grant, &verdict.findings) && !is_file &&
        (grant.subject || grant.cluster))
        cli_say(call,
                "warning: %s matches no error of a recent push, and nothing that is deployed; check its %s",
                grant.text, grant.cluster ? "spelling and its cluster" : "spelling");
    else if (!grant.cluster && clusters.len > 1 && (grant.subject || !fleet))
        cli_say(
            call,
            "warning: %s matches in several clusters (%s), and allows nothing in a push that has the error "
            "in more than one; add @CLUSTER, or @* for all",
            grant.text, str_join(call->arena, &clusters, ", "));
}

/* Records all of the grants, or none. */
static int grant_all(Invocation *call) {
    Grant grant;
    Workspace *workspace = read_terms(call, &grant) ? cli_guarded(call, LEDGER_WRITE) : NULL;
    if (!workspace || !ledger_confirm(workspace->ledger, workspace->repo, &call->err) ||
        !import_cluster_names(workspace, &call->err))
        return cli_failed(call);
    if (workspace->config->policy.require_reason && !grant.reason)
        return cli_refuse(call, "the policy requires a reason; add --reason TEXT");
    Allowances parsed = {0};
    Buf granted = buf_new(call->arena);
    ledger_begin(workspace->ledger);
    vec_each (argument, &call->args) {
        Allowance allowance;
        grant.allowance = argument;
        grant.cluster = allowance_parse(call->arena, argument, VIA_GRANT, &allowance, &call->err)
                            ? allowance.cluster
                            : NULL;
        vec_push(call->arena, &parsed, allowance);
        int64_t number = ledger_grant(workspace->ledger, &grant, &call->err);
        buf_printf(&granted, "grant %" PRId64 " allows %s for one push by %s until %s\n", number,
                   text_line(call->arena, argument), text_line(call->arena, str_or(grant.pusher, "anyone")),
                   time_format(call->arena, grant.expires));
    }
    if (!ledger_commit(workspace->ledger, &call->err))
        return cli_failed(call);
    mirror_wake(workspace);
    buf_add_str(&call->out, granted.data);
    cli_flush(call);
    if (!grant.reason && policy_may_require_reason(call->arena, workspace->config))
        cli_say(call, "warning: a cluster's policy requires a reason; without --reason TEXT a grant allows "
                      "nothing there, and turns no status green");
    vec_each (allowance, &parsed)
        warn_if_useless(call, workspace, allowance);
    return EXIT_DONE;
}

static int run(Invocation *call) {
    if (cli_option(call, "revoke"))
        return revoke_grant(call, cli_option(call, "revoke"));
    if (call->args.len)
        return grant_all(call);
    if (cli_option(call, "expires") || cli_option(call, "pusher") || cli_option(call, "reason"))
        return cli_refuse(call, "name what to allow, as RULE[:OBJECT][@CLUSTER]");
    return list_grants(call);
}

const Command allow_command = {
    .name = "allow",
    .summary = "let a later push pass in spite of an error, or list such grants",
    .arguments = "[RULE[:OBJECT][@CLUSTER]...]",
    .max_args = SIZE_MAX,
    .description = "Grants an allowance on the server, for a push that cannot carry `-o custody.allow=...`, "
                   "such as one from a merge button. The first push that needs the grant and lands on a "
                   "deploy branch uses it up. With no argument, lists the grants that are open.",
    .example = "custody allow stateful-delete:PersistentVolumeClaim/media/cache --reason \"no longer used\"\n"
               "custody allow --revoke 3",
    .options =
        (const Option[]){
            {"expires", "DURATION", "how long it stays open (default 24h)"},
            {"pusher", "NAME", "who may use it (default anyone)"},
            {"reason", "TEXT", "why, for the record"},
            {"revoke", "GRANT", "close an open grant, by its number"},
            {"all", NULL, "also list spent, revoked and expired grants"},
            FORMAT_OPTION,
            {0},
        },
    .run = run,
};
