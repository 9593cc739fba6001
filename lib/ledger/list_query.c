/* There are two ways to the rows of a list. A walk goes through the pushes in the order of their times, so it
 * sorts nothing and stops at the limit: it suits filters that many rows pass. A look-up finds the rows by an
 * index and sorts them: it suits filters that few rows pass, such as one object's name. */
#include "ledger/list_query.h"

#include <inttypes.h>

#include "base/buf.h"
#include "ledger/sql.h"

/* Up to so many rows, sorting them costs less than a walk that may have to go far. */
enum { FEW_ROWS = 200, FEW_ROWS_OF_A_GLOB = 5000 };

#define PUSH_ORDER "(SELECT id AS push_row, time / 1000 AS second, past FROM push)"

typedef struct {
    Arena *arena;
    Ledger *ledger;
    ListKind kind;
    const ListFilter *filter;
    Buf where;
    Strings values;
    bool looks_up;
} QueryDraft;

/* Returns the condition with a parameter for `value` in place of each "?". */
static const char *with_value(QueryDraft *draft, const char *condition, const char *value) {
    vec_push(draft->arena, &draft->values, value);
    return str_replace(draft->arena, condition, "?", str_format(draft->arena, "?%zu", draft->values.len));
}

/* Adds the condition, unless `value` is NULL. */
static void require(QueryDraft *draft, const char *condition, const char *value) {
    if (value)
        buf_printf(&draft->where, " AND (%s)", with_value(draft, condition, value));
}

static const char *for_any(QueryDraft *draft, const char *condition, const Strings *values,
                           const char *separator) {
    Strings parts = {0};
    vec_each (value, values)
        vec_push(draft->arena, &parts, with_value(draft, condition, value));
    return str_join(draft->arena, &parts, separator);
}

static void require_any(QueryDraft *draft, const char *condition, const Strings *values) {
    if (values->len)
        buf_printf(&draft->where, " AND (%s)", for_any(draft, condition, values, " OR "));
}

/* Returns a query for the keys of the rows with that change or verdict; NULL if no index has them. */
static const char *keys_with(const char *value) {
    static const char *const queries[] = {
        "SELECT id FROM change INDEXED BY change_moves WHERE change = 'moved'",
        "SELECT id FROM change INDEXED BY change_removals WHERE change = 'removed'",
        "SELECT id FROM push INDEXED BY push_rejected WHERE NOT accepted",
        "SELECT push FROM allowance WHERE uses > 0",
    };
    int index = str_index(value, WORDS("moved", "removed", "rejected", "overridden"));
    return index < 0 ? NULL : queries[index];
}

static void look_up_if_few(QueryDraft *draft, const Strings *values) {
    Arena *arena = draft->arena;
    Strings queries = {0};
    vec_each (value, values) {
        if (!keys_with(value))
            return;
        strings_add(arena, &queries, keys_with(value));
    }
    const char *keys = str_join(arena, &queries, " UNION ALL ");
    if (draft->looks_up || !queries.len ||
        sql_value(draft->ledger, str_format(arena, "SELECT count(*) FROM (%s LIMIT %d)", keys, FEW_ROWS),
                  "") == FEW_ROWS)
        return;
    buf_printf(&draft->where, " AND %s IN (%s)", list_shapes[draft->kind].key, keys);
    draft->looks_up = true;
}

static bool is_glob(const QueryDraft *draft, const char *text) {
    return text && !draft->filter->is_literal && strpbrk(text, "*?[");
}

static void require_kind(QueryDraft *draft, const char *kind) {
    require(draft, is_glob(draft, kind) ? "lower(kind) GLOB lower(?)" : "kind = ? COLLATE NOCASE", kind);
}

static void require_namespace(QueryDraft *draft, const char *namespace) {
    require(draft, is_glob(draft, namespace) ? "namespace GLOB ?" : "namespace = ?", namespace);
}

