#include "jobs/commit_status.h"

#include "base/text.h"

enum { DESCRIPTION_BYTES = 250 };

static const char *shortened(Arena *arena, const char *text) {
    size_t len = DESCRIPTION_BYTES;
    if (strlen(text) <= len)
        return text;
    while ((text[len] & 0xc0) == 0x80)
        len--;
    return str_format(arena, "%.*s...", (int)len, text);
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
CommitStatus commit_status_of(Arena *arena, const char *commit, const Verdict *verdict,
                              const Strings *credits) {
    return (CommitStatus){.commit = commit,
                          .state = verdict_tally(verdict).errors ? "failure" : "success",
                          .description = describe(arena, verdict, credits)};
}

bool commit_status_post(Gitea *gitea, const CommitStatus *status, const char *ref) {
    JobRun *run = gitea->run;
    const char *description = shortened(run->arena, text_line(run->arena, status->description));
    json_t *body = json_pack("{ss ss so ss*}", "context", "custody", "state", status->state, "description",
                             json_text(description), "target_url", status->url);
    const char *path = str_format(run->arena, "statuses/%s", status->commit);
    if (!gitea_call(gitea, "POST", path, body, "write:repository"))
        return false;
    log_event(&run->log, LEVEL_INFO, "posted status", "ref", ref, "commit", status->commit, NULL);
    return true;
}
