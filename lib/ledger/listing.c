#include "ledger/listing.h"

#include "ledger/clusters.h"
#include "ledger/sql.h"

typedef struct {
    const char *sql;
    Column column;
} ListField;

/* clang-format off */
#define TEXT(sql, name)   {sql, {name, COLUMN_TEXT, SHOWN_ALWAYS}}
#define DATA(sql, name)   {sql, {name, COLUMN_TEXT, SHOWN_IN_DATA}}
#define SHORT(sql, name)  {sql, {name, COLUMN_TEXT, SHOWN_IN_TEXT}}
#define NUMBER(sql, name) {sql, {name, COLUMN_NUMBER, SHOWN_ALWAYS}}
#define COMMIT            {"commit_id", {"commit", COLUMN_COMMIT, SHOWN_ALWAYS}}
#define REPOSITORY        {NULL, {"repository", COLUMN_TEXT, SHOWN_ALWAYS}}
/* clang-format on */

/* The time comes first in each. New fields go at the end, since scripts read CSV by position. */
static const ListField change_fields[] = {
    TEXT("time", "time"),
    TEXT("change", "change"),
    SHORT("object", "object"),
    DATA("api_group", "object.group"),
    DATA("kind", "object.kind"),
    DATA("namespace", "object.namespace"),
    DATA("name", "object.name"),
    TEXT("cluster", "cluster"),
    TEXT("from_owner", "from"),
    TEXT("to_owner", "to"),
    TEXT("outcome", "outcome"),
    COMMIT,
    DATA("ref", "ref"),
    DATA("pusher", "pusher"),
    SHORT("coalesce(pusher, 'unknown') || CASE origin WHEN 'push' THEN '' WHEN 'import' THEN ' (imported)' "
          "ELSE ' (' || origin || ')' END",
          "pusher"),
    DATA("origin", "origin"),
    {"origin = 'import'", {"imported", COLUMN_FLAG, SHOWN_IN_DATA}},
    DATA("from_file", "from_file"),
    DATA("to_file", "to_file"),
    {"push", {"push", COLUMN_NUMBER, SHOWN_IN_DATA}},
    REPOSITORY,
    DATA("subject", "subject"),
    DATA("author", "author"),
    DATA("reason", "reason"),
    {"forced", {"forced", COLUMN_FLAG, SHOWN_IN_DATA}},
};

static const ListField push_fields[] = {
    TEXT("time", "time"),
    NUMBER("push", "push"),
    TEXT("ref", "ref"),
    DATA("old_id", "old"),
    COMMIT,
    TEXT("pusher", "pusher"),
    {"accepted", {"accepted", COLUMN_FLAG, SHOWN_IN_DATA}},
    DATA("verdict", "verdict"),
    SHORT("verdict || CASE WHEN origin = 'import' THEN ' (imported)' WHEN origin <> 'push' THEN ' (' || "
          "origin || ')' "
          "WHEN errors > 0 AND standing <> 'enforced' THEN ' (' || standing || ')' ELSE '' END",
          "verdict"),
    TEXT("state", "state"),
    DATA("origin", "origin"),
    DATA("standing", "standing"),
    NUMBER("errors", "errors"),
    NUMBER("warnings", "warnings"),
    TEXT("rules", "rules"),
    TEXT("allowances", "allowances"),
    REPOSITORY,
};

static const ListField finding_fields[] = {
    DATA("time", "time"),         {"push", {"push", COLUMN_NUMBER, SHOWN_IN_DATA}},
    TEXT("severity", "severity"), TEXT("rule", "rule"),
    TEXT("cluster", "cluster"),   DATA("api_group", "object.group"),
    DATA("kind", "object.kind"),  DATA("namespace", "object.namespace"),
    DATA("name", "object.name"),  TEXT("file", "file"),
    NUMBER("line", "line"),       TEXT("allowed_by", "allowed_by"),
    TEXT("message", "message"),   REPOSITORY,
};

static const ListField grant_fields[] = {
    TEXT("time", "time"),
    NUMBER("grant_id", "grant"),
    TEXT("allowance", "allowance"),
    TEXT("granted_by", "granted_by"),
    TEXT("pusher", "pusher"),
    TEXT("expires", "expires"),
    NUMBER("used_by_push", "used_by_push"),
    TEXT("revoked_by", "revoked_by"),
    TEXT("reason", "reason"),
    REPOSITORY,
};

