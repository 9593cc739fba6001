#include "ledger/listing.h"

#include "ledger/sql.h"

typedef struct {
    const char *sql;
    Column column;
} Selected;

/* clang-format off */
#define TEXT(sql, name)   {sql, {name, COLUMN_TEXT, SHOWN_ALWAYS}}
#define DATA(sql, name)   {sql, {name, COLUMN_TEXT, SHOWN_IN_DATA}}
#define SHORT(sql, name)  {sql, {name, COLUMN_TEXT, SHOWN_IN_TEXT}}
#define NUMBER(sql, name) {sql, {name, COLUMN_NUMBER, SHOWN_ALWAYS}}
#define COMMIT            {"commit_id", {"commit", COLUMN_COMMIT, SHOWN_ALWAYS}}
/* clang-format on */

/* The time comes first in each. */
static const Selected change_fields[] = {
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
};

static const Selected push_fields[] = {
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
};

static const Selected finding_fields[] = {
    DATA("time", "time"),         {"push", {"push", COLUMN_NUMBER, SHOWN_IN_DATA}},
    TEXT("severity", "severity"), TEXT("rule", "rule"),
    TEXT("cluster", "cluster"),   DATA("api_group", "object.group"),
    DATA("kind", "object.kind"),  DATA("namespace", "object.namespace"),
    DATA("name", "object.name"),  TEXT("file", "file"),
    NUMBER("line", "line"),       TEXT("allowed_by", "allowed_by"),
    TEXT("message", "message"),
};

static const Selected grant_fields[] = {
    TEXT("time", "time"),
    NUMBER("grant_id", "grant"),
    TEXT("allowance", "allowance"),
    TEXT("granted_by", "granted_by"),
    TEXT("pusher", "pusher"),
    TEXT("expires", "expires"),
    NUMBER("used_by_push", "used_by_push"),
    TEXT("revoked_by", "revoked_by"),
    TEXT("reason", "reason"),
};

static const Selected upstream_fields[] = {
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
};

static const struct {
    const char *view;
    const char *newest_first; /* among rows of the same second */
    const Selected *fields;
    size_t field_count;
} lists[] = {
    [LIST_CHANGES] = {"changes", "sequence DESC", change_fields, COUNT_OF(change_fields)},
    [LIST_PUSHES] = {"pushes", "push DESC", push_fields, COUNT_OF(push_fields)},
    [LIST_FINDINGS] = {"findings", "finding DESC", finding_fields, COUNT_OF(finding_fields)},
    [LIST_GRANTS] = {"grants", "grant_id DESC", grant_fields, COUNT_OF(grant_fields)},
    [LIST_UPSTREAMS] = {"upstreams", "sequence DESC", upstream_fields, COUNT_OF(upstream_fields)},
};

typedef struct {
    TableRow cells;
    size_t arrival; /* each ledger's rows arrive newest first */
} Gathered;

struct Listing {
    Arena *arena;
    ListKind kind;
    size_t limit;
    Buf sql;
    Strings values;
    VEC(Gathered) rows;
    bool names_repositories;
};

/* Adds a condition in which each "?" stands for `value`, unless that is NULL. */
static void require(Listing *listing, const char *condition, const char *value) {
    if (!value)
        return;
    vec_push(listing->arena, &listing->values, value);
    const char *parameter = str_format(listing->arena, "?%zu", listing->values.len);
    buf_printf(&listing->sql, " AND (%s)", str_replace(listing->arena, condition, "?", parameter));
}

static void require_any(Listing *listing, const char *column, const Strings *values) {
    vec_each (value, values) {
        vec_push(listing->arena, &listing->values, value);
        buf_printf(&listing->sql, "%s%s = ?%zu%s", value_index == 0 ? " AND (" : " OR ", column,
                   listing->values.len, value_index + 1 == values->len ? ")" : "");
    }
}

