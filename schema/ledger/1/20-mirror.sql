-- What custody-mirrord did. Times are milliseconds since 1970. Rows are only added: the newest row
-- for a ref or a job is its state.

-- A step in the way of one ref to one mirror.
--   found     the mirror already held git_id, which someone else put there
--   sending   git_id is about to be pushed; written first, so a killed push is known as ours
--   mirrored  the mirror holds git_id
--   held, diverged, refused   git_id is the server's accepted tip, and the mirror holds remote_id
CREATE TABLE mirror_step (
    id        INTEGER PRIMARY KEY,
    time      INTEGER NOT NULL,
    mirror    TEXT NOT NULL,
    place     TEXT NOT NULL,    -- the host and path that the name stood for
    ref       TEXT NOT NULL,
    step      TEXT NOT NULL,
    git_id    TEXT,             -- NULL for a deletion
    remote_id TEXT,
    landed_at INTEGER NOT NULL, -- when git_id landed on the server; 0 if it is not known to have
    deploys   INTEGER NOT NULL, -- whether some cluster follows the ref
    reason    TEXT,
    advice    TEXT,
    until     INTEGER NOT NULL  -- when to look again; 0 if time alone changes nothing
);
CREATE INDEX mirror_step_ref ON mirror_step (mirror, ref);

-- The changes after which a jump across several pushes may lose what none of them did: moves and
-- removals, Flux's own objects, and those that may hold its variables. Without one, no barrier is needed.
CREATE INDEX change_reshaping ON change (push)
WHERE outcome NOT NULL OR kind IN ('ConfigMap', 'Secret')
      OR (api_group GLOB '*fluxcd*' AND kind <> 'HelmRelease');

-- A barrier that was lifted for git_id, and so for all that landed before it.
CREATE TABLE mirror_release (
    id          INTEGER PRIMARY KEY,
    time        INTEGER NOT NULL,
    ref         TEXT NOT NULL,
    git_id      TEXT NOT NULL,
    released_by TEXT, -- NULL if the daemon saw the protection live in the cluster
    mirror      TEXT  -- NULL for all
);
CREATE INDEX mirror_release_ref ON mirror_release (ref);

-- Each `custody retry`.
CREATE TABLE mirror_retry (
    id       INTEGER PRIMARY KEY,
    time     INTEGER NOT NULL,
    asked_by TEXT NOT NULL
);

-- A receiver's answer of 200 to a call about `step`. It covers all earlier steps of its mirror.
CREATE TABLE notification (
    id       INTEGER PRIMARY KEY,
    time     INTEGER NOT NULL,
    mirror   TEXT NOT NULL,
    receiver TEXT NOT NULL,
    step     INTEGER NOT NULL REFERENCES mirror_step
);
CREATE INDEX notification_step ON notification (mirror, receiver, step);

-- What the admin's webhook (channel 'alert') and Gitea (channel 'status') were told.
CREATE TABLE announcement (
    channel TEXT NOT NULL,
    topic   TEXT NOT NULL,    -- the kind of alert, or the ref of a status
    subject INTEGER NOT NULL, -- the row of the push, the step or the result that it was about
    time    INTEGER NOT NULL,
    PRIMARY KEY (channel, topic, subject)
) WITHOUT ROWID;

-- Each failure of a job, and the success that ends a run of them (with no error).
CREATE TABLE job_result (
    id         INTEGER PRIMARY KEY,
    time       INTEGER NOT NULL,
    job        TEXT NOT NULL,    -- mirror, notify, follow, alert or status
    mirror     TEXT NOT NULL,    -- '' where the job has none
    receiver   TEXT NOT NULL,
    error      TEXT,
    advice     TEXT,
    permanent  INTEGER NOT NULL,
    failures   INTEGER NOT NULL, -- in a row
    since      INTEGER NOT NULL, -- the first of them
    retry_at   INTEGER NOT NULL,
    not_before INTEGER NOT NULL  -- the end of a pause that the other side asked for
);
CREATE INDEX job_result_job ON job_result (job, mirror, receiver);

-- docs/operations.md describes every column.
CREATE VIEW deliveries AS
SELECT strftime('%Y-%m-%dT%H:%M:%fZ', time / 1000.0, 'unixepoch') AS time,
       event, mirror, receiver, ref, commit_id, who, detail
FROM (SELECT time, step AS event, mirror, NULL AS receiver, ref, git_id AS commit_id, NULL AS who,
             reason AS detail
      FROM mirror_step WHERE step <> 'sending'
      UNION ALL
      SELECT n.time, 'notified', n.mirror, n.receiver, s.ref, s.git_id, NULL, NULL
      FROM notification n JOIN mirror_step s ON s.id = n.step
      UNION ALL
      SELECT time, iif(released_by IS NULL, 'settled', 'released'), mirror, NULL, ref, git_id, released_by, NULL
      FROM mirror_release
      UNION ALL
      SELECT time, iif(error IS NULL, 'recovered', 'failed'), mirror, nullif(receiver, ''), NULL, NULL, NULL, error
      FROM job_result WHERE job IN ('mirror', 'notify')
      UNION ALL
      SELECT time, 'retried', NULL, NULL, NULL, NULL, asked_by, NULL FROM mirror_retry);
