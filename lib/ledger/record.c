/* Writing a push with all that belongs to it, and finding where an import has stopped. */
#include "git/authorship.h"
#include "git/ref_kind.h"
#include "ledger/chart_bumps.h"
#include "ledger/connection.h"
#include "ledger/judged_charts.h"
#include "ledger/landing.h"
#include "ledger/lost_base.h"
#include "ledger/overrides.h"
#include "ledger/owners.h"
#include "ledger/pushes.h"
#include "ledger/targets.h"
#include "model/reconciler.h"

/* A subject is pushed text, and git sets it no bound. */
enum { LONGEST_TEXT = 500 };

const char *const origin_names[] = {"push", "import", "bypassed", "inbound", NULL};

void push_describe(Arena *arena, const Repo *repo, Push *push) {
    Error absent = error_in(arena);
    const char *new_id = push->new_id ? repo_resolve(arena, repo, push->new_id, &absent) : NULL;
    const Commit *commit = new_id ? repo_commit(arena, repo, new_id, &absent) : NULL;
    push->subject = commit ? commit->subject : NULL;
    push->author = commit ? commit_written_by(arena, repo, commit, push->old_id) : NULL;
    if (!push->old_id || !push->new_id || str_eq(push->old_id, push->new_id))
        push->forced = FORCED_NO;
    else if (ref_is_tag(push->ref))
        push->forced = FORCED_YES;
    else if (commit && repo_commit(arena, repo, push->old_id, &absent))
        push->forced = repo_is_ancestor(repo, push->old_id, new_id) ? FORCED_NO : FORCED_YES;
}

static const char *owner_kind(const Owner *owner) {
    return owner && owner->reconciler ? owner->reconciler->kind : NULL;
}

static void record_change(Targets *targets, int64_t push, const Change *change) {
    sql_run(targets->ledger,
            "INSERT INTO change (push, change, outcome, reason, cluster, target, object, api_group, kind, "
            "namespace, "
            "name, from_owner, to_owner, from_kind, to_kind, from_file, to_file) "
            "VALUES (?, ?, nullif(?, ''), nullif(?, ''), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            "issssisssssssssss", push, change_names[change->kind], outcome_names[change->outcome],
            reason_names[change->reason], change->cluster, target_of(targets, change->cluster),
            identity_format(targets->arena, change->id), change->id.group, change->id.kind,
            change->id.namespace, change->id.name, change->from ? change->from->name : NULL,
            change->to ? change->to->name : NULL, owner_kind(change->from), owner_kind(change->to),
            change->before ? change->before->at.file : NULL, change->after ? change->after->at.file : NULL);
}

static void record_upstream(Ledger *ledger, int64_t push, const UpstreamChange *change) {
    const Upstream *before = &change->before, *after = &change->after, *last = *after->repo ? after : before;
    ChangeKind kind = !*before->repo ? CHANGE_CREATED : *after->repo ? CHANGE_UPDATED : CHANGE_REMOVED;
    sql_run(
        ledger,
        "INSERT INTO upstream_change (push, package, change, repo, directory, from_ref, from_commit, to_ref, "
        "to_commit) VALUES (?, ?, ?, ?, ?, nullif(?, ''), nullif(?, ''), nullif(?, ''), nullif(?, ''))",
        "issssssss", push, change->package, change_names[kind], last->repo, last->directory, before->ref,
        before->commit, after->ref, after->commit);
}

/* Of a finding's texts only the message is kept: the others quote manifests. */
static void record_finding(Targets *targets, int64_t push, const Finding *finding) {
    Identity id = finding->object ? *finding->object : (Identity){0};
    const char *object = finding->object ? identity_format(targets->arena, id) : NULL;
    sql_run(targets->ledger,
            "INSERT INTO finding (push, rule, severity, cluster, target, owner, object, api_group, kind, "
            "namespace, "
            "name, file, line, message, allowed_by) "
            "VALUES (?, ?, ?, ?, nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, nullif(?, 0), ?, ?)",
            "isssisssssssiss", push, finding_rule(finding), severity_names[finding->severity],
            finding->cluster, target_of(targets, finding->cluster), finding->owner, object, id.group, id.kind,
            id.namespace, id.name, finding->at.file, (int64_t)finding->at.line, finding->message,
            finding->audited ? ALLOWED_BY_AUDIT : finding->allowed_by);
}

