#include "jobs/statuses.h"

#include "base/text.h"
#include "config/web.h"
#include "jobs/comments.h"
#include "ledger/announcements.h"
#include "ledger/clusters.h"
#include "ledger/grants.h"
#include "ledger/overrides.h"
#include "push/policy.h"

enum { DESCRIPTION_BYTES = 250 };

typedef struct {
    Landing tip;
    const char *state;
    const char *description;
    const char *digest; /* of all that is posted */
} CommitStatus;

typedef VEC(CommitStatus) CommitStatuses;

typedef struct {
    Arena *arena;
    const Workspace *workspace;
    MirrorStates mirrors;
    Allowances grants;
} StatusSources;

static const char *shortened(Arena *arena, const char *text) {
    size_t len = DESCRIPTION_BYTES;
    if (strlen(text) <= len)
        return text;
    while ((text[len] & 0xc0) == 0x80)
        len--;
    return str_format(arena, "%.*s...", (int)len, text);
}

/* "held from the mirror hub; ", or "". */
static const char *hold_of(const StatusSources *sources, const Landing *tip) {
    vec_each_ref (mirror, &sources->mirrors)
        vec_each_ref (ref, &mirror->refs)
            if (ref->tip.push == tip->push && ref->condition == CONDITION_HELD)
                return str_format(sources->arena, "held from the mirror %s; ", mirror->config->name);
    return "";
}

/* What a merge would make of the open grants. */
static void spend_grants(const StatusSources *sources, Findings *findings, Strings *credits) {
    vec_each_ref (grant, &sources->grants)
        if ((grant->reason || !policy_may_require_reason(sources->arena, sources->workspace->config)) &&
            policy_spend(sources->arena, grant, findings))
            strings_add(sources->arena, credits, allowance_credit(sources->arena, grant));
}

/* The first error that blocks, or else the first finding. */
static const char *first_finding(Arena *arena, const Findings *findings) {
    const Finding *first = findings->items;
    vec_each_ref (finding, findings)
        if (finding_blocks(finding) && !finding_blocks(first))
            first = finding;
    const char *place = location_format(arena, first->at);
    return str_format(arena, "[%s] %s%s%s%s", finding_rule(first), first->message, *place ? " (" : "", place,
                      *place ? ")" : "");
}

static const char *describe(Arena *arena, const Verdict *verdict, const Strings *credits) {
    Tally tally = verdict_tally(verdict);
    if (verdict->findings.len == 0)
        return "no findings";
    Buf text = buf_new(arena);
    buf_printf(&text, "%zu error%s, ", tally.errors, plural(tally.errors));
    if (tally.allowed)
        buf_printf(&text, "%zu allowed (%s), ", tally.allowed, str_join(arena, credits, "; "));
    if (tally.audited)
        buf_printf(&text, "%zu in audit mode, ", tally.audited);
    buf_printf(&text, "%zu warning%s: %s", tally.warnings, plural(tally.warnings),
               first_finding(arena, &verdict->findings));
    return text.data;
}

/* Warnings pass, as they would in the hook: Gitea's own `warning` state blocks a merge. */
static CommitStatus status_of(const StatusSources *sources, const Landing *tip) {
    Arena *arena = sources->arena;
    Strings credits = {0};
    Verdict verdict = {
        .findings = ledger_findings(arena, sources->workspace->ledger, tip->push, clock_now(), &credits)};
    if (tip->enforcement == REF_ADVISED)
        spend_grants(sources, &verdict.findings, &credits);
    const char *text = str_concat(arena, WORDS(hold_of(sources, tip), describe(arena, &verdict, &credits)));
    const char *state = verdict_tally(&verdict).errors ? "failure" : "success";
    if (tip->enforcement == REF_ADVISED && !tip->base && verdict.findings.len == 0) {
        state = "pending";
        text = "not compared with a deploy branch: it came in a push of many refs, or shares no history with "
               "one";
    }
    CommitStatus status = {*tip, state, shortened(arena, text_line(arena, text)), NULL};
    status.digest =
        digest_hex(arena, digest_of(bytes_of(str_format(arena, "%lld %s", (long long)tip->push, text))));
    return status;
}

/* A ledger of format 1 notes only that a push's status was posted. That stands until a grant may bear on it.
 */
static bool is_posted(const StatusSources *sources, const CommitStatus *status) {
    Ledger *ledger = sources->workspace->ledger;
    const char *last = forge_post_last(sources->arena, ledger, status->tip.ref);
    return last ? str_eq(last, status->digest)
                : sources->grants.len == 0 &&
                      announcement_was_made(ledger, CHANNEL_STATUS, status->tip.ref, status->tip.push);
}

static bool statuses_owed(Arena *arena, const Workspace *workspace, CommitStatuses *owed, Error *err) {
    StatusSources sources = {.arena = arena, .workspace = workspace};
    Landings tips;
    Verdict offered = {0};
    *owed = (CommitStatuses){0};
    if (!ledger_tips(arena, workspace->ledger, &tips, err) ||
        !mirror_states(arena, workspace, &sources.mirrors, err) ||
        !ledger_grants(arena, workspace->ledger, ANY_PUSHER, clock_now(), &offered.allowances, err) ||
        !ledger_translate_allowances(arena, workspace->ledger, &offered, err))
        return false;
    sources.grants = offered.allowances;
    vec_each_ref (tip, &tips) {
        if (!tip->id || !ref_is_branch(tip->ref) || tip->origin == ORIGIN_IMPORT)
            continue;
        CommitStatus status = status_of(&sources, tip);
        if (!is_posted(&sources, &status))
            vec_push(arena, owed, status);
    }
    return ledger_ok(workspace->ledger, err);
}

bool forge_is_owed(Arena *arena, const Workspace *workspace, bool *owed, Error *err) {
    CommitStatuses statuses = {0};
    *owed = false;
    if (!workspace->config->daemon->gitea)
        return true;
    if (!statuses_owed(arena, workspace, &statuses, err))
        return false;
    *owed = statuses.len > 0 || comments_are_owed(arena, workspace);
    return ledger_ok(workspace->ledger, err);
}

static bool post_status(const Gitea *gitea, const CommitStatus *status) {
    JobRun *run = gitea->run;
    const Workspace *workspace = run->workspace;
    const Landing *tip = &status->tip;
    json_t *body =
        json_pack("{ss ss so ss*}", "context", "custody", "state", status->state, "description",
                  json_text(status->description), "target_url",
                  web_push_url(run->arena, workspace->config, workspace->repo->git_dir, tip->push));
    if (!gitea_call(gitea, "POST", str_format(run->arena, "statuses/%s", tip->id), body, "write:repository"))
        return false;
    forge_post_add(workspace->ledger, tip->ref, status->digest);
    log_event(&run->log, LEVEL_INFO, "posted status", "ref", tip->ref, "commit", tip->id, NULL);
    return true;
}

bool job_status(JobRun *run) {
    CommitStatuses owed;
    Gitea gitea;
    if (!run->workspace->config->daemon->gitea)
        return true;
    if (!statuses_owed(run->arena, run->workspace, &owed, &run->err) || !gitea_open(run, &gitea))
        return false;
    vec_each_ref (status, &owed)
        if (!post_status(&gitea, status))
            return false;
    return comments_post(&gitea) && ledger_ok(run->workspace->ledger, &run->err);
}