/* The index of names can tell only if the first letters are given. */
static bool matches_few(QueryDraft *draft, const char *glob) {
    return strcspn(glob, "*?[") > 0 &&
           sql_value(draft->ledger, "SELECT count(*) FROM (SELECT 1 FROM change WHERE name GLOB ? LIMIT ?)",
                     "si", glob, (int64_t)FEW_ROWS_OF_A_GLOB) < FEW_ROWS_OF_A_GLOB;
}

static void require_object(QueryDraft *draft) {
    const ListFilter *filter = draft->filter;
    const char *name = filter->object.name;
    bool is_indexed = name && (!is_glob(draft, name) || matches_few(draft, name));
    /* A "+" keeps SQLite from the index. */
    require(draft, !is_glob(draft, name) ? "name = ?" : is_indexed ? "name GLOB ?" : "+name GLOB ?", name);
    draft->looks_up |= is_indexed;
    require_namespace(draft, filter->object.namespace);
    require_namespace(draft, filter->namespace);
    require_kind(draft, filter->object.kind);
    require_kind(draft, filter->kind);
    require(draft, is_glob(draft, filter->object.group) ? "api_group GLOB ?" : "api_group = ?",
            filter->object.group);
}

/* An owner is written NS/NAME or Kind/NS/NAME. Either may be asked for by its bare name, and the first also
 * with its kind, which format 1 did not record. */
#define OWNER_IS(owner)                                                                                      \
    "(instr(" owner ", ?) OR instr(?, " owner ")) AND (? IN (" owner ", coalesce(" owner                     \
    "_kind, 'Kustomization') || '/' || " owner ") "                                                          \
    "OR (substr(" owner ", -length(?) - 1) = '/' || ? AND (NOT instr(?, '/') OR " owner "_kind IS NULL "     \
    "OR instr(" owner ", " owner "_kind || '/') <> 1)))"

#define TARGETS_NAMED                                                                                        \
    "(SELECT t.id FROM target t JOIN cluster k ON k.id = t.cluster WHERE k.name || t.suffix = ?)"

static void require_of_push(QueryDraft *draft) {
    const ListFilter *filter = draft->filter;
    require(draft, "second >= CAST(strftime('%s', ?) AS INTEGER)", filter->since);
    require(draft, "second <= CAST(strftime('%s', ?) AS INTEGER)", filter->until);
    require(draft, "pusher = ? OR instr(pusher, ? || ' <') = 1 OR instr(pusher, ' <' || ? || '>')",
            filter->pusher);
    require(draft, "ref IN (?, 'refs/heads/' || ?, 'refs/tags/' || ?)", filter->ref);
    require(draft, "push_row = ?", filter->push);
    if (filter->commits.len)
        buf_printf(&draft->where, " AND push_row IN (%s)",
                   for_any(draft, "SELECT id FROM push WHERE new_id >= ? AND new_id < ? || 'g'",
                           &filter->commits, " UNION "));
}

static void require_of_kind(QueryDraft *draft) {
    const ListFilter *filter = draft->filter;
    bool names_pushes = filter->push || filter->commits.len;
    switch (draft->kind) {
    case LIST_CHANGES:
        require_object(draft);
        require_any(draft, "change = ?", &filter->changes);
        require(draft, "target IN " TARGETS_NAMED, filter->cluster);
        require(draft, OWNER_IS("from_owner") " OR " OWNER_IS("to_owner"), filter->owner);
        look_up_if_few(draft, names_pushes ? &(Strings){0} : &filter->changes);
        break;
    case LIST_PUSHES:
        require_any(draft, "verdict = ?", &filter->verdicts);
        require(draft, "EXISTS (SELECT 1 FROM finding f WHERE f.push = push_row AND f.rule = ?)",
                filter->rule);
        require(draft, "origin <> ?", filter->hide_imports ? "import" : NULL);
        require(draft,
                "EXISTS (SELECT 1 FROM change c WHERE c.push = push_row AND c.target IN " TARGETS_NAMED
                ") OR "
                "EXISTS (SELECT 1 FROM findings f WHERE f.push = push_row AND f.cluster = ?)",
                filter->cluster);
        look_up_if_few(draft, names_pushes ? &(Strings){0} : &filter->verdicts);
        break;
    case LIST_FINDINGS:
        require_object(draft);
        require_any(draft, "(SELECT verdict FROM pushes p WHERE p.push = push_row) = ?", &filter->verdicts);
        require(draft, "rule = ?", filter->rule);
        require(draft, "cluster = ? OR cluster IS NULL", filter->cluster);
        break;
    case LIST_UNSEEN:
        require(draft, "cluster = ?", filter->cluster);
        break;
    case LIST_UPSTREAMS:
        require(draft, "package = ?", filter->package);
        draft->looks_up = true;
        break;
    default:
        break;
    }
}

