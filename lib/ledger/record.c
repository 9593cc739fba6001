#include "ledger/connection.h"
#include "ledger/landing.h"
#include "ledger/pushes.h"

const char *const origin_names[] = {"push", "import", "bypassed", "inbound", NULL};

static void record_change(Arena *arena, Ledger *ledger, int64_t push, const Change *change) {
    sql_run(ledger,
            "INSERT INTO change (push, change, outcome, cluster, object, api_group, kind, namespace, name, "
            "from_owner, to_owner, from_file, to_file) VALUES (?, ?, nullif(?, ''), ?, ?, ?, ?, ?, ?, ?, ?, "
            "?, ?)",
            "issssssssssss", push, change_names[change->kind], outcome_names[change->outcome],
            change->cluster, identity_format(arena, change->id), change->id.group, change->id.kind,
            change->id.namespace, change->id.name, change->from ? change->from->name : NULL,
            change->to ? change->to->name : NULL, change->before ? change->before->at.file : NULL,
            change->after ? change->after->at.file : NULL);
}

static void record_upstream(Ledger *ledger, int64_t push, const UpstreamChange *change) {
    const Upstream *before = &change->before, *after = &change->after, *last = *after->repo ? after : before;
    ChangeKind kind = !*before->repo ? CHANGE_CREATED : *after->repo ? CHANGE_UPDATED : CHANGE_REMOVED;
    sql_run(ledger,
            "INSERT INTO upstream_change VALUES (NULL, ?, ?, ?, ?, ?, nullif(?, ''), nullif(?, ''), "
            "nullif(?, ''), nullif(?, ''))",
            "issssssss", push, change->package, change_names[kind], last->repo, last->directory, before->ref,
            before->commit, after->ref, after->commit);
}

/* Of a finding's texts only the message is kept: the others quote manifests. */
static void record_finding(Arena *arena, Ledger *ledger, int64_t push, const Finding *finding) {
    Identity id = finding->object ? *finding->object : (Identity){0};
    const char *object = finding->object ? identity_format(arena, id) : NULL;
    sql_run(ledger, "INSERT INTO finding VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0), ?, ?)",
            "issssssssssiss", push, rule_names[finding->rule], severity_names[finding->severity],
            finding->cluster, finding->owner, object, id.group, id.kind, id.namespace, id.name,
            finding->at.file, (int64_t)finding->at.line, finding->message, finding->allowed_by);
}

static void record_allowance(Ledger *ledger, int64_t push, const Allowance *allowance) {
    /* Every open grant is offered to every push, which says nothing about the push. */
    if (allowance->via == VIA_GRANT && allowance->uses == 0)
        return;
    sql_run(ledger,
            "INSERT INTO allowance (push, text, via, grant_id, uses) VALUES (?, ?, ?, nullif(?, 0), ?)",
            "issii", push, allowance->text, allowance_via_names[allowance->via], allowance->grant,
            (int64_t)allowance->uses);
}

static void record_acceptance(Arena *arena, Ledger *ledger, int64_t id, const Push *push) {
    if (enforcement_deploys(push->verdict->enforcement))
        vec_each_ref (change, verdict_changes(push->verdict))
            record_change(arena, ledger, id, change);
    if (enforcement_deploys(push->verdict->enforcement) && push->verdict->plan)
        vec_each_ref (change, &push->verdict->upstreams)
            record_upstream(ledger, id, change);
    if (push->past)
        return;
    if (push->origin == ORIGIN_IMPORT || push->origin == ORIGIN_BYPASSED)
        landing_add(ledger, id, push->time);
    else
        sql_run(ledger, "INSERT INTO pending VALUES (?, ?)", "si", push->ref, id);
}

int64_t ledger_record(Ledger *ledger, const Push *push, Error *err) {
    const Verdict *verdict = push->verdict;
    Arena *arena = arena_new(ledger->arena, "record");
    sql_begin(ledger);
    int64_t id = sql_run(ledger,
                         "INSERT INTO push (time, ref, old_id, new_id, base, pusher, origin, standing, "
                         "accepted, past) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                         "isssssssii", push->time, push->ref, push->old_id, push->new_id, verdict->base,
                         push->pusher, origin_names[push->origin], enforcement_names[verdict->enforcement],
                         (int64_t)verdict->accepted, (int64_t)push->past);
    vec_each_ref (finding, &verdict->findings)
        record_finding(arena, ledger, id, finding);
    vec_each_ref (allowance, &verdict->allowances)
        record_allowance(ledger, id, allowance);
    if (verdict->accepted)
        record_acceptance(arena, ledger, id, push);
    arena_free(arena);
    return sql_commit(ledger, err) ? id : 0;
}
