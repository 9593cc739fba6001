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

CREATE VIEW charts AS
SELECT p.id AS push,
       strftime('%Y-%m-%dT%H:%M:%SZ', p.time / 1000, 'unixepoch') AS time,
       p.ref, p.new_id AS commit_id, p.pusher, c.reference, c.state, c.version, c.digest
FROM judged_chart c JOIN push p ON p.id = c.push;
