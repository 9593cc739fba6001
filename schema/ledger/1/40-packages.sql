-- Where each kpt package came from. Only for accepted pushes that reach a cluster.

CREATE TABLE upstream_change (
    id          INTEGER PRIMARY KEY,
    push        INTEGER NOT NULL REFERENCES push,
    package     TEXT NOT NULL,  -- its directory; "." for the root
    change      TEXT NOT NULL,  -- created, updated or removed
    repo        TEXT NOT NULL,  -- without credentials; for a removal, the last one
    directory   TEXT NOT NULL,
    from_ref    TEXT,
    from_commit TEXT,
    to_ref      TEXT,
    to_commit   TEXT
);

CREATE VIEW upstreams AS
SELECT u.id - p.past * (1 << 52) AS sequence,
       p.id AS push,
       strftime('%Y-%m-%dT%H:%M:%SZ', p.time / 1000, 'unixepoch') AS time,
       p.ref, p.new_id AS commit_id, p.pusher, p.origin,
       u.package, u.change, u.repo, u.directory, u.from_ref, u.from_commit, u.to_ref, u.to_commit
FROM upstream_change u CROSS JOIN push p ON p.id = u.push
WHERE p.past OR EXISTS (SELECT 1 FROM landing l WHERE l.push = p.id);