static void add_conditions(Listing *listing, const ListFilter *filter) {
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
    require(listing, "cluster = ?", filter->cluster);
    require(listing,
            "? IN (from_owner, to_owner, substr(from_owner, instr(from_owner, '/') + 1), "
            "substr(to_owner, instr(to_owner, '/') + 1))",
            filter->owner);
    require(listing, "package = ?", filter->package);
    require_any(listing, "verdict", &filter->verdicts);
    require(listing, "instr(',' || rules || ',', ',' || ? || ',')", filter->rule);
    require(listing, "origin <> ?", filter->hide_imports ? "import" : NULL);
    require(listing, "expires > ? AND used_by_push IS NULL AND revoked_by IS NULL", filter->open_at);
}

Listing *listing_new(Arena *arena, ListKind kind, const ListFilter *filter) {
    Listing *listing = NEW(arena, Listing);
    *listing = (Listing){.arena = arena, .kind = kind, .limit = filter->limit, .sql = buf_new(arena)};
    for (size_t i = 0; i < lists[kind].field_count; i++)
        buf_printf(&listing->sql, "%s %s", i == 0 ? "SELECT" : ",", lists[kind].fields[i].sql);
    buf_printf(&listing->sql, " FROM %s WHERE 1", lists[kind].view);
    add_conditions(listing, filter);
    buf_printf(&listing->sql, " ORDER BY time DESC, %s", lists[kind].newest_first);
    if (filter->limit)
        buf_printf(&listing->sql, " LIMIT %zu", filter->limit);
    return listing;
}

bool listing_add(Listing *listing, Ledger *ledger, const char *repository, Error *err) {
    size_t count = lists[listing->kind].field_count;
    listing->names_repositories |= repository != NULL;
    for (Rows *row = sql_query_with(ledger, listing->sql.data, &listing->values); sql_next(row);) {
        const char **cells = NEW_ARRAY(listing->arena, const char *, count + 1);
        for (size_t i = 0; i < count; i++)
            cells[i] = sql_text(listing->arena, row, (int)i);
        cells[count] = repository;
        vec_push(listing->arena, &listing->rows, (Gathered){cells, listing->rows.len});
    }
    return sql_ok(ledger, err);
}

static int oldest_first(const void *left, const void *right) {
    const Gathered *a = left, *b = right;
    int by_time = strcmp(str_or(a->cells[0], ""), str_or(b->cells[0], ""));
    return by_time ? by_time : (a->arrival < b->arrival) - (a->arrival > b->arrival);
}

Table listing_table(Listing *listing) {
    size_t count = lists[listing->kind].field_count;
    Column *columns = NEW_ARRAY(listing->arena, Column, count + 1);
    for (size_t i = 0; i < count; i++)
        columns[i] = lists[listing->kind].fields[i].column;
    columns[count] = (Column){.name = "repository"};
    Table table = {.columns = columns, .column_count = count + listing->names_repositories};

    vec_sort(&listing->rows, oldest_first);
    bool cut = listing->limit && listing->rows.len > listing->limit;
    for (size_t i = cut ? listing->rows.len - listing->limit : 0; i < listing->rows.len; i++)
        vec_push(listing->arena, &table.rows, listing->rows.items[i].cells);
    return table;
}

bool ledger_names(Arena *arena, Ledger *ledger, NameKind kind, Strings *names, Error *err) {
    static const char *const queries[] = {
        [NAMES_OF_CLUSTERS] = "SELECT DISTINCT cluster FROM change ORDER BY 1",
        [NAMES_OF_OWNERS] = "SELECT DISTINCT coalesce(to_owner, from_owner) FROM change ORDER BY 1",
        [NAMES_OF_PUSHERS] = "SELECT DISTINCT pusher FROM push WHERE pusher NOT NULL ORDER BY 1",
    };
    *names = (Strings){0};
    for (Rows *row = sql_query(ledger, queries[kind], ""); sql_next(row);)
        vec_push(arena, names, sql_text(arena, row, 0));
    return sql_ok(ledger, err);
}
