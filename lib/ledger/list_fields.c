#include "ledger/list_query.h"

/* clang-format off */
#define TEXT(sql, name)   {sql, {name, COLUMN_TEXT, SHOWN_ALWAYS}}
#define DATA(sql, name)   {sql, {name, COLUMN_TEXT, SHOWN_IN_DATA}}
#define SHORT(sql, name)  {sql, {name, COLUMN_TEXT, SHOWN_IN_TEXT}}
#define NUMBER(sql, name) {sql, {name, COLUMN_NUMBER, SHOWN_ALWAYS}}
#define COMMIT            {"commit_id", {"commit", COLUMN_COMMIT, SHOWN_ALWAYS}}
#define REPOSITORY        {NULL, {"repository", COLUMN_TEXT, SHOWN_ALWAYS}}
#define FORCED            {"forced", {"forced", COLUMN_FLAG, SHOWN_IN_DATA}}
#define PUSH              {"push", {"push", COLUMN_NUMBER, SHOWN_IN_DATA}}
/* clang-format on */

#define SAY_FORCED "iif(forced, ' (forced)', '')"
#define AUTHOR_NAME "substr(author, 1, instr(author || ' <', ' <') - 1)"
#define OF_USED_ALLOWANCES(what) "(SELECT " what " FROM allowances a WHERE a.push = v.push AND a.uses > 0)"
#define OF_ITS_ALLOWANCE(what)                                                                               \
    "(SELECT " what                                                                                          \
    " FROM allowances a WHERE a.push = v.push AND a.allowance = v.allowed_by ORDER BY a.uses DESC)"
#define WHO_AND_WHY                                                                                          \
    "a.allowance || ' (' || coalesce(a.granted_by, 'unknown') || coalesce(': ' || a.reason, '') || ')'"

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
          "ELSE ' (' || origin || ')' END || " SAY_FORCED,
          "pusher"),
    DATA("origin", "origin"),
    {"origin = 'import'", {"imported", COLUMN_FLAG, SHOWN_IN_DATA}},
    DATA("from_file", "from_file"),
    DATA("to_file", "to_file"),
    NUMBER("push", "push"),
    REPOSITORY,
    DATA("subject", "subject"),
    DATA("author", "author"),
    DATA("reason", "reason"),
    FORCED,
    SHORT(AUTHOR_NAME, "author"),
    SHORT("subject", "subject"),
};

static const ListField push_fields[] = {
    TEXT("time", "time"),
    NUMBER("push", "push"),
    DATA("ref", "ref"),
    SHORT("ref || " SAY_FORCED, "ref"),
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
    DATA("allowances", "allowances"),
    SHORT(OF_USED_ALLOWANCES("group_concat(" WHO_AND_WHY ", ' ')"), "allowances"),
    REPOSITORY,
    TEXT("subject", "subject"),
    DATA("author", "author"),
    FORCED,
    DATA(OF_USED_ALLOWANCES("group_concat(DISTINCT a.granted_by)"), "granted_by"),
    DATA(OF_USED_ALLOWANCES("group_concat(DISTINCT a.reason)"), "reason"),
    DATA("base", "base"),
};

static const ListField finding_fields[] = {
    DATA("time", "time"),
    PUSH,
    TEXT("severity", "severity"),
    TEXT("rule", "rule"),
    TEXT("cluster", "cluster"),
    DATA("api_group", "object.group"),
    DATA("kind", "object.kind"),
    DATA("namespace", "object.namespace"),
    DATA("name", "object.name"),
    TEXT("file", "file"),
    NUMBER("line", "line"),
    TEXT("allowed_by", "allowed_by"),
    TEXT("message", "message"),
    REPOSITORY,
    DATA("owner", "owner"),
    DATA(OF_ITS_ALLOWANCE("a.granted_by"), "granted_by"),
    DATA(OF_ITS_ALLOWANCE("a.reason"), "reason"),
    DATA("pusher", "pusher"),
    {"accepted", {"accepted", COLUMN_FLAG, SHOWN_IN_DATA}},
};

static const ListField allowance_fields[] = {
    DATA("time", "time"),           PUSH,
    TEXT("allowance", "allowance"), TEXT("via", "via"),
    NUMBER("uses", "uses"),         TEXT("granted_by", "granted_by"),
    TEXT("reason", "reason"),       REPOSITORY,
};

static const ListField unseen_fields[] = {
    DATA("time", "time"),     PUSH,       TEXT("cluster", "cluster"), TEXT("owner", "owner"),
    TEXT("reason", "reason"), REPOSITORY,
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

const ListShape list_shapes[] = {
    [LIST_CHANGES] = {"landed_change", "change_id", change_fields, COUNT_OF(change_fields)},
    [LIST_PUSHES] = {"pushes", "push", push_fields, COUNT_OF(push_fields)},
    [LIST_FINDINGS] = {"findings", "finding", finding_fields, COUNT_OF(finding_fields)},
    [LIST_ALLOWANCES] = {"allowances", "push", allowance_fields, COUNT_OF(allowance_fields)},
    [LIST_UNSEEN] = {"unseen", "push", unseen_fields, COUNT_OF(unseen_fields)},
    [LIST_GRANTS] = {"grants", "grant_id", grant_fields, COUNT_OF(grant_fields)},
    [LIST_UPSTREAMS] = {"upstreams", "sequence", upstream_fields, COUNT_OF(upstream_fields)},
};