static const ListField upstream_fields[] = {
    TEXT("time", "time"),
    TEXT("change", "change"),
    TEXT("package", "package"),
    TEXT("repo", "repo"),
    DATA("directory", "directory"),
    TEXT("from_ref", "from_ref"),
    DATA("from_commit", "from_commit"),
    TEXT("to_ref", "to_ref"),
    {"to_commit", {"to_commit", COLUMN_COMMIT, SHOWN_ALWAYS}},
    COMMIT,
    DATA("ref", "ref"),
    TEXT("pusher", "pusher"),
    DATA("origin", "origin"),
    REPOSITORY,
};

static const struct {
    const char *view;
    const char *newest_first; /* among rows of the same second */
    const ListField *fields;
    size_t field_count;
    const char *along_index; /* the same order, as the index of pushes by time gives it; or NULL */
} lists[] = {
    [LIST_CHANGES] = {"landed_change", "sequence DESC", change_fields, COUNT_OF(change_fields),
                      "imported, push_row DESC, change_id DESC"},
    [LIST_PUSHES] = {"pushes", "push DESC", push_fields, COUNT_OF(push_fields), "push_row DESC"},
    [LIST_FINDINGS] = {"findings", "finding DESC", finding_fields, COUNT_OF(finding_fields)},
    [LIST_GRANTS] = {"grants", "grant_id DESC", grant_fields, COUNT_OF(grant_fields)},
    [LIST_UPSTREAMS] = {"upstreams", "sequence DESC", upstream_fields, COUNT_OF(upstream_fields)},
};

typedef struct {
    TableRow cells;
    size_t position; /* each ledger's rows arrive newest first */
} ListRow;

struct LedgerListing {
    Arena *arena;
    ListKind kind;
    size_t limit;
    Buf sql;
    Strings values;
    const char *cluster; /* as it was asked for; each ledger has its own current name for it */
    size_t cluster_at;   /* among the values */
    VEC(ListRow) rows;
    bool names_repositories;
};

/* Adds a condition in which each "?" stands for `value`, unless that is NULL. */
static void require(LedgerListing *listing, const char *condition, const char *value) {
    if (!value)
        return;
    vec_push(listing->arena, &listing->values, value);
    const char *parameter = str_format(listing->arena, "?%zu", listing->values.len);
    buf_printf(&listing->sql, " AND (%s)", str_replace(listing->arena, condition, "?", parameter));
}

static void require_any(LedgerListing *listing, const char *column, const Strings *values) {
    vec_each (value, values) {
        vec_push(listing->arena, &listing->values, value);
        buf_printf(&listing->sql, "%s%s = ?%zu%s", value_index == 0 ? " AND (" : " OR ", column,
                   listing->values.len, value_index + 1 == values->len ? ")" : "");
    }
}

/* An owner is written NS/NAME or Kind/NS/NAME. Either may be asked for by its bare name, and the first also
 * with its kind, which format 1 did not record. */
#define OWNER_IS(owner)                                                                                      \
    "(instr(" owner ", ?) OR instr(?, " owner ")) AND (? IN (" owner ", coalesce(" owner                     \
    "_kind, 'Kustomization') || '/' || " owner ") "                                                          \
    "OR (substr(" owner ", -length(?) - 1) = '/' || ? AND (NOT instr(?, '/') OR " owner "_kind IS NULL "     \
    "OR instr(" owner ", " owner "_kind || '/') <> 1)))"

static void add_conditions(LedgerListing *listing, const ListFilter *filter) {
    require(listing, "time >= ?", filter->since);
    require(listing, "time <= ?", filter->until);
    require(listing, "pusher = ? OR instr(pusher, ? || ' <') = 1 OR instr(pusher, ' <' || ? || '>')",
            filter->pusher);
    require(listing, "ref IN (?, 'refs/heads/' || ?, 'refs/tags/' || ?)", filter->ref);
    require(listing, "push = ?", filter->push);
    if (filter->object) {
        require(listing, "name = ?", filter->object->name);
        require(listing, "namespace = ?", filter->object->namespace);
        require(listing, "kind = ? COLLATE NOCASE", filter->object->kind);
        require(listing, "api_group = ?", filter->object->group);
    }
    require_any(listing, "change", &filter->changes);
    listing->cluster = filter->cluster;
    listing->cluster_at = listing->values.len;
    require(listing,
            "target IN (SELECT t.id FROM target t JOIN cluster k ON k.id = t.cluster WHERE k.name || "
            "t.suffix = ?)",
            filter->cluster);
    require(listing, OWNER_IS("from_owner") " OR " OWNER_IS("to_owner"), filter->owner);
    require(listing, "package = ?", filter->package);
    require_any(listing, "verdict", &filter->verdicts);
    require(listing, "instr(',' || rules || ',', ',' || ? || ',')", filter->rule);
    require(listing, "origin <> ?", filter->hide_imports ? "import" : NULL);
    require(listing, "expires > ? AND used_by_push IS NULL AND revoked_by IS NULL", filter->open_at);
}

