#include "ledger/overrides.h"

#include "ledger/sql.h"

/* A reason is pushed text, and git sets it no bound. */
enum { LONGEST_REASON = 500 };

Strings ledger_trailer_givers(Arena *arena, Ledger *ledger, const char *commit, const char *text) {
    const char *sql = "SELECT giver FROM trailer_giver WHERE commit_id = ? AND text = ? ORDER BY id";
    Strings givers = {0};
    for (Rows *row = sql_query(ledger, sql, "ss", commit, text); sql_next(row);)
        vec_push(arena, &givers, sql_text(arena, row, 0));
    return givers;
}

static void record_allowance(Ledger *ledger, int64_t push, const Allowance *allowance) {
    /* Every open grant is offered to every push, which says nothing about the push. */
    if (allowance->via == VIA_GRANT && allowance->uses == 0)
        return;
    sql_run(
        ledger,
        "INSERT INTO allowance (push, text, via, grant_id, uses, granted_by, reason, commit_id, branch_push) "
        "VALUES (?, ?, ?, nullif(?, 0), ?, ?, substr(?, 1, ?), ?, nullif(?, 0))",
        "issiissisi", push, allowance->text, allowance_via_names[allowance->via], allowance->grant,
        (int64_t)allowance->uses, allowance->givers.len ? allowance->givers.items[0] : NULL,
        allowance->reason, (int64_t)LONGEST_REASON, allowance->commit, allowance->branch_push);
}

void ledger_record_allowances(Arena *arena, Ledger *ledger, int64_t push, const Verdict *verdict) {
    vec_each_ref (allowance, &verdict->allowances)
        record_allowance(ledger, push, allowance);
    vec_each_ref (trailer, &verdict->new_trailers)
        if (ledger_trailer_givers(arena, ledger, trailer->commit, trailer->text).len == 0)
            vec_each (giver, &trailer->givers)
                sql_run(ledger, "INSERT INTO trailer_giver (commit_id, text, giver) VALUES (?, ?, ?)", "sss",
                        trailer->commit, trailer->text, giver);
}

/* Serving a branch does not spend a grant, so there it lasts only while it is open at the time ?2. */
#define NOT_LAPSED                                                                                           \
    "(a.grant_id IS NULL OR g.expires > ?2 AND EXISTS (SELECT 1 FROM grants v WHERE v.grant_id = g.id "      \
    "AND v.used_by_push IS NULL AND v.revoked_by IS NULL))"
/* A branch's own merge spends its grant, and that is no reason to call the branch faulty. */
#define WAS_MERGED                                                                                           \
    "EXISTS (SELECT 1 FROM grants v JOIN allowance taken ON taken.push = v.used_by_push "                    \
    "WHERE v.grant_id = g.id AND taken.branch_push = p.id)"
#define GIVER_AND_REASON "coalesce(a.granted_by, g.granted_by, p.pusher), coalesce(a.reason, g.reason)"

static void read_credit(Arena *arena, Rows *row, int column, Allowance *allowance) {
    vec_push(arena, &allowance->givers, str_or(sql_text(arena, row, column), UNKNOWN_PUSHER));
    allowance->reason = sql_text(arena, row, column + 1);
}

static void read_excused(Arena *arena, Ledger *ledger, Allowance *allowance) {
    const char *sql = "SELECT cluster, object, file FROM finding WHERE push = ? AND allowed_by = ?";
    for (Rows *row = sql_query(ledger, sql, "is", allowance->branch_push, allowance->text); sql_next(row);)
        map_add(arena, &allowance->excused,
                excused_key(arena, sql_text(arena, row, 0), sql_text(arena, row, 1), sql_text(arena, row, 2)),
                NULL);
}

/* The rows have text, via, grant, giver and reason, and then the branch's push, ref and commit. */
static Allowances read_allowances(Arena *arena, Ledger *ledger, Rows *row) {
    Allowances found = {0};
    while (sql_next(row)) {
        Allowance allowance;
        AllowanceVia via = (AllowanceVia)str_index(sql_text(arena, row, 1), allowance_via_names);
        if (!allowance_parse(arena, sql_text(arena, row, 0), via, &allowance, &(Error){.arena = arena}))
            continue;
        allowance.grant = sql_int(row, 2);
        read_credit(arena, row, 3, &allowance);
        allowance.branch_push = sql_int(row, 5);
        allowance.branch = sql_text(arena, row, 6);
        allowance.commit = sql_text(arena, row, 7);
        vec_push(arena, &found, allowance);
    }
    vec_each_ref (allowance, &found)
        if (allowance->branch) {
            allowance->cluster = "*";
            read_excused(arena, ledger, allowance);
        }
    return found;
}

