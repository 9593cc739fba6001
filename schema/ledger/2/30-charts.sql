-- The remote charts of the releases that a push changed, on both its sides.
CREATE TABLE judged_chart (
    id        INTEGER PRIMARY KEY,
    push      INTEGER NOT NULL REFERENCES push,
    reference TEXT NOT NULL,    -- as messages name it: the URL, and the version, range, tag or digest
    state     TEXT NOT NULL,    -- stored, or why it was not
    version   TEXT,             -- that the reference selected
    digest    TEXT,             -- of the archive
    late      INTEGER NOT NULL  -- it was allowed, but did not come in time
);
CREATE INDEX judged_chart_reference ON judged_chart (reference);
CREATE INDEX judged_chart_push ON judged_chart (push);
CREATE INDEX judged_chart_late ON judged_chart (push) WHERE late;

CREATE VIEW charts AS
SELECT p.id AS push,
       strftime('%Y-%m-%dT%H:%M:%SZ', p.time / 1000, 'unixepoch') AS time,
       p.ref, p.new_id AS commit_id, p.pusher, c.reference, c.state, c.version, c.digest
FROM judged_chart c JOIN push p ON p.id = c.push;

-- The daemon's second verdict on a push with a late chart. One with an error is followed by others.
CREATE TABLE late_verdict (
    id       INTEGER PRIMARY KEY,
    push     INTEGER NOT NULL REFERENCES push,
    time     INTEGER NOT NULL,
    missing  TEXT,              -- why a chart is still missing
    error    TEXT,              -- the first error that nothing allows, with a count of the others
    fixed_by INTEGER NOT NULL,  -- the later push with which that error is gone; 0 for none
    stamp    TEXT NOT NULL      -- the config, pushes and grants that it took into account
);
CREATE INDEX late_verdict_push ON late_verdict (push);