LedgerListing *listing_new(Arena *arena, ListKind kind, const ListFilter *filter) {
    LedgerListing *listing = NEW(arena, LedgerListing);
    *listing = (LedgerListing){.arena = arena, .kind = kind, .limit = filter->limit, .sql = buf_new(arena)};
    for (size_t i = 0; i < lists[kind].field_count; i++)
        buf_printf(&listing->sql, "%s %s", i == 0 ? "SELECT" : ",",
                   str_or(lists[kind].fields[i].sql, "NULL"));
    /* With a limit, going from the newest push backwards stops at the last row that is wanted. One object's
     * rows are found sooner by its name. */
    bool backwards = filter->limit && lists[kind].along_index && !filter->object;
    if (backwards)
        buf_printf(&listing->sql,
                   " FROM (SELECT id AS push_row, time / 1000 AS second, past AS imported FROM push) "
                   "CROSS JOIN %s WHERE push = push_row",
                   lists[kind].view);
    else
        buf_printf(&listing->sql, " FROM %s WHERE 1", lists[kind].view);
    require(listing, "second >= CAST(strftime('%s', ?) AS INTEGER)", backwards ? filter->since : NULL);
    require(listing, "second <= CAST(strftime('%s', ?) AS INTEGER)", backwards ? filter->until : NULL);
    add_conditions(listing, filter);
    buf_printf(&listing->sql, " ORDER BY %s DESC, %s", backwards ? "second" : "time",
               backwards ? lists[kind].along_index : lists[kind].newest_first);
    if (filter->limit)
        buf_printf(&listing->sql, " LIMIT %zu", filter->limit);
    return listing;
}

/* Whether a field has a column. That of the repository is left out unless the rows name one. */
static bool is_listed(const LedgerListing *listing, const ListField *field) {
    return field->sql || listing->names_repositories;
}

bool listing_add(LedgerListing *listing, Ledger *ledger, const char *repository, Error *err) {
    const ListField *fields = lists[listing->kind].fields;
    size_t count = lists[listing->kind].field_count;
    listing->names_repositories = repository != NULL;
    if (listing->cluster)
        listing->values.items[listing->cluster_at] =
            ledger_current_name(listing->arena, ledger, listing->cluster);
    for (Rows *row = sql_query_with(ledger, listing->sql.data, &listing->values); sql_next(row);) {
        const char **cells = NEW_ARRAY(listing->arena, const char *, count);
        for (size_t i = 0, column = 0; i < count; i++)
            if (is_listed(listing, &fields[i]))
                cells[column++] = fields[i].sql ? sql_text(listing->arena, row, (int)i) : repository;
        vec_push(listing->arena, &listing->rows, (ListRow){cells, listing->rows.len});
    }
    return ledger_ok(ledger, err);
}

static int oldest_first(const void *left, const void *right) {
    const ListRow *a = left, *b = right;
    int by_time = strcmp(str_or(a->cells[0], ""), str_or(b->cells[0], ""));
    return by_time ? by_time : (a->position < b->position) - (a->position > b->position);
}

Table listing_table(LedgerListing *listing) {
    size_t count = lists[listing->kind].field_count;
    Column *columns = NEW_ARRAY(listing->arena, Column, count);
    Table table = {.columns = columns};
    for (size_t i = 0; i < count; i++)
        if (is_listed(listing, &lists[listing->kind].fields[i]))
            columns[table.column_count++] = lists[listing->kind].fields[i].column;

    vec_sort(&listing->rows, oldest_first);
    bool cut = listing->limit && listing->rows.len > listing->limit;
    for (size_t i = cut ? listing->rows.len - listing->limit : 0; i < listing->rows.len; i++)
        vec_push(listing->arena, &table.rows, listing->rows.items[i].cells);
    return table;
}

bool ledger_names(Arena *arena, Ledger *ledger, NameKind kind, Strings *names, Error *err) {
    static const char *const queries[] = {
        [NAMES_OF_CLUSTERS] = "SELECT DISTINCT name FROM cluster_names ORDER BY 1",
        [NAMES_OF_OWNERS] = "SELECT DISTINCT coalesce(to_owner, from_owner) FROM change ORDER BY 1",
        [NAMES_OF_PUSHERS] = "SELECT DISTINCT pusher FROM push WHERE pusher NOT NULL ORDER BY 1",
    };
    *names = (Strings){0};
    for (Rows *row = sql_query(ledger, queries[kind], ""); sql_next(row);)
        vec_push(arena, names, sql_text(arena, row, 0));
    return ledger_ok(ledger, err);
}