Allowances ledger_branch_allowances(Arena *arena, Ledger *ledger, const char *ref, Millis now) {
    const char *sql =
        "SELECT a.text, a.via, a.grant_id, " GIVER_AND_REASON ", p.id, p.ref, p.new_id "
        "FROM allowance a INDEXED BY allowance_used CROSS JOIN push p ON p.id = a.push "
        "LEFT JOIN allowance_grant g ON g.id = a.grant_id WHERE a.uses > 0 AND p.standing = 'advised' "
        "AND p.id = (SELECT push FROM landing WHERE ref = p.ref ORDER BY id DESC LIMIT 1) AND " NOT_LAPSED
        " AND NOT EXISTS (SELECT 1 FROM allowance taken JOIN landing l ON l.push = taken.push "
        "WHERE taken.branch_push = p.id AND l.ref = ?1) ORDER BY a.push";
    return read_allowances(arena, ledger, sql_query(ledger, sql, "si", ref, now));
}

Allowances ledger_push_allowances(Arena *arena, Ledger *ledger, int64_t push) {
    const char *sql =
        "SELECT a.text, a.via, a.grant_id, " GIVER_AND_REASON ", b.id, b.ref, NULL "
        "FROM allowance a JOIN push p ON p.id = a.push LEFT JOIN push b ON b.id = a.branch_push "
        "LEFT JOIN allowance_grant g ON g.id = a.grant_id "
        "WHERE a.push = ? AND (a.via <> 'trailer' OR b.id NOT NULL) ORDER BY a.id";
    return read_allowances(arena, ledger, sql_query(ledger, sql, "i", push));
}

#define FINDING_COLUMNS                                                                                      \
    "f.rule, f.severity, f.cluster, f.owner, f.api_group, f.kind, f.namespace, f.name, f.file, f.line, "     \
    "f.message, f.allowed_by"

static Finding read_finding(Arena *arena, Rows *row) {
    const char *name = sql_text(arena, row, 0), *allowed_by = sql_text(arena, row, 11);
    int rule = str_index(name, rule_names);
    Identity id = {sql_text(arena, row, 4), sql_text(arena, row, 5), sql_text(arena, row, 6),
                   sql_text(arena, row, 7)};
    bool audited = str_eq(allowed_by, ALLOWED_BY_AUDIT);
    return (Finding){.rule = rule < 0 ? RULE_CHECK : (Rule)rule,
                     .check = rule < 0 ? name : NULL,
                     .severity = (Severity)str_index(sql_text(arena, row, 1), severity_names),
                     .cluster = sql_text(arena, row, 2),
                     .owner = sql_text(arena, row, 3),
                     .object = id.kind ? arena_copy(arena, &id, sizeof id) : NULL,
                     .at = {sql_text(arena, row, 8), (int)sql_int(row, 9)},
                     .message = sql_text(arena, row, 10),
                     .allowed_by = audited ? NULL : allowed_by,
                     .audited = audited};
}

Findings ledger_findings(Arena *arena, Ledger *ledger, int64_t push, Millis now, Strings *credits) {
    Findings findings = {0};
    for (Rows *row = sql_query(ledger, "SELECT " FINDING_COLUMNS " FROM finding f WHERE push = ? ORDER BY id",
                               "i", push);
         sql_next(row);)
        vec_push(arena, &findings, read_finding(arena, row));
    const char *sql = "SELECT a.text, " GIVER_AND_REASON " FROM allowance a JOIN push p ON p.id = a.push "
                      "LEFT JOIN allowance_grant g ON g.id = a.grant_id "
                      "WHERE a.push = ?1 AND a.uses > 0 "
                      "AND (p.standing <> 'advised' OR " NOT_LAPSED " OR " WAS_MERGED ") ORDER BY a.id";
    Map serving = {0};
    for (Rows *row = sql_query(ledger, sql, "ii", push, now); sql_next(row);) {
        Allowance allowance = {0};
        read_credit(arena, row, 1, &allowance);
        map_add(arena, &serving, sql_text(arena, row, 0), NULL);
        strings_add(arena, credits, allowance_credit(arena, &allowance));
    }
    vec_each_ref (finding, &findings)
        if (finding->allowed_by && !map_has(&serving, finding->allowed_by))
            finding->allowed_by = NULL;
    return findings;
}

Findings ledger_recent_errors(Arena *arena, Ledger *ledger, int64_t most) {
    const char *sql =
        "SELECT " FINDING_COLUMNS " FROM finding f WHERE severity = 'error' AND allowed_by IS NULL "
        "AND push IN (SELECT DISTINCT push FROM finding WHERE severity = 'error' "
        "AND allowed_by IS NULL ORDER BY push DESC LIMIT ?)";
    Findings findings = {0};
    for (Rows *row = sql_query(ledger, sql, "i", most); sql_next(row);)
        vec_push(arena, &findings, read_finding(arena, row));
    return findings;
}