/* A page ends at a row, not at a count, so a later page costs no more than the first. */
static void require_before(QueryDraft *draft) {
    const char *key = list_shapes[draft->kind].key;
    int64_t before = draft->filter->before;
    const char *sql =
        draft->kind == LIST_CHANGES
            ? "SELECT p.time / 1000, p.past, p.id FROM change c JOIN push p ON p.id = c.push WHERE c.id = ?"
            : "SELECT time / 1000, past, id FROM push WHERE id = ?";
    const char *condition = "0";
    for (Rows *row = sql_query(draft->ledger, sql, "i", before); sql_next(row);)
        condition =
            str_format(draft->arena,
                       "second <= %" PRId64 " AND (second, -past, push_row, %s) < (%" PRId64 ", %" PRId64
                       ", %" PRId64 ", %" PRId64 ")",
                       sql_int(row, 0), key, sql_int(row, 0), -sql_int(row, 1), sql_int(row, 2), before);
    buf_printf(&draft->where, " AND %s", condition);
}

/* Within a second the imported past comes first. */
static const char *order_by(const QueryDraft *draft, const char *key, bool newest_first) {
    const char *way = newest_first ? " DESC" : "";
    if (draft->kind == LIST_GRANTS)
        return str_format(draft->arena, "second%s, %s%s", way, key, way);
    const char *pushes =
        str_format(draft->arena, "second%s, past%s, push_row%s", way, newest_first ? "" : " DESC", way);
    return str_eq(key, "push") ? pushes : str_format(draft->arena, "%s, %s%s", pushes, key, way);
}

static const char *source_of(QueryDraft *draft) {
    const ListFilter *filter = draft->filter;
    if (draft->kind == LIST_GRANTS) {
        require(draft, "expires > ? AND used_by_push IS NULL AND revoked_by IS NULL", filter->open_at);
        return "(SELECT *, time AS second FROM grants) v WHERE 1";
    }
    require_of_push(draft);
    require_of_kind(draft);
    if (filter->before)
        require_before(draft);
    return str_format(draft->arena,
                      draft->looks_up ? "%s v CROSS JOIN " PUSH_ORDER " WHERE push_row = +push"
                                      : PUSH_ORDER " CROSS JOIN %s v WHERE push = push_row",
                      list_shapes[draft->kind].view);
}

ListQuery list_query(Arena *arena, Ledger *ledger, ListKind kind, const ListFilter *filter) {
    const ListShape *shape = &list_shapes[kind];
    QueryDraft draft = {arena, ledger, kind, filter, .where = buf_new(arena)};
    const char *source = source_of(&draft);
    Buf sql = buf_new(arena);
    buf_add_str(&sql, "SELECT ");
    for (size_t i = 0; i < shape->field_count; i++)
        buf_printf(&sql, "%s AS field%zu, ", str_or(shape->fields[i].sql, "NULL"), i);
    buf_printf(&sql, "%s AS row_key, second%s FROM %s%s ORDER BY %s", shape->key,
               kind == LIST_GRANTS ? "" : ", past, push_row", source, draft.where.data,
               order_by(&draft, shape->key, filter->limit > 0));
    if (filter->limit)
        buf_printf(&sql, " LIMIT %zu", filter->limit);
    bool turns_round = filter->limit && !filter->newest_first;
    return (ListQuery){turns_round ? str_format(arena, "SELECT * FROM (%s) ORDER BY %s", sql.data,
                                                order_by(&draft, "row_key", false))
                                   : sql.data,
                       draft.values};
}
