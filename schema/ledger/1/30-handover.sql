-- One live object that the daemon keeps from being pruned while it changes owner.
CREATE TABLE pin (
    id        INTEGER PRIMARY KEY,
    mirror    TEXT NOT NULL,
    ref       TEXT NOT NULL,
    cluster   TEXT NOT NULL,
    api_group TEXT NOT NULL,
    kind      TEXT NOT NULL,
    namespace TEXT NOT NULL,
    name      TEXT NOT NULL,
    uid       TEXT NOT NULL,
    section   TEXT NOT NULL CHECK (section IN ('annotations', 'labels')),
    time      INTEGER NOT NULL
);

-- 'pinning' and 'unpinning' are written before the cluster is touched. 'unpinned' and 'gone' end a pin.
CREATE TABLE pin_step (
    id        INTEGER PRIMARY KEY,
    pin       INTEGER NOT NULL REFERENCES pin,
    step      TEXT NOT NULL CHECK (step IN ('pinning', 'pinned', 'waiting', 'unpinning', 'unpinned', 'gone')),
    commit_id TEXT NOT NULL,
    detail    TEXT,
    time      INTEGER NOT NULL
);
CREATE INDEX pin_step_by_pin ON pin_step (pin, step);

-- Each Kustomization that could prune a pinned object, or change one that could.
CREATE TABLE pin_party (
    pin   INTEGER NOT NULL REFERENCES pin,
    owner TEXT NOT NULL,
    PRIMARY KEY (pin, owner)
) WITHOUT ROWID;

-- How far a cluster has got with a commit: a row for each change.
CREATE TABLE rollout (
    id        INTEGER PRIMARY KEY,
    mirror    TEXT NOT NULL,
    ref       TEXT NOT NULL,
    cluster   TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    state     TEXT NOT NULL CHECK (state IN ('pending', 'applied', 'failed', 'unreachable')),
    message   TEXT,
    time      INTEGER NOT NULL
);
CREATE INDEX rollout_by_cluster ON rollout (mirror, ref, cluster);

-- A run of `custody handover`.
CREATE TABLE runbook (
    id         INTEGER PRIMARY KEY,
    cluster    TEXT NOT NULL,
    api_group  TEXT NOT NULL,
    kind       TEXT NOT NULL,
    namespace  TEXT NOT NULL,
    name       TEXT NOT NULL,
    uid        TEXT NOT NULL,
    from_owner TEXT NOT NULL,
    to_owner   TEXT NOT NULL,
    user       TEXT NOT NULL,
    time       INTEGER NOT NULL
);

-- Each step is written before it is taken. 'suspend' names a Kustomization that custody must resume.
CREATE TABLE runbook_step (
    id      INTEGER PRIMARY KEY,
    runbook INTEGER NOT NULL REFERENCES runbook,
    step    TEXT NOT NULL CHECK (step IN ('suspend', 'relabel', 'restore', 'resume', 'done', 'aborted')),
    owner   TEXT,
    time    INTEGER NOT NULL
);
CREATE INDEX runbook_step_by_runbook ON runbook_step (runbook, step);

-- Every step of every hand-over, by the daemon or by hand.
CREATE VIEW handovers AS
SELECT strftime('%Y-%m-%dT%H:%M:%SZ', s.time / 1000, 'unixepoch') AS time, p.cluster, p.api_group, p.kind,
       p.namespace, p.name, p.uid, s.step, s.commit_id, s.detail, NULL AS user
FROM pin p JOIN pin_step s ON s.pin = p.id
UNION ALL
SELECT strftime('%Y-%m-%dT%H:%M:%SZ', s.time / 1000, 'unixepoch'), r.cluster, r.api_group, r.kind,
       r.namespace, r.name, r.uid, s.step, NULL, s.owner, r.user
FROM runbook r JOIN runbook_step s ON s.runbook = r.id;
