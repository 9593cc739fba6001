-- Verdicts, and what became of them. Times are milliseconds since 1970.

CREATE TABLE push (
    id       INTEGER PRIMARY KEY,
    time     INTEGER NOT NULL,
    ref      TEXT NOT NULL,
    old_id   TEXT,             -- NULL where the ref is absent
    new_id   TEXT,
    base     TEXT,             -- the commit that it was judged against
    pusher   TEXT,
    origin   TEXT NOT NULL,    -- push, import, bypassed or inbound
    standing TEXT NOT NULL,    -- enforced, audited, advised or ignored
    accepted INTEGER NOT NULL,
    past     INTEGER NOT NULL  -- an imported commit: it precedes every landing on its ref
);
CREATE INDEX push_past ON push (ref) WHERE past;
CREATE INDEX push_rejected ON push (ref) WHERE NOT accepted;

-- The accepted values of each ref, in the order in which it took them.
CREATE TABLE landing (
    id   INTEGER PRIMARY KEY,
    push INTEGER NOT NULL UNIQUE REFERENCES push,
    ref  TEXT NOT NULL,
    time INTEGER NOT NULL
);
CREATE INDEX landing_ref ON landing (ref);

-- Accepted pushes that may yet land. A work list, not part of the record: its rows are deleted.
CREATE TABLE pending (
    ref  TEXT NOT NULL,
    push INTEGER NOT NULL REFERENCES push,
    PRIMARY KEY (ref, push)
) WITHOUT ROWID;

-- Only for accepted pushes that reach a cluster.
CREATE TABLE change (
    id         INTEGER PRIMARY KEY,
    push       INTEGER NOT NULL REFERENCES push,
    change     TEXT NOT NULL,
    outcome    TEXT,
    cluster    TEXT NOT NULL,
    object     TEXT NOT NULL,  -- the next four, as people name them
    api_group  TEXT NOT NULL,
    kind       TEXT NOT NULL,
    namespace  TEXT NOT NULL,
    name       TEXT NOT NULL,
    from_owner TEXT,
    to_owner   TEXT,
    from_file  TEXT,
    to_file    TEXT
);
CREATE INDEX change_object ON change (name, namespace);
CREATE INDEX change_moves ON change (push) WHERE change = 'moved';

CREATE TABLE finding (
    id         INTEGER PRIMARY KEY,
    push       INTEGER NOT NULL REFERENCES push,
    rule       TEXT NOT NULL,
    severity   TEXT NOT NULL,
    cluster    TEXT,
    owner      TEXT,
    object     TEXT,
    api_group  TEXT,
    kind       TEXT,
    namespace  TEXT,
    name       TEXT,
    file       TEXT,
    line       INTEGER,
    message    TEXT NOT NULL,
    allowed_by TEXT
);
CREATE INDEX finding_push ON finding (push);

-- Allowances given ahead of a push by `custody allow`.
CREATE TABLE allowance_grant (
    id         INTEGER PRIMARY KEY,
    time       INTEGER NOT NULL,
    expires    INTEGER NOT NULL,
    allowance  TEXT NOT NULL,
    granted_by TEXT NOT NULL,
    pusher     TEXT,  -- NULL for anyone
    reason     TEXT
);

CREATE TABLE revocation (
    grant_id   INTEGER PRIMARY KEY REFERENCES allowance_grant,
    time       INTEGER NOT NULL,
    revoked_by TEXT NOT NULL
);

-- The allowances that came with a push, and the grants that it used.
CREATE TABLE allowance (
    id       INTEGER PRIMARY KEY,
    push     INTEGER NOT NULL REFERENCES push,
    text     TEXT NOT NULL,
    via      TEXT NOT NULL,
    grant_id INTEGER REFERENCES allowance_grant,
    uses     INTEGER NOT NULL
);
CREATE INDEX allowance_push ON allowance (push);
CREATE INDEX allowance_grant_id ON allowance (grant_id) WHERE grant_id IS NOT NULL;