void record_landed(Ledger *ledger, int64_t push) {
    owners_land(ledger, push);
    clusters_land(ledger, push);
}

static void record_acceptance(Targets *targets, int64_t id, const Push *push) {
    Ledger *ledger = targets->ledger;
    if (enforcement_deploys(push->verdict->enforcement)) {
        const Verdict *verdict = push->verdict;
        bool lacks_base = push->origin == ORIGIN_BYPASSED && push->old_id && !verdict->base && verdict->plan;
        Changes changes = lacks_base ? lost_base_record_removals(targets, id, verdict->plan)
                                     : changes_with_chart_bumps(targets->arena, verdict->plan);
        vec_each_ref (change, &changes)
            record_change(targets, id, change);
        vec_each_ref (change, &push->verdict->upstreams)
            record_upstream(ledger, id, change);
    }
    if (push->past)
        record_landed(ledger, id);
    else
        landing_expect(ledger, id, push);
}

static int64_t record_push(Ledger *ledger, const Push *push) {
    const Verdict *verdict = push->verdict;
    return sql_run(
        ledger,
        "INSERT INTO push (time, ref, old_id, new_id, base, pusher, origin, standing, accepted, past, "
        "subject, author, forced) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, substr(?, 1, ?), substr(?, 1, ?), "
        "nullif(?, -1))",
        "isssssssiisisii", push->time, push->ref, push->old_id, push->new_id, verdict->base, push->pusher,
        origin_names[push->origin], enforcement_names[verdict->enforcement], (int64_t)verdict->accepted,
        (int64_t)push->past, push->subject, (int64_t)LONGEST_TEXT, push->author, (int64_t)LONGEST_TEXT,
        push->forced == FORCED_UNKNOWN ? (int64_t)-1 : (int64_t)(push->forced == FORCED_YES));
}

int64_t ledger_record(Ledger *ledger, const Push *push, Error *err) {
    const Verdict *verdict = push->verdict;
    Targets targets = {.arena = arena_new(ledger->arena, "record"),
                       .ledger = ledger,
                       .past = push->past,
                       .may_add = verdict->accepted && enforcement_deploys(verdict->enforcement)};
    ClusterSteps steps =
        push->clusters ? *push->clusters : cluster_steps_of_plan(targets.arena, verdict->plan, push->ref);
    ledger_begin(ledger);
    int64_t id = record_push(ledger, push);
    clusters_record(&targets, id, push->ref, &steps);
    vec_each_ref (finding, &verdict->findings)
        record_finding(&targets, id, finding);
    ledger_record_allowances(targets.arena, ledger, id, verdict);
    vec_each_ref (unseen, &verdict->unseen)
        sql_run(ledger,
                "INSERT INTO unseen_owner (push, cluster, target, owner, reason) VALUES (?, ?, nullif(?, 0), "
                "?, ?)",
                "isiss", id, unseen->cluster, target_of(&targets, unseen->cluster), unseen->owner,
                unseen->reason);
    ledger_record_charts(ledger, id, &verdict->charts);
    if (verdict->accepted)
        record_acceptance(&targets, id, push);
    arena_free(targets.arena);
    return ledger_commit(ledger, err) ? id : 0;
}

bool ledger_past_range(Arena *arena, Ledger *ledger, const char *ref, PastRange *range, Error *err) {
    const char *sql = "SELECT (SELECT new_id FROM push WHERE past AND ref = ?1 ORDER BY id DESC LIMIT 1), "
                      "(SELECT CASE p.origin WHEN 'import' THEN p.new_id ELSE p.old_id END FROM landing l "
                      "JOIN push p ON p.id = l.push WHERE l.ref = ?1 ORDER BY l.id LIMIT 1)";
    *range = (PastRange){0};
    for (Rows *row = sql_query(ledger, sql, "s", ref); sql_next(row);)
        *range = (PastRange){sql_text(arena, row, 0), sql_text(arena, row, 1)};
    return ledger_ok(ledger, err);
}

bool ledger_knows_ref(Ledger *ledger, const char *ref, const char *id) {
    return sql_value(ledger,
                     "SELECT EXISTS (SELECT 1 FROM landing WHERE ref = ?1) "
                     "OR EXISTS (SELECT 1 FROM push WHERE NOT accepted AND ref = ?1 AND new_id = ?2)",
                     "ss", ref, id);
}
